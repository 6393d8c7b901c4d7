"""Checking where a model may stand, and finding it a spot."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import BASE, INCH, RADIUS, Point, apart, gap, inches, towards
from rollkeeper.games.warband.pieces import OrderProblem, label, side_of

_OVER_AN_INCH: Final = INCH + 1
_SPACING: Final = 3 * INCH // 2
# A honeycomb that is wider than a deployment area, from the middle outward.
_FORMATION: Final = sorted(
    (
        Point(column * _SPACING + row % 2 * _SPACING // 2, row * _SPACING * 7 // 8)
        for row in range(-10, 11)
        for column in range(-9, 10)
    ),
    key=lambda offset: (apart(offset, Point(0, 0)), offset),
)


def problem_at(
    field: Field, model: int, at: Point, *, carrying: bool = False, charging: bool = False, clear: int = INCH
) -> OrderProblem | None:
    if problem := _problem_in_terrain(field, at):
        return problem
    side = side_of(model)
    for other, there in field.around(at, BASE + clear):
        if other != model:
            if apart(at, there) < BASE:
                return OrderProblem("occupied", f"would overlap {label(other)}", "WB-21")
            if side_of(other) != side and not charging and gap(at, there) < clear:
                return OrderProblem("too_close", f"would be within 1 inch of {label(other)}", "WB-21")
    if not carrying and not at.level and is_by_own_base(field, model, at):
        return OrderProblem(
            "too_close", "would be within 2 inches of its own flag's base, and carries no flag", "WB-10", "own_base"
        )
    return None


def is_by_own_base(field: Field, model: int, at: Point) -> bool:
    return field.sides[side_of(model)].flag_base.distance(at) - RADIUS < 2 * INCH


def _problem_in_terrain(field: Field, at: Point) -> OrderProblem | None:
    if not field.edges.grown(-RADIUS).holds(at):
        size = f"{inches(field.width)} by {inches(field.depth)} inches"
        return OrderProblem("off_table", f"would have its base off the table, which is {size}", "WB-6")
    if at.level:
        floor = field.feature_at(at)
        return None if floor and floor.levels >= at.level else OrderProblem("no_floor", f"has no floor at {at}", "WB-8")
    for feature in field.features:
        if (feature.impassable or feature.fence) and feature.area.grown(RADIUS - 1).holds(at):
            return OrderProblem(
                "impassable", f"cannot stand on the {feature.name}", "WB-13" if feature.fence else "WB-21"
            )
    return None


def formation(centre: Point, models: int) -> Iterator[Point]:
    """Yield the places among which so many models gather round a point, nearest first."""
    for offset in islice(_FORMATION, 1 if models == 1 else 3 * models + 1):
        yield Point(centre.x + offset.x, centre.y + offset.y, centre.level)


def deployment_spot(field: Field, model: int, centre: Point, models: int) -> Point | OrderProblem:
    """Find a spot in the deployment area, at the point or among those who gather round it (WB-8, WB-17)."""
    area = field.sides[side_of(model)].area.grown(-RADIUS)
    spots = (spot for spot in formation(centre, models) if area.holds(spot))
    if spot := next((spot for spot in spots if not problem_at(field, model, spot, clear=_OVER_AN_INCH)), None):
        return spot
    if not area.holds(centre):
        return OrderProblem("outside_area", f"must stand in its deployment area, from {area}", "WB-8")
    return problem_at(field, model, centre, clear=_OVER_AN_INCH) or OrderProblem(
        "occupied", f"finds no room near {centre}", "WB-8"
    )


def default_spot(field: Field, model: int) -> Point | None:
    """Find a spot as near as can be to the front of the deployment area."""
    front = towards(field.sides[side_of(model)].base, Point(field.width // 2, field.depth // 2), 11 * INCH // 2)
    spot = deployment_spot(field, model, front, len(_FORMATION))
    return spot if isinstance(spot, Point) else None
