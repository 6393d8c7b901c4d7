"""Commands that come twice, come late or break the rules' code, and a rebuild among them."""

import asyncio
from collections.abc import Callable, Coroutine
from random import Random
from typing import Any, Final

from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_drill.checks.stored import finished_models
from rollkeeper_drill.cluster.brittle import BRITTLE
from rollkeeper_drill.cluster.cluster import POSTGRES
from rollkeeper_drill.faults.scene import FaultContext
from rollkeeper_drill.play.adapter import DrillAdapter
from rollkeeper_drill.play.bots import play_out
from rollkeeper_drill.play.room import HOST
from rollkeeper_drill.record import SentCommand
from rollkeeper_drill.waiting import until

_DUPLICATED: Final = 100
_DELAYED: Final = 20
_LONGEST_DELAY_SECONDS: Final = 2

# Sees a command as it sets out, and gives what else is to be sent because of it, if anything.
_Meddle = Callable[[DrillAdapter, SentCommand], Coroutine[Any, Any, None] | None]


async def duplicate(scene: FaultContext, random: Random) -> None:
    """Send commands three times: one copy races the original, and another follows later."""

    async def repeat(adapter: DrillAdapter, sent: SentCommand) -> None:
        await adapter.deliver(sent)
        await _deliver_late(adapter, sent, random)

    await _meddle(scene, random, _DUPLICATED, repeat)


async def delay(scene: FaultContext, random: Random) -> None:
    """Send orders again late, often after their phase. Half carry only a timestamp, and no phase."""

    def hold_up(adapter: DrillAdapter, sent: SentCommand) -> Coroutine[Any, Any, None] | None:
        if not sent.request.phase:
            return None
        request = Request()
        request.CopyFrom(sent.request)
        request.phase = random.choice([0, request.phase])
        return _deliver_late(adapter, adapter.stamp(request, sent.effect), random)

    await _meddle(scene, random, _DELAYED, hold_up)


async def _deliver_late(adapter: DrillAdapter, sent: SentCommand, random: Random) -> None:
    await asyncio.sleep(random.uniform(0, _LONGEST_DELAY_SECONDS))
    await adapter.deliver(sent)


async def _meddle(scene: FaultContext, random: Random, times: int, meddle: _Meddle) -> None:
    tasks: list[asyncio.Task[None]] = []

    def on_sending(adapter: DrillAdapter, sent: SentCommand) -> None:
        if len(tasks) < times and (sending := meddle(adapter, sent)):
            tasks.append(scene.crowd.meanwhile(sending))

    async with scene.cluster.one_of(["commands"], random):
        for adapter in scene.crowd.adapters:
            adapter.on_sending = on_sending
        await until(lambda: len(tasks) >= times)
    await asyncio.wait(tasks)


async def make_rules_raise(scene: FaultContext, random: Random) -> None:
    """Make a game's rules raise: once, after which it must go on, or else until it is quarantined."""
    room = scene.crowd.new_room(random.choice(scene.crowd.adapters[:-1]))
    code = await room.start(f"{BRITTLE.id} round_time=24h", 4)
    await room.say("P1", "attack P2", "order", code, 1)
    for_good = random.random() < 0.5
    while (await room.say(HOST, "close", "close", code, 1)).code == "failed" and for_good:
        pass
    scene.crowd.meanwhile(play_out(room, code, random))


async def rebuild(scene: FaultContext, random: Random) -> None:
    # A rebuild that loses its database fails, as it should.
    async with scene.cluster.one_of([POSTGRES], random):
        scene.replaced_models = (
            await scene.cluster.stack.database.run_with_retry(finished_models) | scene.replaced_models
        )
        await scene.cluster.rebuild()
