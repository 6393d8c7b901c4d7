"""Reaching a community's accounts on every platform, for an import or an export."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import NamedTuple

from rollkeeper.client import Client
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.store.directory import adapters
from rollkeeper.store.directory.operator_token import OPERATOR, passing_token
from rollkeeper_adapters.connection import client_for, only_community
from rollkeeper_cli.reach import database_of, require_gateway
from rollkeeper_local.home import Home


class Reached(NamedTuple):
    client: Client
    community: str
    # That of the token that was given, or of the home's terminal. Empty for an operator's token.
    platform: str


@asynccontextmanager
async def as_operator(settings: Settings, community: str | None) -> AsyncIterator[Reached]:
    """With the token that was given or else, through the database, with a passing one for every platform."""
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
        async with passing_token(connection, community) as token, client_for(replace(reached, token=token)) as client:
            yield Reached(client, community, platform)
