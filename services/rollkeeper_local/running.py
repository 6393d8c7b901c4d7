"""What a command needs of a home's stack: its lock, its addresses and its tokens. It imports none of the services."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Final

from rollkeeper.runtime.settings import DEFAULT_COMMUNITY
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import adapters
from rollkeeper_local.home import Home
from rollkeeper_local.supervisor import Supervisor

# Written once everything is ready. It counts only while the home is claimed.
RUNNING: Final = "running.json"

TERMINAL: Final = adapters.Adapter("terminal", "terminal", [DEFAULT_COMMUNITY], reports_watermarks=False)
# Each demo has a community of its own, so that its characters and settings touch no other.
DEMO: Final = adapters.Adapter("demo", "demo", None, reports_watermarks=False)


@asynccontextmanager
async def supervised(home: Home, report: Callable[[str], None]) -> AsyncIterator[Supervisor]:
    with home.claim():
        home.write_private(RUNNING, "{}")
        async with Supervisor(home, report) as supervisor:
            try:
                yield supervisor
            finally:
                (home.path / RUNNING).unlink(missing_ok=True)


def token_of(home: Home, adapter: adapters.Adapter) -> str:
    return home.secret(f"{adapter.name}-token")


async def unrevoked_token(connection: Connection, home: Home, adapter: adapters.Adapter) -> str:
    """Return the home's token for the adapter, replacing it if it was revoked."""
    if await adapters.is_revoked(connection, token_of(home, adapter)):
        home.write_private(f"secrets/{adapter.name}-token", adapters.new_token())
    return token_of(home, adapter)
