"""Where a spell can be aimed, and the cells that it then covers."""

from functools import lru_cache
from itertools import takewhile

from rollkeeper.games.scrolls.artifacts import Artifact, Shape
from rollkeeper.games.scrolls.grid import Cell, Location


def is_in_line(caster: Cell, aim: Cell) -> bool:
    """Say whether the cells are on the same row, column or diagonal."""
    return aim != caster and caster.shifted(caster.heading(aim), caster.distance(aim)) == aim


def aims(location: Location, scroll: Artifact, caster: Cell) -> list[Cell]:
    cells = location.within(caster, scroll.range)
    return [cell for cell in cells if scroll.shape is not Shape.LINE or is_in_line(caster, cell)]


def covered(location: Location, scroll: Artifact, caster: Cell, aim: Cell | None) -> frozenset[Cell]:
    """Find the cells that a spell covers. One that is not aimed is centred on its caster."""
    centre = aim or caster
    if scroll.shape is Shape.LINE:
        return frozenset(takewhile(location.is_open, _ray(scroll, caster, centre)))
    return _around(location, scroll.shape, scroll.radius, centre)


def obstacle(location: Location, scroll: Artifact, caster: Cell, aim: Cell | None) -> Cell | None:
    """Find the blocked cell that cuts a line short."""
    ray = _ray(scroll, caster, aim) if aim and scroll.shape is Shape.LINE else []
    return next((cell for cell in ray if cell in location.blocked), None)


def _ray(scroll: Artifact, caster: Cell, aim: Cell) -> list[Cell]:
    return [caster.shifted(caster.heading(aim), length + 1) for length in range(scroll.range)]


def aims_covering(location: Location, scroll: Artifact, caster: Cell, target: Cell) -> list[Cell]:
    """List the legal aims that would cover the target, those nearest to it first."""
    if scroll.shape is Shape.LINE:
        return [target] if target in covered(location, scroll, caster, target) else []
    # The other shapes are symmetrical.
    centres = _around(location, scroll.shape, scroll.radius, target)
    in_range = (cell for cell in centres if caster.distance(cell) <= scroll.range)
    return sorted(in_range, key=lambda cell: (target.distance(cell), cell))


@lru_cache(maxsize=4096)
def _around(location: Location, shape: Shape, radius: int, centre: Cell) -> frozenset[Cell]:
    cells = frozenset(location.within(centre, radius))
    if shape is Shape.CROSS:
        return frozenset(cell for cell in cells if cell.row == centre.row or cell.column == centre.column)
    return cells - {centre} if shape is Shape.RING else cells
