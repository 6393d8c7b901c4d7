"""Finding the shortest route round obstacles, on one level.

This is most of the time that a crowded game takes, so its arithmetic is written out. Logged games depend on which
legs are tried and in what order, since a search gives up after so many.
"""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from math import isqrt
from typing import Final

from msgspec import Struct

from rollkeeper.games.warband.geometry import Point, Rect, crossing

# These bound the work when there is no way at all: enough to thread two squads, and any maze of terrain.
_TRIES_AMONG_MODELS: Final = 600
_TRIES_AMONG_TERRAIN: Final = 10_000
# How far outside an obstacle a route turns.
_MARGIN: Final = 3


class Obstacle(Struct, frozen=True, cache_hash=True, gc=False):
    """An area that a model's centre may not enter: the box or, given a radius, the disc at x, y."""

    left: int
    top: int
    right: int
    bottom: int
    radius_squared: int | None = None
    x: int = 0
    y: int = 0

    @staticmethod
    def disc(centre: Point, radius: int, distance: int) -> "Obstacle":
        """Make a round obstacle, at this distance from the start. Whoever starts inside may come no nearer."""
        x, y, kept = centre.x, centre.y, radius if radius < distance else distance
        return Obstacle(x - radius, y - radius, x + radius, y + radius, kept * kept, x, y)

    def corners(self) -> Sequence[tuple[int, int]]:
        left, top, right, bottom = self.left - _MARGIN, self.top - _MARGIN, self.right + _MARGIN, self.bottom + _MARGIN
        if self.radius_squared is None:
            return (left, top), (left, bottom), (right, top), (right, bottom)
        # An octagon round the disc.
        bevel = (right - left) * 29 // 100
        west, north, east, south = left + bevel, top + bevel, right - bevel, bottom - bevel
        sides = (left, north), (left, south), (right, north), (right, south)
        return *sides, (west, top), (west, bottom), (east, top), (east, bottom)


class _Node(Struct, order=True):
    """A place where a route may turn. Nodes are ordered by their places, which differ."""

    x: int
    y: int
    to_go: int
    came_from: "_Node | None" = None
    # A bit for each obstacle that has been met from here.
    met: int = 0


def blocker(obstacles: Iterable[Obstacle], start: Point | _Node, end: Point | _Node) -> Obstacle | None:
    """Find the first obstacle that a line enters. Touching does not count."""
    x, y, end_x, end_y = start.x, start.y, end.x, end.y
    west, east = (x, end_x) if x < end_x else (end_x, x)
    north, south = (y, end_y) if y < end_y else (end_y, y)
    run_x, run_y = end_x - x, end_y - y
    whole = run_x * run_x + run_y * run_y
    for each in obstacles:
        if not (each.left < east and each.right > west and each.top < south and each.bottom > north):
            continue
        if (limit := each.radius_squared) is None:
            if crossing(each.left - x, each.top - y, each.right - x, each.bottom - y, run_x, run_y):
                return each
            continue
        to_x, to_y = each.x - x, each.y - y
        if whole and (aside := run_x * to_y - run_y * to_x) * aside >= limit * whole:
            continue
        if 0 < (along := run_x * to_x + run_y * to_y) < whole:
            return each
        if along > 0:
            to_x, to_y = to_x - run_x, to_y - run_y
        if to_x * to_x + to_y * to_y < limit:
            return each
    return None


def route(start: Point, goal: Point, obstacles: Sequence[Obstacle], within: Rect, longest: int) -> list[Point] | None:
    """Find a route by A*, which heads for the goal and learns of an obstacle's corners only on meeting it."""
    graph = _Graph(goal, within)
    first, last = graph.node(start.x, start.y), graph.node(goal.x, goal.y)
    first.came_from = first
    # For each obstacle that has been met: its corners, and its bit.
    met: dict[Obstacle, tuple[list[_Node], int]] = {}
    legs = [(0, 0, first, last)]
    among_models = any(obstacle.radius_squared is not None for obstacle in obstacles)
    for _ in range(_TRIES_AMONG_MODELS if among_models else _TRIES_AMONG_TERRAIN):
        while legs:
            _, walked, here, there = heappop(legs)
            if there.came_from is None or there is last:
                break
        else:
            break
        if (obstacle := blocker(obstacles, here, there)) is not None:
            corners, bit = met.get(obstacle) or met.setdefault(obstacle, (graph.corners(obstacle), 1 << len(met)))
            if not here.met & bit:
                here.met |= bit
                for corner in corners:
                    if corner.came_from is None:
                        across, down = corner.x - here.x, corner.y - here.y
                        if (at_best := walked + isqrt(across * across + down * down) + corner.to_go) <= longest:
                            heappush(legs, (at_best, walked, here, corner))
        elif there is last:
            back = [last, here]
            while back[-1] is not first and (before := back[-1].came_from):
                back.append(before)
            return [Point(node.x, node.y, start.level) for node in reversed(back)]
        else:
            there.came_from = here
            walked += isqrt((there.x - here.x) ** 2 + (there.y - here.y) ** 2)
            heappush(legs, (walked + there.to_go, walked, there, last))
    return None


class _Graph:
    """The nodes of one search, one to a place."""

    def __init__(self, goal: Point, within: Rect) -> None:
        self._goal, self._within = goal, within
        self._nodes: dict[tuple[int, int], _Node] = {}

    def node(self, x: int, y: int) -> _Node:
        across, down = x - self._goal.x, y - self._goal.y
        return self._nodes.setdefault((x, y), _Node(x, y, isqrt(across * across + down * down)))

    def corners(self, obstacle: Obstacle) -> list[_Node]:
        left, top, right, bottom = self._within
        return [self.node(x, y) for x, y in obstacle.corners() if left <= x <= right and top <= y <= bottom]
