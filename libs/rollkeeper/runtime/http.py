"""Serving an ASGI application inside a service's event loop."""

import contextlib
import socket
from collections.abc import Iterator
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from rollkeeper.runtime.settings import SetupError, variable


class HttpServer(uvicorn.Server):
    """A uvicorn server that leaves signals and logging to the service. It has no access log: a path may be secret."""

    def __init__(self, app: ASGIApp, **options: Any) -> None:
        quiet: dict[str, Any] = {"log_config": None, "access_log": False, "server_header": False, "date_header": False}
        super().__init__(uvicorn.Config(app, lifespan="off", ws="none", **quiet, **options))

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


def listen(address: str, setting: str) -> socket.socket:
    """Bind HOST:PORT, or raise a SetupError that names the setting."""
    host, _, port = address.rpartition(":")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host.strip("[]") or "127.0.0.1", int(port)), family=family)
    except (OSError, ValueError, OverflowError, TypeError):
        raise SetupError(f"Cannot listen on {address}. Set {variable(setting)} to a free HOST:PORT.") from None
