"""Statistics that compare rolls with what fair dice would give."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Final, NamedTuple

MOST_BANDS: Final = 10
# With fewer expected in some band, the chi-squared test misleads.
LEAST_EXPECTED: Final = 5


class Band(NamedTuple):
    lowest: int
    highest: int
    seen: int
    expected: float
    # The standard deviation of the count.
    spread: float


class Distribution(NamedTuple):
    sides: int
    rolls: int
    mean: float
    bands: list[Band]
    # How often fair dice are at least this uneven. None if there are too few rolls to tell.
    chance: float | None


class Streak(NamedTuple):
    length: int
    # Its first roll, as an index into those given.
    start: int
    # How often as many fair rolls hold a run of this kind that is at least this long.
    chance: float


def distribution(sides: int, faces: Sequence[int]) -> Distribution:
    count, width = Counter(faces), min(sides, MOST_BANDS)
    bands = []
    for below, top in pairwise(sides * n // width for n in range(width + 1)):
        share = (top - below) / sides
        seen = sum(times for face, times in count.items() if below < face <= top)
        bands.append(Band(below + 1, top, seen, len(faces) * share, math.sqrt(len(faces) * share * (1 - share))))
    chance = None
    if width > 1 and min(band.expected for band in bands) >= LEAST_EXPECTED:
        chance = chi_squared_tail(sum((band.seen - band.expected) ** 2 / band.expected for band in bands), width - 1)
    return Distribution(sides, len(faces), sum(faces) / len(faces), bands, chance)


def longest_streak(flips: Sequence[bool]) -> Streak | None:
    """Find the longest run of True, where each has an even chance."""
    best, at = (0, 0), 0
    for value, run in groupby(flips):
        length = len(list(run))
        best = (length, at) if value and length > best[0] else best
        at += length
    return Streak(*best, chance_of_run(best[0], len(flips))) if best[0] else None


def chance_of_run(length: int, flips: int) -> float:
    """Return the chance of at least `length` heads in a row, summed over where the first such run ends."""
    by_then = [0.0] * length + [0.5**length]
    for flip in range(length + 1, flips + 1):
        by_then.append(by_then[-1] + (1 - by_then[flip - length - 1]) * 0.5 ** (length + 1))
    return by_then[flips]


def chi_squared_tail(statistic: float, freedom: int) -> float:
    """Return the p-value, by the upper incomplete gamma function: a finite sum for whole degrees of freedom."""
    half = statistic / 2
    shape, tail = (0.5, math.erfc(math.sqrt(half))) if freedom % 2 else (1.0, math.exp(-half))
    while shape < freedom / 2:
        tail += half**shape * math.exp(-half) / math.gamma(shape + 1)
        shape += 1
    return min(tail, 1)
