"""Nudging tokens apart. A base is too small to carry its label, so a packed squad is drawn larger than it is."""

from cmath import rect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_MOST_ROUNDS = 20
# Neighbours are looked for once a round.
_PASSES_IN_A_ROUND = 8
# In pixels: how near a neighbour is, an overlap that nobody would notice, and the longest push.
_NEAR = 10
_SLACK = 1.5
# Short pushes let nobody jump over a neighbour.
_LONGEST_PUSH = 2.5


class Disc(NamedTuple):
    at: complex
    radius: float
    pinned: bool = False


def spread(discs: Sequence[Disc], corner: complex) -> list[complex]:
    """Place discs between 0 and `corner`. One with room stays put, and a crowd keeps its arrangement."""
    spots = [_within(disc.at, corner) for disc in discs]
    for _ in range(_MOST_ROUNDS):
        neighbours = list(_neighbours(discs, spots))
        if all(room - abs(spots[other] - spots[one]) <= _SLACK for one, other, room in neighbours):
            break
        for _ in range(_PASSES_IN_A_ROUND):
            _push_apart(discs, spots, neighbours)
            spots = [_within(spot, corner) for spot in spots]
    return spots


def _neighbours(discs: Sequence[Disc], spots: list[complex]) -> Iterator[tuple[int, int, float]]:
    """Yield each pair that is near, with the room that it needs."""
    reach = 2 * max((disc.radius for disc in discs), default=0) + _NEAR
    order = sorted(range(len(spots)), key=lambda index: spots[index].real)
    for place, one in enumerate(order, 1):
        for other in order[place:]:
            if (gap := spots[other] - spots[one]).real > reach:
                break
            if abs(gap) < reach and not (discs[one].pinned and discs[other].pinned):
                yield one, other, discs[one].radius + discs[other].radius


def _push_apart(discs: Sequence[Disc], spots: list[complex], neighbours: list[tuple[int, int, float]]) -> None:
    for one, other, room in neighbours:
        gap = spots[other] - spots[one]
        if (overlap := room - abs(gap)) > _SLACK:
            # The slant parts those on one spot, and folds a row that has met the table's edge.
            away = gap + rect(1, other)
            push = away / (abs(away) or 1) * min(overlap * 0.7, _LONGEST_PUSH)
            spots[one] -= 0 if discs[one].pinned else push
            spots[other] += 0 if discs[other].pinned else push


def _within(spot: complex, corner: complex) -> complex:
    if 0 <= spot.real <= corner.real and 0 <= spot.imag <= corner.imag:
        return spot
    return complex(min(max(spot.real, 0), corner.real), min(max(spot.imag, 0), corner.imag))
