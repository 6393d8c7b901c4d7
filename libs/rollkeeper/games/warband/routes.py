"""Finding the shortest route round obstacles, on one level."""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from typing import Final, NamedTuple

from rollkeeper.games.warband.geometry import Point, Rect, apart, passes_within

# These bound the work when there is no way at all: enough to thread two squads, and any maze of terrain.
_TRIES_AMONG_MODELS: Final = 600
_TRIES_AMONG_TERRAIN: Final = 10_000


class Obstacle(NamedTuple):
    """An area that a model's centre may not enter: the box or, given a radius, the disc in its middle."""

    box: Rect
    radius: int | None = None

    @staticmethod
    def disc(centre: Point, radius: int, leaving: Point) -> "Obstacle":
        """Make a round obstacle. Whoever starts inside it may leave, but come no nearer."""
        box = Rect(centre.x - radius, centre.y - radius, centre.x + radius, centre.y + radius)
        return Obstacle(box, min(radius, apart(centre, leaving)))

    def blocks(self, start: Point, end: Point) -> bool:
        left, top, right, bottom = self.box
        if self.radius is not None:
            return passes_within(start, end, (left + right) // 2, (top + bottom) // 2, self.radius)
        return self.box.crossing(start, end) is not None

    def corners(self, level: int) -> list[Point]:
        left, top, right, bottom = self.box.grown(3)
        if self.radius is None:
            return [Point(x, y, level) for x in (left, right) for y in (top, bottom)]
        # An octagon round the disc.
        bevel = (right - left) * 29 // 100
        return [
            *(Point(x, y, level) for x in (left, right) for y in (top + bevel, bottom - bevel)),
            *(Point(x, y, level) for x in (left + bevel, right - bevel) for y in (top, bottom)),
        ]


def blocker(obstacles: Iterable[Obstacle], start: Point, end: Point) -> Obstacle | None:
    west, east = (start.x, end.x) if start.x < end.x else (end.x, start.x)
    north, south = (start.y, end.y) if start.y < end.y else (end.y, start.y)
    for obstacle in obstacles:
        left, top, right, bottom = obstacle.box
        if left < east and right > west and top < south and bottom > north and obstacle.blocks(start, end):
            return obstacle
    return None


def route(start: Point, goal: Point, obstacles: Sequence[Obstacle], within: Rect, longest: int) -> list[Point] | None:
    """Find a route by A*, which heads for the goal and learns of an obstacle's corners only on meeting it."""
    came_from = {start: start}
    met: set[tuple[Point, Obstacle]] = set()
    legs = [(0, 0, start, goal)]
    among_models = any(obstacle.radius is not None for obstacle in obstacles)
    for _ in range(_TRIES_AMONG_MODELS if among_models else _TRIES_AMONG_TERRAIN):
        while legs and legs[0][3] in came_from and legs[0][3] != goal:
            heappop(legs)
        if not legs:
            break
        _, walked, here, there = heappop(legs)
        if obstacle := blocker(obstacles, here, there):
            for corner in obstacle.corners(start.level) if (here, obstacle) not in met else ():
                at_best = walked + apart(here, corner) + apart(corner, goal)
                if at_best <= longest and corner not in came_from and within.holds(corner):
                    heappush(legs, (at_best, walked, here, corner))
            met.add((here, obstacle))
        elif there == goal:
            back = [goal, here]
            while back[-1] != start:
                back.append(came_from[back[-1]])
            return back[::-1]
        else:
            came_from[there] = here
            walked += apart(here, there)
            heappush(legs, (walked + apart(there, goal), walked, there, goal))
    return None
