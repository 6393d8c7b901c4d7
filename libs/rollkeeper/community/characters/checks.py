"""Turning records into entries, or into every mistake in them."""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import get_args

from rollkeeper.community.characters.columns import REQUIRED
from rollkeeper.community.characters.entries import BadCharacters, Entry, Status
from rollkeeper.engine.campaign import BadSheet, Campaign, Fault
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.engine.names.matching import fold
from rollkeeper.files import MOST_FAULTS, BadFile, Record
from rollkeeper.files.csv_format import ROUNDED_ID
from rollkeeper.messages import echo, tidy

_STATUSES: dict[str, Status] = {status: status for status in get_args(Status)}
_LONGEST_VALUE = 256


def checked(records: Iterable[Record], campaign: Campaign, file_faults: Iterable[str]) -> list[Entry]:
    entries: list[Entry] = []
    faults = list(file_faults)
    by_name: dict[str, Entry] = {}
    for record in records:
        if len(faults) >= MOST_FAULTS:
            raise BadFile([*faults, f"{record.place('name')}: Checking stopped here. Mend the mistakes above first."])
        entry, mistakes = _entry(record, campaign)
        first = by_name.setdefault(fold(entry.name), entry) if 0 < len(entry.name) <= LONGEST_NAME else entry
        if first is not entry and _is_edit_of(first, entry):
            by_name[fold(entry.name)] = entry
        elif first is not entry:
            cause = f"{echo(entry.name)} cannot be told from {echo(first.name)} at {first.place('name')}."
            mistakes.insert(0, Fault("name", f"{cause} Rename or remove one."))
        faults += [*record.faults, *(f"{record.place(field)}: {message}" for field, message in mistakes)]
        if not mistakes and not record.faults:
            entries.append(entry)
    if faults:
        raise BadCharacters(faults, entries)
    return entries


def _is_edit_of(first: Entry, second: Entry) -> bool:
    same = (first.name, first.owner, first.platform) == (second.name, second.owner, second.platform)
    return same and first.status != "pending" and second.status == "pending"


def _entry(record: Record, campaign: Campaign) -> tuple[Entry, list[Fault]]:
    # A required value is absent, rather than empty, only if its reader has already said why.
    own = {key: _clean(record.values[key]) for key in (*REQUIRED, "status", "platform") if key in record.values}
    faults = [Fault(key, message) for key, value in own.items() for message in _mistakes(key, value)]
    given = {field: record.values[field] for field in campaign.fields if record.values.get(field, "").strip()}
    try:
        fields = campaign.write_sheet(campaign.read_sheet(given))
    except BadSheet as bad:
        fields = given
        faults += bad.faults
    name, owner, faction = (own.get(key, "") for key in REQUIRED)
    status = _STATUSES.get(fold(own.get("status", "")), "approved")
    return Entry(name, owner, faction, status, fields, record.place, own.get("platform", "").lower()), faults


def _clean(value: str) -> str:
    return unicodedata.normalize("NFC", tidy(value)[: _LONGEST_VALUE + 1]).strip("\u200b ")


def _mistakes(key: str, value: str) -> Iterator[str]:
    longest = LONGEST_NAME if key == "name" else _LONGEST_VALUE
    if key == "status":
        if value and fold(value) not in _STATUSES:
            yield f"{echo(value)} is not a status. Write approved, pending or waived, or leave it empty for approved."
    elif not value and key in ("name", "faction"):
        yield f"The {key} is missing. Every character needs one."
    elif len(value) > longest:
        yield f"{echo(value)} is too long. Shorten it to {longest} characters."
    elif key == "owner" and ROUNDED_ID.fullmatch(value):
        yield f"A spreadsheet has rounded this account's id to {echo(value)}. Format the column as text and retype it."
