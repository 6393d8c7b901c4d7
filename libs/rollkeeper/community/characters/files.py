"""Reading and writing a campaign's characters as CSV or TOML."""

from collections.abc import Iterable

from rollkeeper.community.characters.checks import checked
from rollkeeper.community.characters.columns import layout_for, values_of
from rollkeeper.community.characters.entries import MOST_CHARACTERS, MOST_SHEETS, BadCharacters, Entry, Status
from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.files import MOST_BYTES, BadFile, csv_format, read_records, toml_format
from rollkeeper.files.toml_format import field_text

__all__ = [
    "LONGEST_NAME",
    "MOST_BYTES",
    "MOST_CHARACTERS",
    "MOST_SHEETS",
    "BadCharacters",
    "BadFile",
    "Entry",
    "Status",
    "field_text",
    "read_characters",
    "write_csv",
    "write_toml",
]


def read_characters(data: bytes, campaign: Campaign) -> list[Entry]:
    """Raises BadFile with every mistake. The limits on a new character are not checked."""
    records, faults = read_records(data, layout_for(campaign))
    return checked(records, campaign, faults)


def write_csv(entries: Iterable[Entry], campaign: Campaign) -> bytes:
    return csv_format.write_csv((values_of(entry, campaign) for entry in entries), layout_for(campaign))


def write_toml(entries: Iterable[Entry], campaign: Campaign) -> bytes:
    return toml_format.write_toml((values_of(entry, campaign) for entry in entries), layout_for(campaign))
