"""Reading a catalogue of artifacts and dangers (SS-23)."""

from typing import Final

from rollkeeper.files import Layout, Row, Rows, means_none
from rollkeeper.games.scrolls.artifacts import Artifact, ArtifactKind, Shape, SpellEffect
from rollkeeper.games.scrolls.grid import LONGEST_SIDE
from rollkeeper.games.scrolls.player import Stats
from rollkeeper.messages import echo
from rollkeeper.v1.scrolls_pb2 import ScrollsCatalogue

LONGEST_NAME: Final = 20
# The columns that only some entries have.
_DETAILS = ("value", "effect", "amount", "stat", "rounds", "shape", "radius", "range", "complexity")
LAYOUT: Final = Layout(
    noun="artifact",
    table="artifacts",
    columns=("name", "kind", "frequency", *_DETAILS),
    required=("name", "kind"),
    most=100,
)
_AMOUNTS = range(1, 100)
_RANGES = range(LONGEST_SIDE)


def read_catalogue(content: bytes) -> ScrollsCatalogue:
    rows = Rows(content, LAYOUT)
    artifacts = [_artifact(row) for row in rows]
    rows.check()
    if not any(each.frequency and not each.is_danger for each in artifacts):
        rows.fault("the file", "The wind has nothing to bring. Give a scroll, hat or implement a frequency above 0.")
    rows.check()
    return ScrollsCatalogue(artifacts=[each.message() for each in artifacts])


def _artifact(row: Row) -> Artifact:
    name, kind = _name(row), ArtifactKind(row.word("kind", list(ArtifactKind)))
    plain = Artifact(name, kind, SpellEffect.DAMAGE, frequency=row.number("frequency", range(21), 1))
    if not row.is_sound("kind"):
        return plain
    if kind is ArtifactKind.DANGER:
        _refuse_all_but(row, "A danger", "amount")
        return plain._replace(amount=row.number("amount", _AMOUNTS))
    valued = plain._replace(value=row.number("value", range(10_001)))
    if kind is ArtifactKind.SCROLL:
        return _scroll(row, valued)
    _refuse_all_but(row, "A hat" if kind is ArtifactKind.HAT else "An implement", "value", "amount", "stat")
    raisable = [stat for stat in Stats._fields if (stat == "power") == (kind is ArtifactKind.HAT)]
    stat = row.word("stat", Stats._fields, "power" if kind is ArtifactKind.HAT else None)
    if row.is_sound("stat") and stat not in raisable:
        row.fault("stat", f"Hats raise Power, and implements the other stats. Write {' or '.join(raisable)}.")
    return valued._replace(effect=SpellEffect.BOOST, stat=stat, amount=row.number("amount", _AMOUNTS))


def _name(row: Row) -> str:
    name = row.name("name")
    if row.is_sound("name") and len(name) > LONGEST_NAME:
        row.fault("name", f"{echo(name)} is too long. Shorten it to {LONGEST_NAME} characters.")
    if row.is_sound("name") and any(map(str.isdigit, name)):
        row.fault("name", f"{echo(name)} has a digit, which an order would take for a cell's. Spell it out.")
    return name


def _scroll(row: Row, scroll: Artifact) -> Artifact:
    effect = SpellEffect(row.word("effect", list(SpellEffect)))
    scroll = scroll._replace(effect=effect, complexity=row.number("complexity", range(21), 0))
    if not row.is_sound("effect"):
        return scroll
    own = {
        SpellEffect.DAMAGE: ("amount", "shape", "radius", "range"),
        SpellEffect.PUSH: ("amount", "shape", "radius", "range"),
        SpellEffect.BLINK: ("range",),
        SpellEffect.BOOST: ("amount", "stat", "rounds"),
    }.get(effect, ("amount",))
    _refuse_all_but(row, f"A {effect} scroll", "value", "effect", "complexity", *own)
    if effect is SpellEffect.BLINK:
        return scroll._replace(range=row.number("range", _RANGES[1:]))
    scroll = scroll._replace(amount=row.number("amount", _AMOUNTS))
    if effect is SpellEffect.BOOST:
        return scroll._replace(stat=row.word("stat", Stats._fields), rounds=row.number("rounds", range(1, 21)))
    return _with_area(row, scroll) if "shape" in own else scroll


def _with_area(row: Row, scroll: Artifact) -> Artifact:
    shape = Shape(row.word("shape", list(Shape), Shape.BURST))
    radius, reach = row.number("radius", _RANGES, 0), row.number("range", _RANGES, 0)
    if row.is_sound("shape", "radius", "range"):
        if shape is Shape.LINE and radius:
            row.fault("radius", "A line is one cell wide, and as long as its range. Leave this empty.")
        elif shape in (Shape.CROSS, Shape.RING) and not radius:
            row.fault("radius", f"A {shape} needs a radius. Write 1 or more.")
        elif not radius and not reach:
            row.fault("range", "This could reach nobody but its caster. Write 1 or more.")
    return scroll._replace(shape=shape, radius=radius, range=reach)


def _refuse_all_but(row: Row, what: str, *own: str) -> None:
    for field in _DETAILS:
        if field not in own and (text := row.raw(field).strip()) and not means_none(text):
            row.fault(field, f"{what} has no {field}. Leave this empty.")
