"""The overview's charts, laid out for templates/operator/chart.html."""

from dataclasses import dataclass
from itertools import count, groupby
from typing import Final, NamedTuple

from rollkeeper.runtime import metrics
from rollkeeper_console.operator.history import POINTS, MetricHistory, Points

# In the table that stands for the picture.
ROWS: Final = 5


class Series(NamedTuple):
    name: str
    points: Points

    @property
    def peak(self) -> float | None:
        return _highest(self.points)


@dataclass(frozen=True)
class Chart:
    id: str
    title: str
    unit: str
    lines: list[Series]

    @property
    def top(self) -> int:
        """The top of the axis: a round number whose half is whole too."""
        peak = max(line.peak or 0 for line in self.lines)
        tops = (int(digits + "0" * zeros) for zeros in count() for digits in ("2", "4", "6", "10"))
        return next(top for top in tops if top >= peak)

    def path(self, line: Series) -> str:
        """Return a series as an SVG path in a square of 100. A gap breaks it, and `h0` makes a lone point a dot."""
        top, strokes = self.top, []
        for is_gap, run in groupby(enumerate(line.points), lambda point: point[1] is None):
            if not is_gap:
                corners = (f"{100 * n / (POINTS - 1):.1f},{100 - 100 * (value or 0) / top:.1f}" for n, value in run)
                strokes.append(f"M{' '.join(corners)}h0")
        return "".join(strokes)

    def rows(self) -> list[list[float | None]]:
        """Return each series' peak in each stretch of time, the latest first."""
        each = POINTS // ROWS
        return [[_highest(line.points[end - each : end]) for line in self.lines] for end in range(POINTS, 0, -each)]


def charts_of(history: MetricHistory) -> list[Chart]:
    rate, level = history.rate, history.level

    def latency(share: float) -> Points:
        return _times(1000, history.quantile(metrics.LATENCY, share))

    refused = [
        Series("Refused", rate(metrics.COMMANDS, "refused")),
        Series("To retry", rate(metrics.COMMANDS, "retry")),
    ]
    queued = [Series(name.title(), level(metrics.QUEUED, name)) for name in ("resolver", "lobby")]
    lag = [Series("Games", level(metrics.LAG, "resolver")), Series("Lobby", level(metrics.LAG, "lobby"))]
    overdue = [Series(f"On {who}", level(metrics.OVERDUE, who.split()[1])) for who in ("the referee", "an adapter")]
    return [
        Chart("commands", "Commands", "per second", [Series("Answered", rate(metrics.COMMANDS))]),
        Chart("latency", "Latency", "milliseconds", [Series("Median", latency(0.5)), Series("99%", latency(0.99))]),
        Chart("refusals", "Refusals", "per second", refused),
        Chart("in-flight", "In flight", "commands", [Series("Busiest gateway", level(metrics.IN_FLIGHT))]),
        Chart("queues", "Queue depth", "batches", queued),
        Chart("lag", "Projector lag", "events", lag),
        Chart("overdue", "Overdue deadlines", "games waiting", overdue),
        Chart("backlog", "Feed backlog", "messages", [Series("All adapters", level(metrics.BACKLOG))]),
        Chart("cpu", "Processor", "% of one core", [Series("All services", _times(100, rate(metrics.CPU)))]),
    ]


def shown(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _times(factor: int, points: Points) -> Points:
    return [None if value is None else factor * value for value in points]


def _highest(points: Points) -> float | None:
    return max((value for value in points if value is not None), default=None)
