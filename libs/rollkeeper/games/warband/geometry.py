"""Points, rectangles and paths, in whole tenths of a millimetre, so that every machine rules alike (WB-6)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isqrt
from typing import Final, NamedTuple, TypeAlias

from msgspec import Struct

from rollkeeper.v1.warband_pb2 import WarbandPoint

INCH: Final = 254
LEVEL: Final = 3 * INCH
# A model's base.
BASE: Final = 250
RADIUS: Final = BASE // 2
# A place along a line is given in so many parts of its length.
WHOLE: Final = 2**20


class Point(Struct, frozen=True, order=True, array_like=True, gc=False):
    x: int
    y: int
    level: int = 0

    @staticmethod
    def of(point: WarbandPoint) -> "Point":
        return Point(point.x, point.y, point.level)

    def message(self) -> WarbandPoint:
        return WarbandPoint(x=self.x, y=self.y, level=self.level)

    def on(self, level: int) -> "Point":
        return Point(self.x, self.y, level)

    def __str__(self) -> str:
        return f"{inches(self.x)},{inches(self.y)}" + (f" level {self.level}" if self.level else "")


# Each leg is level, or goes straight up or down.
Path: TypeAlias = Sequence[Point]


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @staticmethod
    def around(centre: Point, width: int, depth: int) -> "Rect":
        left, top = centre.x - width // 2, centre.y - depth // 2
        return Rect(left, top, left + width, top + depth)

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) // 2, (self.top + self.bottom) // 2)

    def __str__(self) -> str:
        return f"{Point(self.left, self.top)} to {Point(self.right, self.bottom)}"

    def grown(self, margin: int) -> "Rect":
        return Rect(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def holds(self, point: Point) -> bool:
        return self.left <= point.x <= self.right and self.top <= point.y <= self.bottom

    def encloses(self, other: "Rect") -> bool:
        return self.holds(Point(other.left, other.top)) and self.holds(Point(other.right, other.bottom))

    def overlaps(self, other: "Rect") -> bool:
        """Say whether the two overlap. Touching does not count."""
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def distance(self, point: Point) -> int:
        across = max(self.left - point.x, 0, point.x - self.right)
        down = max(self.top - point.y, 0, point.y - self.bottom)
        return isqrt(across * across + down * down)

    def crossing(self, start: Point, end: Point) -> tuple[int, int] | None:
        """Find where a line enters and leaves, out of WHOLE. A line along an edge does not cross."""
        x, y = start.x, start.y
        return crossing(self.left - x, self.top - y, self.right - x, self.bottom - y, end.x - x, end.y - y)


def crossing(left: int, top: int, right: int, bottom: int, run_x: int, run_y: int) -> tuple[int, int] | None:
    """Find `Rect.crossing` for a rectangle and a line that are measured from the line's start."""
    enter, leave = 0, WHOLE
    for low, high, run in ((left, right, run_x), (top, bottom, run_y)):
        if (low >= 0 and low >= run) or (high <= 0 and high <= run):
            return None
        if run:
            near, far = (low, high) if run > 0 else (high, low)
            enter, leave = max(enter, near * WHOLE // run), min(leave, far * WHOLE // run)
    return (enter, leave) if enter < leave else None


def inches(length: int, *, up: bool = False) -> str:
    """Show a length to a tenth. One that is over a limit is rounded `up`, so that it never reads as the limit."""
    tenths = -(-length * 10 // INCH) if up else (length * 10 + INCH // 2) // INCH
    return f"{tenths / 10:g}"


def apart(a: Point, b: Point) -> int:
    across, down, up = a.x - b.x, a.y - b.y, (a.level - b.level) * LEVEL
    return isqrt(across * across + down * down + up * up)


def gap(a: Point, b: Point) -> int:
    """Measure between the bases of models that stand at these points."""
    return max(0, apart(a, b) - BASE)


def towards(start: Point, end: Point, length: int) -> Point:
    """Find the point so far from `start`, on its level, in the direction of `end`."""
    whole = apart(start, end.on(start.level)) or 1

    def step(run: int) -> int:
        return (2 * run * length + whole) // (2 * whole)

    return Point(start.x + step(end.x - start.x), start.y + step(end.y - start.y), start.level)


def length_of(path: Path) -> int:
    return sum(apart(a, b) for a, b in pairwise(path))


def cut(path: Path, length: int) -> tuple[list[Point], bool]:
    """Cut a path to a length, and say whether that runs out between floors, where it stops short."""
    kept = [path[0]]
    for start, end in pairwise(path):
        if (leg := apart(start, end)) > length:
            climbing = start.level != end.level
            return (kept, length > 0) if climbing or length <= 0 else ([*kept, towards(start, end, length)], False)
        kept.append(end)
        length -= leg
    return kept, False


def legs_on(path: Path, level: int) -> Iterator[tuple[Point, Point]]:
    """Yield a path's legs on one level, with a leg of no length wherever a climb meets it."""
    for start, end in pairwise(path):
        if level in (start.level, end.level):
            yield start, end
