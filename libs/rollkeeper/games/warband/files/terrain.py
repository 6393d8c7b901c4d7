"""The kinds of terrain (WB-8)."""

from rollkeeper.engine import Data
from rollkeeper.files import Layout, Row, Rows
from rollkeeper.games.warband.files.items import units
from rollkeeper.games.warband.geometry import INCH
from rollkeeper.v1 import warband_pb2 as pb

_FILE = Layout(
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
    rows = Rows(content, _FILE)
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
