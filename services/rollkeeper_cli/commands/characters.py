from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

import click

from rollkeeper.client import ClientError
from rollkeeper.community.characters import files
from rollkeeper.community.state import Community
from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.registry import campaigns
from rollkeeper.files import MOST_BYTES, BadFile
from rollkeeper.messages import counted
from rollkeeper.runtime.settings import Settings
from rollkeeper.v1.gateway_pb2 import CharacterRecord
from rollkeeper_cli.connections import as_operator
from rollkeeper_cli.options import community_option, content_of, encoding_option, output_option, refuse, telling_notices
from rollkeeper_cli.running import async_command, run
from rollkeeper_local.errors import LocalError
from rollkeeper_local.output import note, write_file
from rollkeeper_local.running import TERMINAL

_STATUSES: Final[dict[files.RowStatus, CharacterRecord.Status.ValueType]] = {
    "pending": CharacterRecord.STATUS_PENDING,
    "approved": CharacterRecord.STATUS_APPROVED,
    "waived": CharacterRecord.STATUS_WAIVED,
}

_campaign = click.option(
    "--campaign",
    type=click.Choice(list(campaigns())),
    default=next(iter(campaigns()), ""),
    show_default=True,
    help="The campaign that they belong to.",
    callback=lambda _context, _parameter, name: campaigns()[name],
)


@click.group()
def characters() -> None:
    """Import and export lasting characters."""


@characters.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--platform", default="", help="That of the owners whose rows name none.  [default: the token's]")
@encoding_option
@community_option
@_campaign
def import_file(file: Path, platform: str, encoding: str | None, community: str | None, campaign: Campaign) -> None:
    """Add the characters in a CSV or TOML file, replacing any of the same names.

    A file with mistakes is refused whole, with the place of each.
    """
    mistakes: list[str] = []
    try:
        with telling_notices(file):
            entries = files.read_characters(content_of(file, MOST_BYTES, encoding), campaign)
    except BadFile as bad:
        entries, mistakes = bad.sound if isinstance(bad, files.BadCharacters) else [], bad.faults

    async def import_or_check(settings: Settings) -> list[str]:
        async with as_operator(settings, community) as (client, where, own):
            if not platform and own == TERMINAL.platform and any(each.owner and not each.platform for each in entries):
                note("Owners with no platform are taken for the terminal's players. --platform names another.")
            records = [_record(entry, platform.lower() or own) for entry in entries]
            faults = await client.import_characters(where, campaign.id, records, check_only=bool(mistakes))
        return [f"{entries[fault.index].place(fault.field)}: {fault.message}" for fault in faults]

    async def work(settings: Settings) -> None:
        # Only the server knows the limits and the names in use, but a file's own mistakes are told without it.
        with suppress(*(LocalError, ClientError) if mistakes else ()):
            mistakes.extend(await import_or_check(settings))
        if mistakes:
            refuse(file, mistakes)
        click.echo(f"Imported {counted(len({entry.name for entry in entries}), 'character')}.")

    run(work)


@characters.command()
@output_option("The .csv or .toml file to write.", required=True)
@community_option
@_campaign
@async_command
async def export(settings: Settings, file: Path, community: str | None, campaign: Campaign) -> None:
    """Write the community's characters to a .csv or .toml file."""
    write = {".csv": files.write_csv, ".toml": files.write_toml}.get(file.suffix.lower())
    if write is None:
        raise click.BadParameter("end the file's name with .csv or .toml.", param_hint="--output")

    async with as_operator(settings, community) as (client, where, _):
        records = await client.characters(where, campaign.id)
    write_file(file, write((entry for record in records for entry in _entries(record, campaign)), campaign))
    click.echo(f"Wrote {counted(len(records), 'character')} to {file}.")
    if unseen := sum(not record.owner for record in records):
        cause = f"This token cannot see the owners of {unseen:,}, who are on other platforms."
        note(f"{cause} To move them to another community, export with a token of the platform operator.")


def _record(entry: files.CharacterRow, default_platform: str) -> CharacterRecord:
    record = CharacterRecord(name=entry.name, owner=entry.owner, faction=entry.faction, fields=entry.fields)
    record.status, record.platform = _STATUSES[entry.status], entry.platform or default_platform
    return record


def _entries(record: CharacterRecord, campaign: Campaign) -> Iterator[files.CharacterRow]:
    """Yield the sheet in use, and then any edit that awaits approval."""
    status = next(name for name, number in _STATUSES.items() if number == record.status)
    # A new community has the built-in limits, and would refuse what was approved under others.
    if status == "approved" and campaign.over_limits(campaign.read_sheet(record.fields), Community().limits(campaign)):
        status = "waived"
    yield files.CharacterRow(
        record.name, record.owner, record.faction, status, dict(record.fields), platform=record.platform
    )
    if record.HasField("edit"):
        yield from _entries(record.edit, campaign)
