"""Reading a scenario's own keys: a drawn board, what the players have, and the winds (docs/scenarios.md)."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Final

import msgspec

from rollkeeper.engine import SetUp, built_in
from rollkeeper.files import BadFile
from rollkeeper.games.scrolls.artifacts import Artifact
from rollkeeper.games.scrolls.files import CATALOGUE, FILES
from rollkeeper.games.scrolls.files.catalogue import read_catalogue
from rollkeeper.games.scrolls.files.locations import BLOCKED, OPEN
from rollkeeper.games.scrolls.grid import HEADINGS, LONGEST_SIDE, Cell, Location, Wind
from rollkeeper.games.scrolls.player import FULL_HP, MAXIMUM, STARTING, Stats
from rollkeeper.v1 import scrolls_pb2 as pb

_MARK = re.compile(r"([1-8]?)([A-Za-z]?)")
_WIND = re.compile(rf"([1-9]) ({'|'.join(HEADINGS)})")
_CALM = Wind("north", 0)


class _PlayerKeys(msgspec.Struct, forbid_unknown_fields=True):
    hp: Annotated[int, msgspec.Meta(ge=1, le=FULL_HP)] = FULL_HP
    strength: int = STARTING.strength
    wit: int = STARTING.wit
    speed: int = STARTING.speed
    power: int = STARTING.power
    barrier: int = STARTING.barrier
    worn: list[str] = []
    held: Annotated[list[str], msgspec.Meta(max_length=2)] = []
    kept: list[str] = []


class _Keys(msgspec.Struct):
    board: str = ""
    legend: dict[str, str] = {}
    winds: list[str] = []
    round: Annotated[int, msgspec.Meta(ge=1, le=100)] | None = None
    catalogue: str = ""
    has: dict[str, _PlayerKeys] = {}


KEYS: Final = _Keys.__struct_fields__


def set_up(written: Mapping[str, Any], players: Sequence[str]) -> SetUp:
    try:
        keys = msgspec.convert(written, _Keys)
        catalogue = read_catalogue(keys.catalogue.encode()) if keys.catalogue else built_in(FILES)[CATALOGUE.id]
    except msgspec.ValidationError as error:
        raise ValueError(f"{error}.".replace("$.", "")) from None
    except BadFile as error:
        raise ValueError(f"In `catalogue`, {error.faults[0]}") from None
    assert isinstance(catalogue, pb.ScrollsCatalogue)
    known = {each.name: Artifact.of(each) for each in catalogue.artifacts}
    if stranger := next((name for name in keys.has if name not in players), None):
        raise ValueError(f'[has] names "{stranger}", who is not one of `players`: {", ".join(players)}.')

    position = pb.ScrollsSetUp(winds=[_wind(each).message() for each in keys.winds])
    position.players.extend(_player(n, keys.has.get(name, _PlayerKeys()), known) for n, name in enumerate(players, 1))
    drawn = [pb.ScrollsLocations(locations=[_board(keys, position, known).message()])] if keys.board else []
    if all(each.HasField("cell") for each in position.players):
        position.round = keys.round or 1
    elif keys.round:
        raise ValueError("`round` needs a `board` with every player's seat number on it.")
    if drawn and not position.winds:
        position.winds.append(_CALM.message())
    return SetUp(data=[catalogue, *drawn, position])


def _wind(written: str) -> Wind:
    if written.lower() == "calm":
        return _CALM
    if found := _WIND.fullmatch(written.lower()):
        return Wind(found[2], int(found[1]))
    raise ValueError(f'`winds` has "{written}". Write each like "2 east", or "calm".')


def _player(seat: int, has: _PlayerKeys, known: Mapping[str, Artifact]) -> pb.ScrollsSetUp.Player:
    stats = Stats(*(getattr(has, stat) for stat in Stats._fields))
    for stat, level, least, most in zip(Stats._fields, stats, STARTING, MAXIMUM, strict=True):
        if not least <= level <= most:
            raise ValueError(f"[has] gives {stat} {level}. Write a number from {least} to {most}.")
    _require_among("`worn`", has.worn, [name for name in known if known[name].is_equipment])
    _require_among("[has]", has.held + has.kept, [name for name in known if not known[name].is_danger])
    return pb.ScrollsSetUp.Player(
        seat=seat, hp=has.hp, stats=stats.message(), worn=has.worn, held=has.held, kept=has.kept
    )


def _board(keys: _Keys, position: pb.ScrollsSetUp, known: Mapping[str, Artifact]) -> Location:
    """Read a scenario's board, and put what is drawn on it into the position."""
    _require_among("`legend`", list(keys.legend.values()), list(known))
    lines = [line.split() for line in keys.board.strip().splitlines()] or [[]]
    if any(len(line) != len(lines[0]) for line in lines) or max(len(lines), len(lines[0])) > LONGEST_SIDE:
        raise ValueError(
            f"`board` needs rows of equal length, a space between cells, and at most {LONGEST_SIDE} a side."
        )
    marks = {Cell(row, column): mark for row, line in enumerate(lines, 1) for column, mark in enumerate(line, 1)}
    unplaced = {str(each.seat): each for each in position.players}
    for cell, mark in marks.items():
        if mark in (OPEN, BLOCKED):
            continue
        found = _MARK.fullmatch(mark)
        if not found or found[1] not in ("", *unplaced) or found[2] not in ("", *keys.legend):
            cure = f"Write {OPEN}, {BLOCKED}, a seat's number (once), a letter from `legend`, or both of those."
            raise ValueError(f'`board` has "{mark}" at {cell}. {cure}')
        if found[1]:
            unplaced.pop(found[1]).cell.CopyFrom(cell.message())
        if found[2]:
            position.lying.add(artifact=keys.legend[found[2]], cell=cell.message())
    blocked = frozenset(cell for cell in marks if marks[cell] == BLOCKED)
    if len(marks) - len(blocked) <= len(position.players):
        raise ValueError("`board` needs more open cells than there are players.")
    return Location("Drawn board", len(lines[0]), len(lines), blocked)


def _require_among(where: str, names: Sequence[str], allowed: Sequence[str]) -> None:
    for name in names:
        if name not in allowed:
            raise ValueError(f'{where} cannot have "{name}". Use one of: {", ".join(allowed)}.')
