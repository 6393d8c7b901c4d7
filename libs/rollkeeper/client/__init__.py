"""The typed gRPC client, for adapters and any other program. docs/api.md is its manual."""

from rollkeeper.client.client import Client
from rollkeeper.client.errors import ClientError, NotFound, Unauthorized, Unreachable

__all__ = ["Client", "ClientError", "NotFound", "Unauthorized", "Unreachable"]
