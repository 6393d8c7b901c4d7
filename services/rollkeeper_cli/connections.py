"""Connecting to a home's gateway or database, whether or not `up` is running."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Final, NamedTuple

from rollkeeper.client import Client
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.store.database import Connection, open_database
from rollkeeper.store.directory import adapters
from rollkeeper.store.directory.adapters import OPERATOR, operator_token
from rollkeeper.store.operations.installation import require_installation
from rollkeeper_adapters.connection import client_for, only_community
from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.running import RUNNING, supervised
from rollkeeper_local.setup import keys_folder

_START_SECONDS: Final = 300


async def running_stack(home: Home, settings: Settings) -> Settings | None:
    """Complete the settings from the home's running stack, waiting if it is starting. Return None if it is down."""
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
    """Return settings for the gateway that is named, or else for the home's if it is up."""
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
    """Connect to the database. If need be, start the home's Postgres alone, so that no deadline fires."""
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


class Reached(NamedTuple):
    client: Client
    community: str
    # That of the token that was given, or of the home's terminal. Empty for an operator's token.
    platform: str


@asynccontextmanager
async def as_operator(settings: Settings, community: str | None) -> AsyncIterator[Reached]:
    """Connect with the token that was given or else, through the database, with a temporary one for all platforms."""
    home = Home.from_environment()
    reached = await require_gateway(home, settings)
    async with client_for(reached) as client:
        platform = "" if (own := (await client.hello()).platform) == OPERATOR else own
        if settings.token or not reached.database_url:
            yield Reached(client, await only_community(client, community), platform)
            return
        community = community or await only_community(client)
    async with database_of(home, reached) as (connection, _):
        known = {name for adapter, _ in await adapters.all_adapters(connection) for name in adapter.communities or ()}
        if community not in known:
            raise SetupError(f"There is no community {community[:70]!r}. Try: {', '.join(sorted(known))}.")
        async with operator_token(connection, community) as token, client_for(replace(reached, token=token)) as client:
            yield Reached(client, community, platform)
