"""Reaching a home's gateway or database, whether or not `up` is running."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Final

from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import Connection, open_database
from rollkeeper.store.operations.installation import require_installation
from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.setup import keys_folder
from rollkeeper_local.stack import RUNNING, supervised

_START_SECONDS: Final = 300


async def running_stack(home: Home, settings: Settings) -> Settings | None:
    """The settings, completed from the home's stack. Waits for one that is still starting."""
    for tick in range(10 * _START_SECONDS):
        if not home.in_use():
            return None
        if running := home.read_json(RUNNING):
            return replace(settings, **{name: getattr(settings, name) or value for name, value in running.items()})
        if tick == 5:
            note("Waiting for Rollkeeper to start...")
        await asyncio.sleep(0.1)
    raise LocalError(f"Rollkeeper is still not ready in {home.path}. See the logs there.")


async def gateway_of(home: Home, settings: Settings) -> Settings | None:
    """A gateway that the settings name, or else the home's if it is up."""
    if settings.gateway and settings.token:
        return settings
    return await running_stack(home, settings) or (settings if settings.gateway else None)


async def require_gateway(home: Home, settings: Settings) -> Settings:
    if reached := await gateway_of(home, settings):
        return reached
    raise LocalError(f"Rollkeeper is not running in {home.path}. Start it with `{PROGRAM} up`.")


@asynccontextmanager
async def database_of(
    home: Home, settings: Settings, *, check: bool = True
) -> AsyncIterator[tuple[Connection, Settings]]:
    """Starts the home's Postgres alone if it must, so that no deadline fires while nobody can play."""
    async with AsyncExitStack() as stack:
        if not settings.database_url:
            settings = await running_stack(home, settings) or settings
        if not settings.database_url:
            if check and not (home.path / "postgres").is_dir():
                cure = f"Start with `{PROGRAM} up`, or set ROLLKEEPER_HOME or ROLLKEEPER_DATABASE_URL."
                raise LocalError(f"There is no database in {home.path}. {cure}")
            supervisor = await stack.enter_async_context(supervised(home, note))
            settings = replace(settings, database_url=await start_postgres(home, supervisor))
        database = await stack.enter_async_context(open_database(settings.database_url))
        connection = await stack.enter_async_context(database.connection())
        if check:
            await require_installation(connection)
        yield connection, replace(settings, keys=str(keys_folder(home, settings)))
