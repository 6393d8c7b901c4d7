import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Final

import click

from rollkeeper.client import Client
from rollkeeper.league import files
from rollkeeper.messages import counted
from rollkeeper.records import MOST_BYTES, BadFile
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.store import adapters
from rollkeeper.store.operator_token import passing_token
from rollkeeper_adapters.connection import client_for, only_community
from rollkeeper_cli.importing import content_of, refuse
from rollkeeper_cli.local.home import Home
from rollkeeper_cli.options import community_option
from rollkeeper_cli.output import write_file
from rollkeeper_cli.reach import database_of, require_gateway
from rollkeeper_cli.running import run

_FAULTS_SHOWN: Final = 100


@click.group()
def points() -> None:
    """Import and export a leaderboard."""


@points.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--season", default="", help="A name or a number.  [default: the current one]")
@click.option("--platform", default="", help="That of the rows that name none, such as discord.")
@click.option("--check", is_flag=True, help="Say what would change, and change nothing.")
@community_option
def import_file(file: Path, season: str, platform: str, check: bool, community: str | None) -> None:
    """Set players' totals to those in a CSV file, with the columns points, and name or account.

    A file with mistakes is refused whole, with the place of each.
    """
    try:
        entries = files.read_points(content_of(file, MOST_BYTES))
    except BadFile as bad:
        refuse(file, bad.faults, _FAULTS_SHOWN)
    for record, _ in entries:
        record.platform = record.platform or platform.lower()

    async def work(settings: Settings) -> None:
        async with _reached(settings, community) as (client, where):
            response = await client.import_points(where, [each.record for each in entries], season, check_only=check)
        if response.faults:
            faults = [f"{entries[fault.index].place(fault.field)}: {fault.message}" for fault in response.faults]
            refuse(file, faults, _FAULTS_SHOWN)
        click.echo(f"{where}, {response.summary}")

    run(work)


@points.command()
@click.option("--season", default="", help="A name, a number or all.  [default: the current one]")
@click.option("-o", "--output", "file", type=click.Path(dir_okay=False, path_type=Path), help="[default: print it]")
@community_option
def export(season: str, file: Path | None, community: str | None) -> None:
    """Write a season's leaderboard as CSV."""

    async def work(settings: Settings) -> None:
        async with _reached(settings, community) as (client, where):
            records = await client.points(where, season)
        if file is None:
            sys.stdout.buffer.write(files.write_points(records))
            return
        write_file(file, files.write_points(records))
        click.echo(f"Wrote {counted(len(records), 'player')} of {where} to {file}.")

    run(work)


@asynccontextmanager
async def _reached(settings: Settings, community: str | None) -> AsyncIterator[tuple[Client, str]]:
    """With the token that was given or else, through the database, with a passing one for every platform."""
    home = Home.from_environment()
    reached = await require_gateway(home, settings)
    async with client_for(reached) as client:
        if settings.token or not reached.database_url:
            yield client, await only_community(client, community)
            return
        community = community or await only_community(client)
    async with database_of(home, reached) as (connection, _):
        known = {name for adapter, _ in await adapters.all_adapters(connection) for name in adapter.communities or ()}
        if community not in known:
            raise SetupError(f"There is no community {community[:70]!r}. Try: {', '.join(sorted(known))}.")
        async with passing_token(connection, community) as token, client_for(replace(reached, token=token)) as client:
            yield client, community
