"""Rooms of players at Capture the Flag, who know only what the feed tells them, as on any chat platform."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Final, NamedTuple

from rollkeeper.client import Client
from rollkeeper.messages import plain
from rollkeeper.runtime.batcher import Batcher
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.message_pb2 import Button
from rollkeeper_cli.local.errors import LocalError

COMMUNITY: Final = "bench"
PLAYERS: Final = 6
_NAMES: Final = ("Ana", "Bo", "Cy", "Dee", "Eli", "Fay")
_ANSWER_SECONDS: Final = 120
_ACK_SECONDS: Final = 0.25


class Timed(NamedTuple):
    # By the monotonic clock.
    ended_at: float
    seconds: float


@dataclass
class Tally:
    # From sending each order to its acceptance.
    orders: list[Timed] = field(default_factory=list)
    # From the acceptance of a round's last order to the feed's news of what came of it.
    rounds: list[Timed] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)
    games_ended: int = 0
    deliveries: int = 0


class Room:
    """Hosts one game after another. In turn, each player presses one of their prompt's buttons."""

    def __init__(self, client: Client, address: str, tally: Tally) -> None:
        self.address = address
        self.news = Batcher[pb.Delivery](PLAYERS)
        self._client = client
        self._tally = tally
        self._numbers = count()
        self._random = Random(address)
        self._names = {f"{address}/{name}": name for name in _NAMES}

    async def play(self, stopping: asyncio.Event) -> None:
        """Stops only between requests, so that every order in the log has been counted."""
        host = next(iter(self._names))
        while not stopping.is_set():
            self._tally.codes.append((await self._say(host, ".host ctf")).game)
            await asyncio.gather(*(self._say(account, ".join") for account in self._names))
            await self._say(host, ".start")
            await self._play_rounds(stopping)

    async def _play_rounds(self, stopping: asyncio.Event) -> None:
        phase, answered_at = 0, 0.0
        while True:
            for delivery in await self.news.take():
                buttons = delivery.message.buttons
                if phase and (delivery.game_over or buttons[0].phase > phase):
                    self._tally.rounds.append(Timed(now := time.monotonic(), now - answered_at))
                if delivery.game_over or stopping.is_set():
                    self._tally.games_ended += delivery.game_over
                    return
                button = self._choose(buttons[:])
                phase, sent_at = button.phase, time.monotonic()
                await self._send(
                    delivery.account, pb.Request(line=button.line, game=button.game, phase=phase, private=True)
                )
                answered_at = time.monotonic()
                self._tally.orders.append(Timed(answered_at, answered_at - sent_at))

    def _choose(self, buttons: Sequence[Button]) -> Button:
        """Any verb, and then any target. Nobody runs for the flag past more than one enemy."""
        by_verb: dict[str, list[Button]] = {}
        for button in buttons:
            by_verb.setdefault(button.line.partition(" ")[0], []).append(button)
        if len(by_verb["attack"]) > 1:
            del by_verb["capture"]
        return self._random.choice(self._random.choice(list(by_verb.values())))

    async def _say(self, account: str, line: str) -> pb.Reply:
        return await self._send(account, pb.Request(line=line, room=self.address))

    async def _send(self, account: str, request: pb.Request) -> pb.Reply:
        request.community, request.account, request.name = COMMUNITY, account, self._names[account]
        request.id = request.message_id = f"{self.address}-{next(self._numbers)}"
        reply = await self._client.send(request, timeout=_ANSWER_SECONDS)
        if reply.status != pb.STATUS_ACCEPTED:
            raise LocalError(f"`{request.line}` was refused, which spoils the count: {plain(reply.message.spans, 0)}")
        return reply


async def read_feed(client: Client, rooms: Sequence[Room], tally: Tally) -> None:
    """Takes and acknowledges every message, and passes on those that a room must act on."""
    by_address = {room.address: room for room in rooms}
    acknowledged_at = time.monotonic()
    async with aclosing(client.feed()) as feed:
        async for batch in feed:
            tally.deliveries += len(batch.deliveries)
            for delivery in batch.deliveries[:]:
                is_wanted = delivery.game_over or (delivery.account and delivery.message.buttons)
                if is_wanted and (room := by_address.get(delivery.room or delivery.home)):
                    room.news.put(delivery)
            if time.monotonic() > acknowledged_at + _ACK_SECONDS:
                await client.ack(batch.through)
                acknowledged_at = time.monotonic()
