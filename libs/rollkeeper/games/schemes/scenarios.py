"""Reading a scenario's [characters], and reporting its result."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from google.protobuf.message import Message as Proto

from rollkeeper.engine import BadSheet, SetUp, fold
from rollkeeper.files import field_text
from rollkeeper.games.schemes import sheets
from rollkeeper.games.schemes.state import SchemeTable
from rollkeeper.messages import given_name, label_of
from rollkeeper.v1.schemes_pb2 import SchemesPlace


def set_up(keys: Mapping[str, Any], players: Sequence[str]) -> SetUp:
    written = keys.get("characters")
    if not isinstance(written, dict) or sorted(map(fold, written)) != sorted(map(fold, players)):
        raise ValueError(f"Give one [characters.NAME] table for each of {', '.join(players)}, and no other.")
    by_name = {fold(name): table for name, table in written.items()}
    spellings: dict[str, str] = {"support": "support", "oppose": "oppose"}
    entrants = {name: _entrant(name, written.get(name, by_name[fold(name)]), spellings) for name in players}
    return SetUp(entrants=entrants)


def _entrant(name: str, table: object, spellings: dict[str, str]) -> tuple[Proto, Proto]:
    fields = {key.lower(): field_text(value) for key, value in table.items()} if isinstance(table, dict) else {}
    side = fields.pop("side", "").strip()
    if unknown := fields.keys() - sheets.FIELDS.keys():
        raise ValueError(f"[characters.{name}] has `{min(unknown)}`. Use side, {', '.join(sheets.FIELDS)}.")
    try:
        sheet = sheets.read_sheet(fields)
    except BadSheet as bad:
        raise ValueError(" ".join(f"[characters.{name}] {field}: {message}" for field, message in bad.faults)) from None
    return sheet, SchemesPlace(side_name_id=given_name(spellings.setdefault(fold(side), side)) if side else "")


def result(table: SchemeTable, name: Callable[[int], str]) -> dict[str, object]:
    """Report a scenario's result over all fronts. With several, a side's advantage is its first front's."""
    state = table.play
    scores = [score for battle in reversed(state.battles) for score in battle.advantage.items()]
    powers = sorted(power for battle in state.battles for power in battle.resolved)
    offers = sorted(offer for battle in state.battles for offer in battle.offers if not table.over)
    return {
        "advantage": {label_of(state.sides[side - 1], {}): score for side, score in scores},
        "outcomes": {name(power.seat): power.outcome for power in powers},
        "openings": {name(offer.seat): offer.opening for offer in offers},
        "present": [name(seat) for seat in sorted(seat for battle in state.battles for seat in battle.present())],
    }
