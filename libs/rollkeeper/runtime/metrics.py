"""Every figure that a process reports, to Prometheus and in its heartbeat alike.

They are plain numbers, touched only from the event loop. A label is never a verb, a reason, a name or a game.
"""

from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from typing import Final, Literal

# By a figure's name, and then by its label's value, which is empty if it has no label.
Readings = dict[str, dict[str, float]]

# In seconds.
BOUNDS: Final = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0)
BUCKETS: Final = (*map(str, BOUNDS), "+Inf")

METRICS: Final[list["Metric"]] = []


class Metric:
    """A process reports only those that it has touched."""

    def __init__(
        self, kind: Literal["counter", "gauge", "histogram"], name: str, meaning: str, label: str = ""
    ) -> None:
        self.kind, self.name, self.meaning, self.label = kind, name, meaning, label
        self.values: dict[str, float] = {}
        self._look: Callable[[], float] | None = None
        METRICS.append(self)

    def start(self, *labels: str) -> None:
        """At zero, so that the first count shows as a rise."""
        for label in labels or ("",):
            self.values.setdefault(label, 0)

    def add(self, amount: int = 1, label: str = "") -> None:
        self.values[label] = self.values.get(label, 0) + amount

    def follow(self, look: Callable[[], float]) -> None:
        self._look = look

    def read(self) -> dict[str, float]:
        return {"": self._look()} if self._look else dict(self.values)


class Durations(Metric):
    def __init__(self, name: str, meaning: str) -> None:
        super().__init__("histogram", name, meaning)
        self._counts = [0] * len(BUCKETS)

    def start(self, *labels: str) -> None:
        super().start("sum")

    def observe(self, seconds: float) -> None:
        self._counts[bisect_left(BOUNDS, seconds)] += 1
        self.values["sum"] = self.values.get("sum", 0) + seconds

    def read(self) -> dict[str, float]:
        """Each bucket includes those below it."""
        return dict(zip(BUCKETS, accumulate(self._counts), strict=True)) | self.values if self.values else {}


def readings() -> Readings:
    return {figure.name: values for figure in METRICS if (values := figure.read())}


# Every process's.
READY: Final = Metric("gauge", "rollkeeper_ready", "1 while the process can do its job.")
CPU: Final = Metric("counter", "process_cpu_seconds_total", "Processor time used.")
MEMORY: Final = Metric("gauge", "process_resident_memory_bytes", "Memory in use.")
STARTED: Final = Metric("gauge", "process_start_time_seconds", "When the process started, since 1970.")
PROBLEMS: Final = Metric("counter", "rollkeeper_problems_total", "Warnings and errors logged.", "level")

# The gateway's.
COMMANDS: Final = Metric("counter", "rollkeeper_commands_total", "Commands answered.", "status")
LATENCY: Final = Durations("rollkeeper_command_seconds", "Time from a command's arrival to its answer.")
IN_FLIGHT: Final = Metric("gauge", "rollkeeper_commands_in_flight", "Commands that await their answer.")
CONNECTIONS: Final = Metric("counter", "rollkeeper_feed_connections_total", "Times a feed was opened.", "adapter")

# The lobby's and the resolver's.
DECIDED: Final = Metric("counter", "rollkeeper_decided_commands_total", "Commands decided, in batches.")
BATCHES: Final = Durations("rollkeeper_batch_seconds", "Time to decide and commit a batch.")
WRITTEN: Final = Metric("counter", "rollkeeper_written_events_total", "Events committed to the log.")

# The projector's, the timer's, and an adapter's.
PROJECTED: Final = Metric("counter", "rollkeeper_projected_events_total", "Events folded and narrated.")
ALARMS: Final = Metric("counter", "rollkeeper_alarms_total", "Reminders and expiries sent.")
POSTS: Final = Metric("counter", "rollkeeper_posts_total", "Attempts to post on the platform.", "outcome")
CONNECTED: Final = Metric("gauge", "rollkeeper_platform_connected", "1 while this replica is on its platform.")

# The whole installation's. Several processes measure them, so take the greatest, not the sum.
QUEUED: Final = Metric("gauge", "rollkeeper_queued_batches", "Batches that no consumer has taken.", "queue")
DEAD_LETTERS: Final = Metric("gauge", "rollkeeper_dead_letters", "Messages that the broker has set aside.")
LAG: Final = Metric("gauge", "rollkeeper_projector_lag_events", "Events that are not yet projected.", "log")
OVERDUE: Final = Metric("gauge", "rollkeeper_overdue_deadlines", "Deadlines over 5 s late.", "waiting_for")
GAMES: Final = Metric("gauge", "rollkeeper_live_games", "Games that have not ended.", "state")
BACKLOG: Final = Metric("gauge", "rollkeeper_feed_backlog_messages", "Messages not yet posted.", "adapter")
PARKED: Final = Metric("gauge", "rollkeeper_undeliverable_messages", "Messages given up on, in 7 days.", "adapter")
SILENCE: Final = Metric("gauge", "rollkeeper_watermark_age_seconds", "Time since a watermark.", "adapter")
