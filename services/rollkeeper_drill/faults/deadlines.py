"""Outages during which a deadline passes."""

import asyncio
from dataclasses import dataclass
from random import Random
from typing import Final

from rollkeeper.durations import SECOND
from rollkeeper.v1.gateway_pb2 import GameView
from rollkeeper_drill.faults.scene import FaultContext
from rollkeeper_drill.play.adapter import DrillAdapter
from rollkeeper_drill.play.bots import play_out
from rollkeeper_drill.play.crowd import Crowd
from rollkeeper_drill.play.room import HOST, DrillRoom
from rollkeeper_drill.waiting import until

# Time enough for a timer that does not wait to show it.
_PAST_THE_DEADLINE: Final = 2 * SECOND


@dataclass(frozen=True)
class NearDeadline:
    crowd: Crowd
    room: DrillRoom
    view: GameView

    async def pass_by(self, random: Random) -> None:
        """Let the deadline pass, with two of the four players having ordered in time."""
        self.crowd.meanwhile(self._play(random))
        await until(lambda: self.crowd.record.now() > self.view.due_at_us + _PAST_THE_DEADLINE)

    async def _play(self, random: Random) -> None:
        room, code = self.room, self.view.code
        await asyncio.gather(*(room.say(name, "attack P3", "order", code, 1) for name in ("P1", "P2")))
        while (await room.adapter.view(code)).due_at_us == self.view.due_at_us:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        await play_out(room, code, random)


async def near_deadline(crowd: Crowd, adapter: DrillAdapter) -> NearDeadline:
    """Start a game and catch it in its first round, with longer rounds if the machine is slow."""
    room, seconds = crowd.new_room(adapter), 2
    while True:
        view = await adapter.view(await room.start(f"hunger-games round_time={seconds}s", 4))
        if view.phase == 1 and view.due_at_us > crowd.record.now() + SECOND // 2:
            return NearDeadline(crowd, room, view)
        await room.say(HOST, "abort", "abort", view.code)
        seconds *= 2


async def adapter_away(scene: FaultContext, random: Random) -> None:
    reporting = {adapter.name: adapter for adapter in scene.crowd.adapters if adapter.reports_watermarks}
    async with scene.cluster.one_of(list(reporting), random) as name:
        deadline = await near_deadline(scene.crowd, reporting[name])
        with reporting[name].away():
            await deadline.pass_by(random)
