"""Which faults there are, how common each is, and injecting them one after another."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Final, NamedTuple

from rollkeeper_drill.checks.findings import Check
from rollkeeper_drill.faults import brokers, commands, deadlines, failovers, network, processes, reach, rollback
from rollkeeper_drill.faults.scene import FaultContext
from rollkeeper_drill.waiting import until

AT_ONCE: Final = 3
RESUME_SECONDS: Final = 15


class FaultKind(NamedTuple):
    inject: Callable[[FaultContext, Random], Awaitable[None]]
    # In 200. Those that stop all play for long are rare.
    share: int
    # Otherwise it may overlap others. What is timed must not.
    alone: bool = False
    # Whether play must resume within RESUME_SECONDS of a new primary.
    failover: bool = False


KINDS: Final = {
    "gateway_killed": FaultKind(partial(processes.kill_service, "gateway"), 10),
    "lobby_killed": FaultKind(partial(processes.kill_service, "lobby"), 10),
    "resolver_killed": FaultKind(processes.kill_resolver, 10, alone=True),
    "timer_killed": FaultKind(partial(processes.kill_service, "timer"), 8),
    "projector_killed": FaultKind(partial(processes.kill_service, "projector"), 10),
    "postgres_killed": FaultKind(processes.kill_postgres, 5),
    "rabbitmq_killed": FaultKind(partial(processes.kill_rabbitmq, keeping_data=True), 2),
    "rabbitmq_wiped": FaultKind(partial(processes.kill_rabbitmq, keeping_data=False), 2),
    "resolver_frozen": FaultKind(processes.freeze_resolver, 3, alone=True),
    "resolver_cut_off": FaultKind(partial(network.cut_off, "resolver"), 8),
    "lobby_cut_off": FaultKind(partial(network.cut_off, "lobby"), 8),
    "writer_lost_database": FaultKind(reach.writer_loses_database, 3, alone=True),
    "other_lost_database": FaultKind(reach.other_loses_database, 3, alone=True),
    "sender_lost_broker": FaultKind(reach.sender_loses_broker, 2, alone=True),
    "connection_cut": FaultKind(network.cut, 21),
    "connection_stalled": FaultKind(network.stall, 12),
    "cut_after_commit": FaultKind(partial(network.after_commit, cutting=True), 20),
    "stalled_after_commit": FaultKind(partial(network.after_commit, cutting=False), 5),
    "commands_duplicated": FaultKind(commands.duplicate, 16),
    "commands_delayed": FaultKind(commands.delay, 14),
    "adapter_away": FaultKind(deadlines.adapter_away, 6),
    "system_down": FaultKind(processes.kill_everything, 2, alone=True),
    "rolled_back": FaultKind(rollback.roll_back, 3, alone=True),
    "clock_skewed": FaultKind(processes.skew_clock, 8),
    "rules_raised": FaultKind(commands.make_rules_raise, 7),
    "rebuild": FaultKind(commands.rebuild, 2),
}
_FOR_ONE_NODE: Final = ("system_down", "rolled_back", "rabbitmq_killed", "rabbitmq_wiped")
# These make room for the cluster's own.
_RARER: Final = {
    "resolver_killed": 7,
    "resolver_cut_off": 5,
    "lobby_cut_off": 5,
    "connection_cut": 14,
    "connection_stalled": 8,
    "clock_skewed": 5,
}
CLUSTER_KINDS: Final = {
    name: kind._replace(share=_RARER.get(name, kind.share)) for name, kind in KINDS.items() if name not in _FOR_ONE_NODE
} | {
    "postgres_killed": FaultKind(failovers.kill_postmaster, 3, alone=True, failover=True),
    "primary_killed": FaultKind(failovers.kill_primary, 3, alone=True, failover=True),
    "primary_frozen": FaultKind(failovers.freeze_primary, 3, alone=True, failover=True),
    "primary_cut_off": FaultKind(failovers.cut_off_primary, 3, alone=True, failover=True),
    "primary_deposed": FaultKind(failovers.depose_primary, 3, alone=True, failover=True),
    "primary_isolated": FaultKind(failovers.isolate_primary, 3, alone=True, failover=True),
    "standbys_away": FaultKind(failovers.take_standbys_away, 2, alone=True),
    "broker_killed": FaultKind(brokers.kill_node, 2, alone=True),
    "broker_power_cut": FaultKind(brokers.cut_power, 3, alone=True),
    "broker_frozen": FaultKind(brokers.freeze_node, 3, alone=True),
    "broker_cut_off": FaultKind(brokers.cut_off_node, 3, alone=True),
    "broker_behind": FaultKind(brokers.stall_members, 3, alone=True),
    "power_cut": FaultKind(failovers.cut_all_power, 3, alone=True),
}


def choose_faults(count: int, random: Random, kinds: Mapping[str, FaultKind] = KINDS) -> list[str]:
    """Choose every kind once, if there is room, and then each by its share."""
    faults: list[str] = []
    while len(faults) < count:
        repeats = [name for name, kind in kinds.items() for _ in range(kind.share - 1)]
        faults += random.sample(list(kinds), len(kinds)) + random.sample(repeats, len(repeats))
    return random.sample(faults[:count], count)


class Injector:
    def __init__(self, scene: FaultContext, commands_each: int, announce: Callable[[str], None]) -> None:
        self.done: Counter[str] = Counter()
        self.under_way: list[str] = []
        self._scene = scene
        self._kinds = CLUSTER_KINDS if scene.cluster.servers else KINDS
        self._commands_each = commands_each
        self._announce = announce

    async def inject(self, faults: Sequence[str], random: Random) -> None:
        """Inject the faults, paced by acknowledged commands, so that a slow machine is tested as much as a fast one."""
        record = self._scene.crowd.record
        async with asyncio.TaskGroup() as group:
            for number, name in enumerate(faults, 1):
                await until(partial(self._is_time_for, number, name))
                self._announce(f"Fault {number} of {len(faults)}, after {record.acknowledged:,} commands: {name}")
                self.under_way.append(name)
                group.create_task(self._inject(name, Random(random.random())))

    def _is_time_for(self, number: int, name: str) -> bool:
        alone = any(self._kinds[each].alone for each in (name, *self.under_way))
        has_room = len(self.under_way) < (1 if alone else AT_ONCE)
        return has_room and self._scene.crowd.record.acknowledged >= number * self._commands_each

    async def _inject(self, name: str, random: Random) -> None:
        kind = self._kinds[name]
        if kind.alone:
            await self._scene.crowd.probes.all_answer()
        await kind.inject(self._scene, random)
        if kind.failover:
            seconds = self._scene.resumed_after[name][-1]
            self._announce(said := f"After {name}, play resumed {seconds:.1f} s after there was a new primary.")
            self._scene.findings.expect(
                Check.RECOVERY, seconds <= RESUME_SECONDS, said, f" The limit is {RESUME_SECONDS} s."
            )
        self.under_way.remove(name)
        self.done[name] += 1
