"""The operator's token, which may list and import the points of every platform's accounts."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Final

from rollkeeper.store.database import Connection
from rollkeeper.store.directory import adapters

OPERATOR: Final = "operator"


@asynccontextmanager
async def passing_token(connection: Connection, community: str) -> AsyncIterator[str]:
    """For one command. If that is killed, what stays is the hash of a token that nobody has."""
    # As if it reported watermarks, or the gateway would keep one for it.
    adapter = adapters.Adapter(f"{OPERATOR}-{secrets.token_hex(4)}", OPERATOR, [community], reports_watermarks=True)
    await adapters.grant(connection, adapter, token := adapters.new_token())
    try:
        yield token
    finally:
        # Not revoked, which is remembered for ever: no file holds this one.
        await connection.execute("DELETE FROM tokens WHERE adapter = $1", adapter.name)
        await connection.execute("DELETE FROM adapters WHERE name = $1", adapter.name)
