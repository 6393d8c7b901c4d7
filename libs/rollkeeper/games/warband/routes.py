"""Finding the shortest route round obstacles, on one level.

This is most of the time that a long game takes, so it works on plain pairs, which are quicker than points.
"""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from math import isqrt
from typing import Final, TypeAlias

from msgspec import Struct

from rollkeeper.games.warband.geometry import Point, Rect, crossing, passes_within

# These bound the work when there is no way at all: enough to thread two squads, and any maze of terrain.
_TRIES_AMONG_MODELS: Final = 600
_TRIES_AMONG_TERRAIN: Final = 10_000
# How far outside an obstacle a route turns.
_MARGIN: Final = 3

_Pair: TypeAlias = tuple[int, int]


class Obstacle(Struct, frozen=True, cache_hash=True):
    """An area that a model's centre may not enter: the box or, given a radius, the disc in its middle."""

    left: int
    top: int
    right: int
    bottom: int
    radius: int | None = None

    @staticmethod
    def disc(centre: Point, radius: int, distance: int) -> "Obstacle":
        """Make a round obstacle, at this distance from the start. Whoever starts inside may come no nearer."""
        x, y = centre.x, centre.y
        return Obstacle(x - radius, y - radius, x + radius, y + radius, min(radius, distance))

    def blocks(self, x: int, y: int, run_x: int, run_y: int) -> bool:
        """Say whether it is in the way of the line that runs so far from x, y."""
        if self.radius is None:
            return crossing(self.left - x, self.top - y, self.right - x, self.bottom - y, run_x, run_y) is not None
        to_x, to_y = (self.left + self.right) // 2 - x, (self.top + self.bottom) // 2 - y
        return passes_within(run_x, run_y, to_x, to_y, self.radius)

    def holds(self, point: Point) -> bool:
        return self.blocks(point.x, point.y, 0, 0)

    def corners(self) -> list[_Pair]:
        left, top, right, bottom = self.left - _MARGIN, self.top - _MARGIN, self.right + _MARGIN, self.bottom + _MARGIN
        if self.radius is None:
            return [(x, y) for x in (left, right) for y in (top, bottom)]
        # An octagon round the disc.
        bevel = (right - left) * 29 // 100
        sides = [(x, y) for x in (left, right) for y in (top + bevel, bottom - bevel)]
        return sides + [(x, y) for x in (left + bevel, right - bevel) for y in (top, bottom)]


def blocker(obstacles: Iterable[Obstacle], start: _Pair, end: _Pair) -> Obstacle | None:
    (x, y), (end_x, end_y) = start, end
    west, east = (x, end_x) if x < end_x else (end_x, x)
    north, south = (y, end_y) if y < end_y else (end_y, y)
    for each in obstacles:
        if (
            each.left < east
            and each.right > west
            and each.top < south
            and each.bottom > north
            and each.blocks(x, y, end_x - x, end_y - y)
        ):
            return each
    return None


def route(start: Point, goal: Point, obstacles: Sequence[Obstacle], within: Rect, longest: int) -> list[Point] | None:
    pairs = _search(start[:2], goal[:2], obstacles, within, longest)
    return [Point(x, y, start.level) for x, y in pairs] if pairs else None


def _search(start: _Pair, goal: _Pair, obstacles: Sequence[Obstacle], within: Rect, longest: int) -> list[_Pair]:
    """Find a route by A*, which heads for the goal and learns of an obstacle's corners only on meeting it."""
    came_from = {start: start}
    # For each obstacle that was met: from where, and its corners on the table with their distances to the goal.
    met: dict[Obstacle, tuple[set[_Pair], list[tuple[_Pair, int]]]] = {}
    legs = [(0, 0, start, goal)]
    among_models = any(obstacle.radius is not None for obstacle in obstacles)
    for _ in range(_TRIES_AMONG_MODELS if among_models else _TRIES_AMONG_TERRAIN):
        while legs:
            _, walked, here, there = heappop(legs)
            if there not in came_from or there == goal:
                break
        else:
            break
        if (obstacle := blocker(obstacles, here, there)) is not None:
            if obstacle not in met:
                met[obstacle] = set(), [(at, _apart(at, goal)) for at in obstacle.corners() if within.holds(Point(*at))]
            met_from, corners = met[obstacle]
            if here not in met_from:
                met_from.add(here)
                for corner, to_go in corners:
                    if corner not in came_from and (at_best := walked + _apart(here, corner) + to_go) <= longest:
                        heappush(legs, (at_best, walked, here, corner))
        elif there == goal:
            back = [goal, here]
            while back[-1] != start:
                back.append(came_from[back[-1]])
            return back[::-1]
        else:
            came_from[there] = here
            walked += _apart(here, there)
            heappush(legs, (walked + _apart(there, goal), walked, there, goal))
    return []


def _apart(a: _Pair, b: _Pair) -> int:
    across, down = a[0] - b[0], a[1] - b[1]
    return isqrt(across * across + down * down)
