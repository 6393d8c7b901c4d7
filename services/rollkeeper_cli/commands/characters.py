from contextlib import suppress
from pathlib import Path
from typing import Final

import click

from rollkeeper.characters import files
from rollkeeper.client import ClientError
from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.registry import campaigns
from rollkeeper.messages import counted
from rollkeeper.runtime.settings import Settings
from rollkeeper.v1.gateway_pb2 import CharacterRecord
from rollkeeper_adapters.connection import client_for, only_community
from rollkeeper_adapters.terminal.chat import account_of
from rollkeeper_cli.importing import content_of, refuse
from rollkeeper_cli.local.errors import LocalError
from rollkeeper_cli.local.home import Home
from rollkeeper_cli.options import community_option
from rollkeeper_cli.output import write_file
from rollkeeper_cli.reach import require_gateway
from rollkeeper_cli.running import run
from rollkeeper_cli.stack import TERMINAL

_STATUSES: Final[dict[files.Status, CharacterRecord.Status.ValueType]] = {
    "pending": CharacterRecord.STATUS_PENDING,
    "approved": CharacterRecord.STATUS_APPROVED,
    "waived": CharacterRecord.STATUS_WAIVED,
}

_campaign = click.option(
    "--campaign",
    type=click.Choice(list(campaigns())),
    default=next(iter(campaigns()), ""),
    show_default=True,
    callback=lambda _context, _parameter, name: campaigns()[name],
)


@click.group()
def characters() -> None:
    """Import and export lasting characters."""


@characters.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@community_option
@_campaign
def import_file(file: Path, community: str | None, campaign: Campaign) -> None:
    """Add the characters in a CSV or TOML file, replacing any of the same names.

    A file with mistakes is refused whole, with the place of each.
    """
    mistakes: list[str] = []
    try:
        entries = files.read_characters(content_of(file, files.MOST_BYTES), campaign)
    except files.BadFile as bad:
        entries, mistakes = bad.sound if isinstance(bad, files.BadCharacters) else [], bad.faults

    async def import_or_check(settings: Settings) -> list[str]:
        async with client_for(await require_gateway(Home.from_environment(), settings)) as client:
            account = account_of if (await client.hello()).platform == TERMINAL.platform else str
            records = [_record(entry, account(entry.owner)) for entry in entries]
            where = await only_community(client, community)
            faults = await client.import_characters(where, campaign.id, records, check_only=bool(mistakes))
        return [f"{entries[fault.index].place(fault.field)}: {fault.message}" for fault in faults]

    async def work(settings: Settings) -> None:
        # Only the server knows the limits and the names in use, but a file's own mistakes are told without it.
        with suppress(*(LocalError, ClientError) if mistakes else ()):
            mistakes.extend(await import_or_check(settings))
        if mistakes:
            refuse(file, mistakes)
        click.echo(f"Imported {counted(len(entries), 'character')}.")

    run(work)


@characters.command()
@click.option("-o", "--output", "file", required=True, type=click.Path(dir_okay=False, path_type=Path))
@community_option
@_campaign
def export(file: Path, community: str | None, campaign: Campaign) -> None:
    """Write the community's characters to a .csv or .toml file."""
    write = {".csv": files.write_csv, ".toml": files.write_toml}.get(file.suffix.lower())
    if write is None:
        raise click.BadParameter("end the file's name with .csv or .toml.", param_hint="--output")

    async def work(settings: Settings) -> None:
        async with client_for(await require_gateway(Home.from_environment(), settings)) as client:
            records = await client.characters(await only_community(client, community), campaign.id)
        statuses = {number: name for name, number in _STATUSES.items()}
        entries = [files.Entry(r.name, r.owner, r.faction, statuses[r.status], dict(r.fields)) for r in records]
        write_file(file, write(entries, campaign))
        click.echo(f"Wrote {counted(len(entries), 'character')} to {file}.")

    run(work)


def _record(entry: files.Entry, owner: str) -> CharacterRecord:
    status = _STATUSES[entry.status]
    return CharacterRecord(name=entry.name, owner=owner, faction=entry.faction, status=status, fields=entry.fields)
