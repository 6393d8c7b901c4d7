"""Commands that come twice, come late or break the rules' code, and a rebuild among them."""

import asyncio
from collections.abc import Callable, Coroutine
from random import Random
from typing import Any, Final

from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_drill.checks.models import finished_models
from rollkeeper_drill.cluster.brittle import BRITTLE
from rollkeeper_drill.cluster.cluster import POSTGRES
from rollkeeper_drill.faults.scene import Scene
from rollkeeper_drill.play.adapter import Adapter
from rollkeeper_drill.play.bots import play_out
from rollkeeper_drill.play.room import HOST
from rollkeeper_drill.record import Sent
from rollkeeper_drill.waiting import until

_DUPLICATED: Final = 100
_DELAYED: Final = 20
_LONGEST_DELAY_SECONDS: Final = 2

# Sees a command as it sets out, and gives what else is to be sent because of it, if anything.
_Meddle = Callable[[Adapter, Sent], Coroutine[Any, Any, None] | None]


async def duplicate(scene: Scene, random: Random) -> None:
    """One copy races the original, and another follows later."""

    async def repeat(adapter: Adapter, sent: Sent) -> None:
        await adapter.deliver(sent)
        await _deliver_late(adapter, sent, random)

    await _meddle(scene, random, _DUPLICATED, repeat)


async def delay(scene: Scene, random: Random) -> None:
    """An order is given again and held up, often until its phase is over. Half have only their time to go by."""

    def hold_up(adapter: Adapter, sent: Sent) -> Coroutine[Any, Any, None] | None:
        if not sent.request.phase:
            return None
        request = Request()
        request.CopyFrom(sent.request)
        request.phase = random.choice([0, request.phase])
        return _deliver_late(adapter, adapter.stamp(request, sent.effect), random)

    await _meddle(scene, random, _DELAYED, hold_up)


async def _deliver_late(adapter: Adapter, sent: Sent, random: Random) -> None:
    await asyncio.sleep(random.uniform(0, _LONGEST_DELAY_SECONDS))
    await adapter.deliver(sent)


async def _meddle(scene: Scene, random: Random, times: int, meddle: _Meddle) -> None:
    tasks: list[asyncio.Task[None]] = []

    def on_sending(adapter: Adapter, sent: Sent) -> None:
        if len(tasks) < times and (sending := meddle(adapter, sent)):
            tasks.append(scene.crowd.meanwhile(sending))

    async with scene.cluster.one_of(["commands"], random):
        for adapter in scene.crowd.adapters:
            adapter.on_sending = on_sending
        await until(lambda: len(tasks) >= times)
    await asyncio.wait(tasks)


async def make_rules_raise(scene: Scene, random: Random) -> None:
    """Once, after which the game must go on, or else until it is quarantined."""
    room = scene.crowd.new_room(random.choice(scene.crowd.adapters[:-1]))
    code = await room.start(f"{BRITTLE.id} round_time=24h", 4)
    await room.say("P1", "attack P2", "order", code, 1)
    for_good = random.random() < 0.5
    while (await room.say(HOST, "close", "close", code, 1)).code == "failed" and for_good:
        pass
    scene.crowd.meanwhile(play_out(room, code, random))


async def rebuild(scene: Scene, random: Random) -> None:
    # A rebuild that loses its database fails, as it should.
    async with scene.cluster.one_of([POSTGRES], random):
        scene.replaced_models = (
            await scene.cluster.stack.database.run_with_retry(finished_models) | scene.replaced_models
        )
        await scene.cluster.rebuild()
