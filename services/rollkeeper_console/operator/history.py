"""Turning heartbeats into the points of a chart."""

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


class MetricHistory:
    def __init__(self, beats: Sequence[Heartbeat], now: int, span: int) -> None:
        """Place each beat on a point. `beats` are oldest first, and should reach a little further back than `span`."""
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

    def rate(self, metric: Metric, *labels: str) -> Points:
        """Return a counter's rise each second, summed over processes and over these labels, or else all."""
        return [
            None if rises is None else sum(rises[label] for label in labels or rises) * SECOND / self._step
            for rises in self._rises(metric)
        ]

    def quantile(self, metric: Metric, share: float) -> Points:
        return [_quantile(rises, share) if rises and rises["+Inf"] else None for rises in self._rises(metric)]

    def level(self, metric: Metric, *labels: str) -> Points:
        """Return the highest that any process saw a gauge, summed over these labels, or else all."""
        points: Points = [None] * POINTS
        for point, _, beat in self._placed:
            if (values := beat.readings.get(metric.name)) is not None:
                points[point] = max(points[point] or 0, sum(values.get(label, 0) for label in labels or values))
        return points

    def _rises(self, metric: Metric) -> Iterator[Counter[str] | None]:
        rises: dict[int, Counter[str]] = {}
        for point, before, beat in self._placed:
            if before and metric.name in beat.readings:
                rise = rises.setdefault(point, Counter())
                rise.update(beat.readings[metric.name])
                rise.subtract(before.readings.get(metric.name, {}))
        return map(rises.get, range(POINTS))


def _follows(before: Heartbeat, beat: Heartbeat) -> bool:
    """Return whether two beats are consecutive ones from the same run of a process."""
    started = metrics.STARTED.name
    return beat.at - before.at < SILENT and beat.readings.get(started) == before.readings.get(started)


def _quantile(buckets: Counter[str], share: float) -> float:
    """Estimate a quantile as Prometheus does: evenly spread within a bucket, and never above the last bound."""
    rank, low, below = share * buckets["+Inf"], 0.0, 0
    for bound in metrics.BOUNDS:
        if (through := buckets[str(bound)]) >= rank:
            return low + (bound - low) * (rank - below) / (through - below)
        low, below = bound, through
    return low
