"""Which faults there are, how common each is, and injecting them one after another."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from random import Random
from typing import Final, NamedTuple

from rollkeeper_drill.faults import commands, deadlines, network, processes, rollback
from rollkeeper_drill.faults.scene import FaultContext
from rollkeeper_drill.waiting import until

AT_ONCE: Final = 3


class FaultKind(NamedTuple):
    inject: Callable[[FaultContext, Random], Awaitable[None]]
    # In 200. Those that stop all play for long are rare.
    share: int
    # Otherwise it may overlap others. What is timed must not.
    alone: bool = False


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
    "connection_cut": FaultKind(network.cut, 27),
    "connection_stalled": FaultKind(network.stall, 12),
    "cut_after_commit": FaultKind(partial(network.after_commit, cutting=True), 22),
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


def choose_faults(count: int, random: Random) -> list[str]:
    """Choose every kind once, if there is room, and then each by its share."""
    faults: list[str] = []
    while len(faults) < count:
        repeats = [name for name, kind in KINDS.items() for _ in range(kind.share - 1)]
        faults += random.sample(list(KINDS), len(KINDS)) + random.sample(repeats, len(repeats))
    return random.sample(faults[:count], count)


class Injector:
    def __init__(self, scene: FaultContext, commands_each: int, announce: Callable[[str], None]) -> None:
        self.done: Counter[str] = Counter()
        self.under_way: list[str] = []
        self._scene = scene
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
        alone = any(KINDS[each].alone for each in (name, *self.under_way))
        has_room = len(self.under_way) < (1 if alone else AT_ONCE)
        return has_room and self._scene.crowd.record.acknowledged >= number * self._commands_each

    async def _inject(self, name: str, random: Random) -> None:
        if KINDS[name].alone:
            await self._scene.crowd.probes.all_answer()
        await KINDS[name].inject(self._scene, random)
        self.under_way.remove(name)
        self.done[name] += 1
