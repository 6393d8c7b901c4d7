"""Rooms of players at Capture the Flag, who know only what the feed tells them, as on any chat platform."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Final, NamedTuple

from rollkeeper.client import Client, Unreachable
from rollkeeper.messages import plain
from rollkeeper.runtime.batcher import Batcher
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.message_pb2 import Button
from rollkeeper_local.errors import LocalError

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
class Measurements:
    # From sending each order to its acceptance.
    orders: list[Timed] = field(default_factory=list)
    # From the sending of a round's last order to the feed's news of what came of it.
    rounds: list[Timed] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)
    games_ended: int = 0
    deliveries: int = 0


class BenchRoom:
    """A room that hosts one game after another, in which each player presses one of their prompt's buttons."""

    def __init__(self, client: Client, address: str, tally: Measurements) -> None:
        self.address = address
        self.news = Batcher[pb.Delivery](1)
        self._client = client
        self._tally = tally
        self._numbers = count()
        self._random = Random(address)
        self._names = {f"{address}/{name}": name for name in _NAMES}
        self._accounts = list(self._names)

    async def play(self, stopping: asyncio.Event) -> None:
        """Play until told to stop, and only between requests, so that every order in the log has been counted."""
        while not stopping.is_set():
            await self.open()
            await self._play_rounds(stopping.is_set)

    async def play_one(self) -> str:
        code = await self.open()
        await self._play_rounds(lambda: False)
        return code

    async def open(self, options: str = "") -> str:
        """Host, fill and start a game, and return its code."""
        code = (await self._say(self._accounts[0], f".host ctf {options}")).game
        self._tally.codes.append(code)
        await asyncio.gather(*(self._say(account, ".join") for account in self._accounts))
        await self._say(self._accounts[0], ".start")
        return code

    async def answer_prompts(self, orders: int) -> None:
        for _ in range(orders):
            (prompt,) = await self.news.take()
            await self._press(prompt)

    async def defend(self, code: str, player: int) -> None:
        await self._send(self._accounts[player], pb.Request(line="defend", game=code, private=True))

    async def until_over(self) -> None:
        while not (await self.news.take())[0].game_over:
            continue

    async def _play_rounds(self, is_stopping: Callable[[], bool]) -> None:
        phase, sent_at = 0, 0.0
        while True:
            (delivery,) = await self.news.take()
            if phase and (delivery.game_over or delivery.message.buttons[0].phase > phase):
                self._tally.rounds.append(Timed(now := time.monotonic(), now - sent_at))
            if delivery.game_over or is_stopping():
                self._tally.games_ended += delivery.game_over
                return
            sent_at, phase = time.monotonic(), await self._press(delivery)

    async def _press(self, prompt: pb.Delivery) -> int:
        """Answer a prompt, and return its phase."""
        button, sent_at = self._choose(prompt.message.buttons[:]), time.monotonic()
        await self._send(
            prompt.account, pb.Request(line=button.line, game=button.game, phase=button.phase, private=True)
        )
        self._tally.orders.append(Timed(now := time.monotonic(), now - sent_at))
        return button.phase

    def _choose(self, buttons: Sequence[Button]) -> Button:
        """Choose a verb at random, and then a target. Nobody runs for the flag past more than one enemy."""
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


class BenchAdapter:
    """One adapter, and its rooms."""

    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.tally = Measurements()
        self._name = name
        self._rooms: dict[str, BenchRoom] = {}

    def room(self) -> BenchRoom:
        room = BenchRoom(self.client, f"{self._name}-{len(self._rooms)}", self.tally)
        self._rooms[room.address] = room
        return room

    async def read_feed(self) -> None:
        """Read and acknowledge every message, and pass on those that a room must act on."""
        acknowledged_at = time.monotonic()
        async with aclosing(self.client.feed()) as feed:
            async for batch in feed:
                self.tally.deliveries += len(batch.deliveries)
                for delivery in batch.deliveries[:]:
                    is_wanted = delivery.game_over or (delivery.account and delivery.message.buttons)
                    if is_wanted and (room := self._rooms.get(delivery.room or delivery.home)):
                        room.news.put(delivery)
                if time.monotonic() > acknowledged_at + _ACK_SECONDS:
                    # The next covers for one that a restart has cut off.
                    with suppress(Unreachable):
                        await self.client.ack(batch.through)
                    acknowledged_at = time.monotonic()
