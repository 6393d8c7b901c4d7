"""Reading the kinds of terrain, and the ready-made layouts of it (WB-8)."""

from collections.abc import Mapping, Sequence
from itertools import combinations, starmap
from typing import Final, NamedTuple

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Data, fold
from rollkeeper.files import Layout, Row, Rows
from rollkeeper.games.warband.files.items import units
from rollkeeper.games.warband.geometry import INCH
from rollkeeper.messages import echo
from rollkeeper.v1 import warband_pb2 as pb

_TERRAIN = Layout(
    noun="terrain type",
    table="terrain",
    columns=("name", "width", "depth", "levels", "cover", "difficult", "impassable", "blocks_sight", "fence"),
    required=("name", "width", "depth"),
    aliases={"terrain": "name", "floors": "levels", "cover save": "cover", "blocks line of sight": "blocks_sight"},
    fewest=1,
    most=20,
    text_only=("name",),
)


def read_terrain(content: bytes, _: Data) -> pb.WarbandTerrain:
    rows = Rows(content, _TERRAIN)
    types = [_type(row) for row in rows]
    rows.check()
    return pb.WarbandTerrain(types=types)


def _type(row: Row) -> pb.WarbandTerrain.Type:
    kind = pb.WarbandTerrain.Type(
        name=row.name("name"),
        width=units(row.inches("width", 0.5, 12)),
        depth=units(row.inches("depth", 0.5, 12)),
        levels=row.number("levels", range(4), 0, or_none=True),
        cover=row.number("cover", range(2, 7), 0, or_none=True),
        difficult=row.flag("difficult"),
        impassable=row.flag("impassable"),
        blocks_sight=row.flag("blocks_sight"),
        fence=row.flag("fence"),
    )
    if kind.fence and kind.depth > INCH:
        row.fault("depth", "A fence is at most 1 inch deep. Give its length as the width.")
    if kind.levels and (kind.fence or kind.impassable):
        what = "a fence" if kind.fence else "impassable terrain"
        row.fault("levels", f"Nobody can stand on {what}, so it has no levels. Write 0.")
    return kind


MOST_LAYOUTS: Final = 20
MOST_PIECES: Final = 24

_FARTHEST_INCHES = 48
_LAYOUTS = Layout(
    noun="piece",
    table="pieces",
    columns=("layout", "terrain", "x", "y", "turned"),
    required=("layout", "terrain", "x", "y"),
    aliases={"rotated": "turned"},
    most=MOST_LAYOUTS * MOST_PIECES,
    shared=("layout",),
    group="layout",
    text_only=("layout", "terrain"),
)


class _Footprint(NamedTuple):
    x: int
    y: int
    width: int
    depth: int


class _Placed(NamedTuple):
    row: Row
    piece: pb.WarbandLayouts.Piece
    footprint: _Footprint


def read_layouts(content: bytes, data: Data) -> pb.WarbandLayouts:
    terrain = data["terrain"]
    assert isinstance(terrain, pb.WarbandTerrain)
    types = {kind.name: kind for kind in terrain.types}
    rows = Rows(content, _LAYOUTS)
    layouts: dict[str, tuple[str, list[_Placed]]] = {}
    for row in rows:
        name, placed = row.name("layout", unique=False), _placed(row, types)
        if fold(name) == "none":
            row.fault("layout", "`layout=none` means that players place the terrain. Give this one another name.")
        if fold(name) not in layouts and len(layouts) == MOST_LAYOUTS:
            row.fault("layout", f"A file may hold {MOST_LAYOUTS} layouts. Remove some.")
        _, others = layouts.setdefault(fold(name), (name, []))
        if len(others) == MOST_PIECES:
            row.fault("terrain", f"{echo(name)} already has {MOST_PIECES} pieces, which is the most. Remove some.")
        if row.is_sound("layout", "terrain", "x", "y", "turned"):
            _check_room(placed, others)
        others.append(placed)
    rows.check()
    return pb.WarbandLayouts(
        layouts=[
            pb.WarbandLayouts.Layout(name=name, pieces=[placed.piece for placed in pieces])
            for name, pieces in layouts.values()
        ]
    )


def usable_layouts(data: Data) -> list[str]:
    return _layout_names(data["layouts"], data, fitting=True)


def misfits(layouts: Proto, data: Data) -> list[str]:
    broken = _layout_names(layouts, data, fitting=False)
    return [f"The layout {echo(name)} would lack a kind of terrain, or its pieces would overlap." for name in broken]


def _layout_names(layouts: Proto, data: Data, *, fitting: bool) -> list[str]:
    terrain = data["terrain"]
    assert isinstance(layouts, pb.WarbandLayouts)
    assert isinstance(terrain, pb.WarbandTerrain)
    return [layout.name for layout in layouts.layouts if _fits(layout, terrain) == fitting]


def _fits(layout: pb.WarbandLayouts.Layout, terrain: pb.WarbandTerrain) -> bool:
    """Say whether the terrain has all that a layout needs. It may not for a built-in one, once replaced."""
    types = {fold(kind.name): kind for kind in terrain.types}
    if any(fold(piece.terrain) not in types for piece in layout.pieces):
        return False
    footprints = [_footprint(piece, types[fold(piece.terrain)]) for piece in layout.pieces]
    return not any(starmap(_overlap, combinations(footprints, 2)))


def _placed(row: Row, types: Mapping[str, pb.WarbandTerrain.Type]) -> _Placed:
    kind = types[row.word("terrain", types)]
    x, y = (units(row.inches(axis, -_FARTHEST_INCHES, _FARTHEST_INCHES)) for axis in "xy")
    piece = pb.WarbandLayouts.Piece(terrain=kind.name, x=x, y=y, turned=row.flag("turned"))
    return _Placed(row, piece, _footprint(piece, kind))


def _footprint(piece: pb.WarbandLayouts.Piece, kind: pb.WarbandTerrain.Type) -> _Footprint:
    width, depth = (kind.depth, kind.width) if piece.turned else (kind.width, kind.depth)
    return _Footprint(piece.x, piece.y, width, depth)


def _overlap(one: _Footprint, other: _Footprint) -> bool:
    # Rounding can bring pieces that only touch one unit closer.
    across, down = abs(one.x - other.x) + 1, abs(one.y - other.y) + 1
    return 2 * across < one.width + other.width and 2 * down < one.depth + other.depth


def _check_room(new: _Placed, others: Sequence[_Placed]) -> None:
    for other in others:
        if _overlap(new.footprint, other.footprint) and other.row.is_sound("terrain", "x", "y", "turned"):
            where = other.row.record.place("terrain")
            new.row.fault("x", f"This overlaps the {other.piece.terrain} at {where}. Move one of them (WB-8).")
            return
