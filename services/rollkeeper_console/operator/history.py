"""From heartbeats to the points of a chart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final, TypeAlias

from rollkeeper.durations import SECOND
from rollkeeper.runtime import metrics
from rollkeeper.runtime.metrics import Metric
from rollkeeper.store.operations.heartbeats import EVERY, SILENT, Heartbeat

POINTS: Final = 60

# Oldest first. None where nothing was measured, which is not the same as zero.
Points: TypeAlias = list[float | None]


class History:
    def __init__(self, beats: Sequence[Heartbeat], now: int, span: int) -> None:
        """`beats` are oldest first, and should reach a little further back than `span`."""
        self._step = span // POINTS
        # The latest beat that every process has had a second to write.
        self._end = (now - SECOND) // EVERY * EVERY
        self._placed: list[tuple[int, Heartbeat | None, Heartbeat]] = []
        previous: dict[tuple[str, str], Heartbeat] = {}
        for beat in beats:
            before = previous.get((beat.service, beat.process))
            point = POINTS - 1 - (self._end - (beat.at + EVERY // 10) // EVERY * EVERY) // self._step
            if 0 <= point < POINTS:
                self._placed.append((point, before if before and _follows(before, beat) else None, beat))
            previous[beat.service, beat.process] = beat

    def rate(self, figure: Metric, *labels: str) -> Points:
        """A counter's rise each second, over all processes, and these labels or else all."""
        return [
            None if rises is None else sum(rises[label] for label in labels or rises) * SECOND / self._step
            for rises in self._rises(figure)
        ]

    def quantile(self, figure: Metric, share: float) -> Points:
        return [_quantile(rises, share) if rises and rises["+Inf"] else None for rises in self._rises(figure)]

    def level(self, figure: Metric, *labels: str) -> Points:
        """The highest that any process saw a gauge, summed over these labels or else all."""
        points: Points = [None] * POINTS
        for point, _, beat in self._placed:
            if (values := beat.readings.get(figure.name)) is not None:
                points[point] = max(points[point] or 0, sum(values.get(label, 0) for label in labels or values))
        return points

    def _rises(self, figure: Metric) -> Iterator[Counter[str] | None]:
        rises: dict[int, Counter[str]] = {}
        for point, before, beat in self._placed:
            if before and figure.name in beat.readings:
                rise = rises.setdefault(point, Counter())
                rise.update(beat.readings[figure.name])
                rise.subtract(before.readings.get(figure.name, {}))
        return map(rises.get, range(POINTS))


def _follows(before: Heartbeat, beat: Heartbeat) -> bool:
    """In a container, a restarted process has the same name."""
    started = metrics.STARTED.name
    return beat.at - before.at < SILENT and beat.readings.get(started) == before.readings.get(started)


def _quantile(buckets: Counter[str], share: float) -> float:
    """As Prometheus estimates it: evenly spread within a bucket, and never above the last bound."""
    rank, low, below = share * buckets["+Inf"], 0.0, 0
    for bound in metrics.BOUNDS:
        if (through := buckets[str(bound)]) >= rank:
            return low + (bound - low) * (rank - below) / (through - below)
        low, below = bound, through
    return low
