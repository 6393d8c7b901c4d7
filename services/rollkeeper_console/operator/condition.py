"""Summarising the health of each service and adapter from heartbeats."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Final, Literal, NamedTuple

from rollkeeper.community.people import BOTS
from rollkeeper.durations import MINUTE, SECOND
from rollkeeper.runtime import metrics
from rollkeeper.store.operations.health import AdapterHealth
from rollkeeper.store.operations.heartbeats import SILENT, Heartbeat

SERVICES: Final = ("gateway", "lobby", "resolver", "timer", "projector", "console")
# Something is unsteady once it has come back this often in five minutes, and until it has stayed up for one.
_RETURNS: Final = 3
_LATELY: Final = 5 * MINUTE


class Condition(NamedTuple):
    tone: Literal["good", "warn", "bad"]
    word: str


class Service(NamedTuple):
    name: str
    # The latest beat of each process that is alive.
    alive: list[Heartbeat]
    heard_at: int | None
    is_unsteady: bool

    @property
    def condition(self) -> Condition:
        if not self.alive:
            return Condition("bad", "Stopped")
        if self.is_unsteady:
            return Condition("bad", "Restarting")
        if all(beat.lacking for beat in self.alive):
            return Condition("warn", "Not ready")
        return Condition("good", "Running")

    @property
    def lacking(self) -> list[str]:
        return sorted({beat.lacking for beat in self.alive if beat.lacking})

    @property
    def started_at(self) -> float:
        """The youngest process's start, in seconds."""
        return max(beat.readings[metrics.STARTED.name][""] for beat in self.alive)

    @property
    def memory(self) -> float:
        return sum(beat.readings[metrics.MEMORY.name][""] for beat in self.alive)

    @property
    def errors(self) -> float:
        return sum(beat.readings[metrics.PROBLEMS.name]["error"] for beat in self.alive)


def services_in(beats: Sequence[Heartbeat], now: int) -> list[Service]:
    """Summarise each service. `beats` are oldest first."""
    services = []
    for name in SERVICES:
        own = [beat for beat in beats if beat.service == name]
        alive = [beat for beat in {beat.process: beat for beat in own}.values() if now - beat.at < SILENT]
        services.append(Service(name, alive, own[-1].at if own else None, _is_unsteady(_restarts(own), now)))
    return services


def reconnecting(beats: Sequence[Heartbeat], now: int) -> set[str]:
    """Return the adapters that keep reopening their feeds, by the gateways' counts."""
    opened_at: defaultdict[str, list[int]] = defaultdict(list)
    counted: dict[tuple[str, int], dict[str, float]] = {}
    for beat in beats:
        counts = beat.readings.get(metrics.CONNECTIONS.name, {})
        before = counted.get(_life_of(beat), counts)
        for adapter, count in counts.items():
            opened_at[adapter] += [beat.at] * int(count - before.get(adapter, 0))
        counted[_life_of(beat)] = counts
    return {adapter for adapter, times in opened_at.items() if _is_unsteady(times, now)}


def _life_of(beat: Heartbeat) -> tuple[str, int]:
    """Identify one run of a process. In a container, a restarted process has the same name."""
    return beat.process, int(beat.readings[metrics.STARTED.name][""] * SECOND)


def _restarts(beats: Sequence[Heartbeat]) -> list[int]:
    """Return when each process was first heard after the one before it stopped. Overlapping replicas count once."""
    first = {_life_of(beat): beat.at for beat in reversed(beats)}
    last = {_life_of(beat): beat.at for beat in beats}
    starts, silent_from = [], 0
    for life in sorted(last, key=last.__getitem__):
        if first[life] > silent_from:
            starts.append(first[life])
            silent_from = last[life]
    return starts[1:]


def _is_unsteady(returns: Sequence[int], now: int) -> bool:
    return sum(now - at < _LATELY for at in returns) >= _RETURNS and now - max(returns) < MINUTE


def of_adapter(adapter: AdapterHealth, *, is_unsteady: bool = False) -> Condition:
    if adapter.silent_for is None and not adapter.running:
        return Condition("warn", "Never seen")
    # Without a lease, as the bots are, only a fresh watermark shows that it is there.
    if not adapter.running and (adapter.silent_for or 0) >= SILENT:
        return Condition("bad", "Stopped")
    if not adapter.connected:
        return Condition("bad", "Disconnected")
    if is_unsteady:
        return Condition("bad", "Restarting" if adapter.platform == BOTS else "Reconnecting")
    return Condition("good", "Running" if adapter.platform == BOTS else "Connected")
