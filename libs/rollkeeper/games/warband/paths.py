"""Finding a model's path round obstacles and between floors (WB-13, WB-21)."""

from bisect import bisect_left
from itertools import groupby, pairwise
from typing import Final, TypeAlias

from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.flags import flags_passed
from rollkeeper.games.warband.geometry import BASE, INCH, RADIUS, Path, Point, apart, cut, length_of
from rollkeeper.games.warband.pieces import OrderProblem, side_of
from rollkeeper.games.warband.placement import formation, problem_at
from rollkeeper.games.warband.routes import Obstacle, blocker, route

# A model that could come no further than this stays still, and so can fire as one that has not moved.
_LEAST_MOVE: Final = INCH // 4
# The gap left round a friend that is being followed, or its escort would box it in.
_CLEARANCE: Final = 2 * INCH
_BACK_STEP: Final = INCH // 5
# A place to climb is sought among those of a formation this large.
_LADDERS: Final = 6
_ANY_LENGTH: Final = 1000 * INCH

_ByLevel: TypeAlias = dict[int, list[Obstacle]]


def path_to(field: Field, model: int, goal: Point, reach: int, *, charging: bool = False) -> Path | None:
    """Find a path all the way. It may be somewhat longer than the reach, so that a refusal can say by how much."""
    obstacles = _obstacles(field, model, goal, reach, charging=charging)
    return _way(field, field.places[model], goal, obstacles, obstacles, reach + (INCH if charging else reach))


def path_toward(field: Field, model: int, goal: Point, reach: int) -> Path | None:
    """Find a path as far along the way as the model can go and stand."""
    start, obstacles = field.places[model], _obstacles(field, model, goal, reach)
    is_friend = any(at == goal and side_of(other) == side_of(model) for other, at in field.around(goal, 1))
    if is_friend and not field.carried_by(model):
        obstacles[goal.level].append(Obstacle.disc(goal, BASE + _CLEARANCE, apart(goal, start.on(goal.level))))
    beside_goal = {**obstacles, goal.level: list(obstacles[goal.level])}
    while on_goal := blocker(beside_goal[goal.level], goal, goal):
        beside_goal[goal.level].remove(on_goal)
    terrain = {level: [each for each in there if each.radius_squared is None] for level, there in beside_goal.items()}
    # Where models wall the goal in, it walks up to them.
    whole = _way(field, start, goal, beside_goal, obstacles) or _way(field, start, goal, terrain, obstacles)
    if whole is None:
        return None

    def is_blocked(length: int) -> bool:
        legs = pairwise(cut(whole, length)[0])
        return any(blocker(obstacles[a.level], a, b) for a, b in legs if a.level == b.level)

    reach = min(reach, length_of(whole))
    if is_blocked(reach):
        reach = bisect_left(range(reach), True, key=is_blocked) - 1
    return as_far_as(field, model, whole, reach)


def as_far_as(field: Field, model: int, path: Path, length: int) -> Path | None:
    for shorter in range(length, _LEAST_MOVE, -_BACK_STEP):
        walked = cut(path, shorter)[0]
        if len(walked) > 1 and not problem_at_end(field, model, walked):
            return walked
    return None


def problem_at_end(field: Field, model: int, path: Path, *, charging: bool = False) -> OrderProblem | None:
    carrying = bool(field.carried_by(model) or flags_passed(field, model, path))
    return problem_at(field, model, path[-1], carrying=carrying, charging=charging)


def is_difficult(field: Field, path: Path) -> bool:
    rough = [feature.area for feature in field.features if feature.difficult or feature.fence]
    return any(a.level != b.level or any(area.crossing(a, b) for area in rough) for a, b in pairwise(path))


def ends_in_a_climb(field: Field, path: Path, length: int) -> bool:
    walked, between_floors = cut(path, length)
    fences = (feature.area.grown(RADIUS - 1) for feature in field.features if feature.fence)
    return between_floors or (not walked[-1].level and any(fence.holds(walked[-1]) for fence in fences))


def _obstacles(field: Field, model: int, goal: Point, reach: int, *, charging: bool = False) -> _ByLevel:
    """List the obstacles on the ground and the goal's level, the nearest first as the likeliest in the way."""
    start, side, found = field.places[model], side_of(model), {}
    for level in {0, goal.level}:
        here, far = start.on(level), reach + BASE + INCH
        near = sorted((apart(here, at), other, at) for other, at in field.around(here, far) if at.level == level)
        found[level] = [
            Obstacle.disc(at, BASE if charging or side_of(other) == side else BASE + INCH, distance)
            for distance, other, at in near
            if other != model and distance < far
        ]
    found[0] += [Obstacle(*feature.area.grown(RADIUS)) for feature in field.features if feature.impassable]
    return found


def _way(
    field: Field, start: Point, goal: Point, avoided: _ByLevel, present: _ByLevel, longest: int = _ANY_LENGTH
) -> Path | None:
    """Find a way that goes down where it starts, and up as near the goal as is clear on both levels."""
    table = field.edges.grown(-RADIUS)
    floor = field.feature_at(goal) if goal.level else None
    if floor is None:
        stretches = [route(start.on(0), goal.on(0), avoided[0], table, longest)]
    elif start.level and floor.area.holds(start):
        stretches = [route(start.on(goal.level), goal, avoided[goal.level], floor.area, longest)]
    else:
        spots = sorted(
            [start, *formation(goal, _LADDERS)], key=lambda at: length_of([start.on(0), at.on(0), goal.on(0)])
        )
        inside = (at for at in (goal, *spots) if floor.area.holds(at) and table.holds(at))
        ladder = next((at for at in inside if not any(blocker(there, at, at) for there in present.values())), None)
        if ladder is None:
            return None
        stretches = [
            route(start.on(0), ladder.on(0), avoided[0], table, longest),
            route(ladder.on(goal.level), goal, avoided[goal.level], floor.area, longest),
        ]
    points = [start, *(point for stretch in stretches for point in stretch or ())]
    return [point for point, _ in groupby(points)] if all(stretches) else None
