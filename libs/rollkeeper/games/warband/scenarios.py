"""Reading a scenario's drawn position. docs/scenarios.md has the format."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final

import msgspec
from msgspec.structs import replace

from rollkeeper.engine import Refusal, SetUp, built_in
from rollkeeper.files import BadFile
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.files import FILES
from rollkeeper.games.warband.files.squads import read_army
from rollkeeper.games.warband.geometry import INCH, Point, Rect
from rollkeeper.games.warband.phrases import read_point
from rollkeeper.games.warband.pieces import (
    BOXES,
    COLOURS,
    INITIALS,
    SIDES,
    Flag,
    Model,
    TerrainFeature,
    label,
    model_id,
    side_of,
)
from rollkeeper.games.warband.placement import problem_at
from rollkeeper.games.warband.state import ASSAULT, MOVEMENT, SHOOTING, name_of
from rollkeeper.messages import as_text
from rollkeeper.v1 import warband_pb2 as pb

KEYS: Final = ("table", "models", "flags")

_USUAL: Final[Mapping[str, object]] = {
    **dict.fromkeys(("ws", "bs", "s", "t", "i"), 3),
    "a": 1,
    "ld": 7,
    "save": 5,
    "weapons": ["Rifle: 24in S3 rapid fire"],
}
_LABEL = re.compile(r"([RBGY])([1-9][0-9]?)")


class _TableKeys(msgspec.Struct, forbid_unknown_fields=True):
    step: str = "movement"
    origin: str = "20,15"
    map: str = ""
    terrain: dict[str, str] = {}


class _PositionKeys(msgspec.Struct):
    table: _TableKeys = msgspec.field(default_factory=_TableKeys)
    models: dict[str, dict[str, Any]] = {}
    flags: dict[str, str] = {}


def set_up(keys: Mapping[str, Any], players: Sequence[str]) -> SetUp:
    if not keys:
        return SetUp()
    try:
        written = msgspec.convert(keys, _PositionKeys)
        field = _field(written, len(players))
    except msgspec.ValidationError as error:
        raise ValueError(f"{error}.".replace("$.", "")) from None
    except Refusal as refusal:
        raise ValueError(as_text(refusal.words)) from None
    step = _one_of(written.table.step, {name_of(step): step for step in (MOVEMENT, SHOOTING, ASSAULT)}, "[table] step")
    return SetUp(data=[pb.WarbandPosition(field=field.message(), step=step)])


def _field(written: _PositionKeys, players: int) -> Field:
    field = Field.empty(48 * INCH, (36 if players == 2 else 48) * INCH, range(1, players + 1))
    cells = list(_cells(written.table))
    details = {_model(name, field): dict(each) for name, each in written.models.items() if name != "all"}
    marks = Counter(mark for mark, _ in cells)
    for mark, at in cells:
        if _LABEL.fullmatch(mark):
            if marks[mark] > 1:
                raise ValueError(f"{mark} is on the map twice. Give each model a number of its own.")
            details.setdefault(_model(mark, field), {}).setdefault("at", str(at))
        elif mark not in (".", *written.table.terrain):
            cure = "Use a dot, a model such as R1, or a mark that `terrain` explains."
            raise ValueError(f"The map has {mark[:10]!r}. {cure}")
    models = {model: _placed(model, details[model]) for model in sorted(details)}
    usual = {**_USUAL, **written.models.get("all", {})}
    for side, each in field.sides.items():
        squad = [model for model in models if side_of(model) == side]
        if squad != [model_id(side, number + 1) for number in range(len(squad))] or not squad:
            raise ValueError(f"{COLOURS[side]} needs models, numbered from 1 with none left out.")
        army = _army(side, [{**usual, **details[model]} for model in squad])
        field = replace(field, sides={**field.sides, side: each._replace(army=army.SerializeToString())})
    field = replace(field, models=models, features=tuple(_features(written.table, cells)))
    for model, at in field.places.items():
        if problem := problem_at(field, model, at, carrying=True, charging=True):
            raise ValueError(f"{label(model)} {as_text(problem.words)}. Put it elsewhere.")
    return replace(field, flags={**field.flags, **dict(_flags(written.flags, field))})


def _cells(table: _TableKeys) -> Iterator[tuple[str, Point]]:
    origin = read_point(table.origin)
    for row, line in enumerate(table.map.strip().splitlines()):
        for column, mark in enumerate(line.split()):
            yield mark, Point(origin.x + column * INCH, origin.y + row * INCH)


def _features(table: _TableKeys, cells: Sequence[tuple[str, Point]]) -> Iterator[TerrainFeature]:
    """Yield the features, each covering the least rectangle that holds all its marks."""
    known = built_in(FILES)["terrain"]
    assert isinstance(known, pb.WarbandTerrain)
    for symbol, name in table.terrain.items():
        kind = _one_of(name, {kind.name: kind for kind in known.types}, "[table] terrain")
        if points := [at for mark, at in cells if mark == symbol]:
            xs, ys = [at.x for at in points], [at.y for at in points]
            yield TerrainFeature.covering(Rect(min(xs), min(ys), max(xs), max(ys)).grown(INCH // 2), kind)


def _flags(written: Mapping[str, str], field: Field) -> Iterator[tuple[int, Flag]]:
    for colour, where in written.items():
        side = _one_of(colour, {name: side for name, side in SIDES.items() if side in field.sides}, "[flags]")
        carrier = _model(where, field) if _LABEL.fullmatch(where) else 0
        if carrier and carrier not in field.places:
            raise ValueError(f"[flags] gives the {colour} flag to {where}, which is not on the table.")
        at = field.places[carrier] if carrier else read_point(where)
        if not field.edges.holds(at):
            raise ValueError(f"[flags] puts the {colour} flag off the table. Put it elsewhere.")
        yield side, Flag(at, carrier)


def _model(name: str, field: Field) -> int:
    found = _LABEL.fullmatch(name)
    if not found or INITIALS[found[1].lower()] not in field.sides:
        raise ValueError(f"{name[:10]!r} is no model of these players. The first has R1 onward, and the second B1.")
    return model_id(INITIALS[found[1].lower()], int(found[2]))


def _placed(model: int, details: dict[str, Any]) -> Model:
    """Apply and remove all of the details that are not the model's profile."""
    at, box = details.pop("at", None), details.pop("track", None)
    level, moved = details.pop("level", 0), details.pop("moved", False)
    if (at is None) == (box is None) or level not in range(10):
        raise ValueError(
            f"{label(model)} needs one place: on the map or `at` a point, on a real level, or on the `track`."
        )
    if at is None:
        return Model(model, box=_one_of(box, {name.lower(): box for box, name in BOXES.items()}, "A model's track"))
    point = read_point(str(at))
    return Model(model, point.on(int(level) or point.level), moved=bool(moved))


def _army(side: int, profiles: Sequence[Mapping[str, object]]) -> pb.WarbandArmy:
    """Build an army by way of a file, so that a profile is written and checked in one way only."""
    squad = {
        "army": COLOURS[side],
        "list": "house",
        "min_size": 1,
        "max_size": 100,
        "model": "Model",
        "points": 1,
        "w": 1,
    }
    rows = [
        {**squad, **{k: " | ".join(map(str, v)) if isinstance(v, list) else v for k, v in each.items()}}
        for each in profiles
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    try:
        return read_army(text.getvalue().encode(), {})
    except BadFile as bad:
        raise ValueError(f"[models] of {COLOURS[side]}: {bad.faults[0].partition(': ')[2]}") from None


def _one_of(typed: object, known: Mapping[str, Any], where: str) -> Any:
    if str(typed).lower() not in known:
        raise ValueError(f"{where} has {str(typed)[:20]!r}. Use one of: {', '.join(known)}.")
    return known[str(typed).lower()]
