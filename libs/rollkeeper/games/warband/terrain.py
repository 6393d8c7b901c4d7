"""Checking where terrain may be placed, and placing a layout (WB-8)."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Final

from msgspec.structs import replace

from rollkeeper.engine import Refusal, fold
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import RADIUS, Point, Rect, inches
from rollkeeper.games.warband.pieces import COLOURS, TerrainFeature
from rollkeeper.games.warband.state import PinnedFiles, Placing
from rollkeeper.v1 import warband_pb2 as pb

MOST_EACH: Final = 6


def types_in(files: PinnedFiles) -> dict[str, pb.WarbandTerrain.Type]:
    return {kind.name: kind for kind in pb.WarbandTerrain.FromString(files.terrain).types}


def feature_for(files: PinnedFiles, placing: Placing) -> TerrainFeature:
    return TerrainFeature.placed(types_in(files)[placing.terrain], placing.at.on(0), turned=placing.turned)


def misplacement(field: Field, feature: TerrainFeature) -> Refusal | None:
    area = feature.area
    if not field.edges.encloses(area):
        size = f"The {feature.name} is {inches(area.right - area.left)} by {inches(area.bottom - area.top)} inches"
        table = f"{inches(field.width)} by {inches(field.depth)}"
        return Refusal("off_table", f"{size}, and would reach off the table, which is {table}.", rule="WB-8")
    if other := next((other for other in field.features if other.area.overlaps(area)), None):
        return Refusal("occupied", f"It would overlap the {other.name} at {other.area.centre}.", rule="WB-8")
    if side := next(_cut_off(field, feature), 0):
        return Refusal("no_way", f"It would make {COLOURS[side]}'s flag base unreachable.", rule="WB-8")
    return None


def laid_out(field: Field, files: PinnedFiles, name: str) -> list[TerrainFeature]:
    """List a layout's pieces, but for any that this table or this terrain has no place for."""
    types = {fold(name): kind for name, kind in types_in(files).items()}
    (layout,) = (each for each in pb.WarbandLayouts.FromString(files.layouts).layouts if each.name == name)
    for piece in layout.pieces:
        if kind := types.get(fold(piece.terrain)):
            centre = Point(field.width // 2 + piece.x, field.depth // 2 + piece.y)
            if not misplacement(field, feature := TerrainFeature.placed(kind, centre, turned=piece.turned)):
                field = replace(field, features=(*field.features, feature))
    return list(field.features)


def _cut_off(field: Field, feature: TerrainFeature) -> Iterator[int]:
    if feature.impassable or feature.fence:
        yield from (side for side, each in field.sides.items() if feature.area.grown(RADIUS).overlaps(each.flag_base))
    if feature.impassable:
        walls = [each.area.grown(RADIUS) for each in (*field.features, feature) if each.impassable]
        for pair in pairwise(field.sides):
            start, goal = (field.sides[side].base for side in pair)
            if not _is_connected(start, goal, walls, field.edges.grown(-RADIUS)):
                yield min(pair, key=lambda side: feature.area.distance(field.sides[side].base))


def _is_connected(start: Point, goal: Point, walls: Sequence[Rect], within: Rect) -> bool:
    """Say whether any way exists, by flooding the cells between the walls' edges. This never gives up."""
    xs = sorted({min(max(x, within.left), within.right) for r in (within, *walls) for x in (r.left, r.right)})
    ys = sorted({min(max(y, within.top), within.bottom) for r in (within, *walls) for y in (r.top, r.bottom)})

    def cell(point: Point) -> tuple[int, int]:
        return bisect_right(xs, point.x) - 1, bisect_right(ys, point.y) - 1

    dry = set(product(range(len(xs) - 1), range(len(ys) - 1)))
    for wall in walls:
        (left, top), (right, bottom) = cell(Point(wall.left, wall.top)), cell(Point(wall.right, wall.bottom))
        dry.difference_update(product(range(left, right), range(top, bottom)))
    flooded = [cell(start)]
    for x, y in flooded:
        beside = dry & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}
        dry -= beside
        flooded += beside
    return cell(goal) in flooded
