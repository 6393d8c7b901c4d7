"""The adapter that plays for bots: it reads their prompts, looks at their own view, and sends ordinary orders."""

import asyncio
import contextlib
from collections.abc import Iterable, Sequence
from functools import partial
from random import Random

from rollkeeper.client import Client, NotFound, Unauthorized, Unreachable
from rollkeeper.engine.events import pack
from rollkeeper.engine.registry import games
from rollkeeper.runtime.drain import uninterrupted
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import backoff, race, report_ready
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Delivery, GameView, Request
from rollkeeper.v1.message_pb2 import PRIORITY_PROMPT
from rollkeeper_adapters.connection import client_for, persistently


async def serve(settings: Settings) -> None:
    try:
        for delay in backoff():
            with contextlib.suppress(Unreachable):
                async with client_for(settings) as client:
                    bots = Bots(client)
                    await race(bots.play(), bots.report_watermarks(), report_ready())
            await asyncio.sleep(delay)
    except Unauthorized as error:
        raise SetupError(str(error)) from None


class Bots:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._random = Random()
        self._busy_since: int | None = None

    async def play(self) -> None:
        async with contextlib.aclosing(self._client.feed()) as feed:
            async for batch in feed:
                self._busy_since = self._client.now()
                async with uninterrupted():
                    await self.answer_prompts(batch.deliveries)
                    self._busy_since = None
                    await self._client.ack(batch.through)

    async def answer_prompts(self, deliveries: Iterable[Delivery]) -> None:
        prompts: dict[str, list[Delivery]] = {}
        for delivery in deliveries:
            if delivery.account and delivery.message.priority == PRIORITY_PROMPT:
                prompts.setdefault(delivery.game, []).append(delivery)
        await asyncio.gather(*map(self._answer_in_turn, prompts.values()))

    async def report_watermarks(self) -> None:
        while True:
            pause = await persistently(lambda: self._client.report_watermark(self._busy_since or self._client.now()))
            await asyncio.sleep(pause)

    async def _answer_in_turn(self, prompts: Sequence[Delivery]) -> None:
        """One at a time within a game, so that a bot can see what its allies have ordered."""
        for prompt in prompts:
            try:
                await self._answer(prompt, await persistently(partial(self._client.game, prompt.game, prompt.account)))
            except NotFound:
                continue
            except Exception:
                log.exception("a bot failed", game=prompt.game)

    async def _answer(self, prompt: Delivery, view: GameView) -> None:
        if not view.seat or not view.seats[view.seat - 1].awaited:
            return
        for number, order in enumerate(games()[view.game].bot(view, self._random)):
            request = Request(
                # The same after a crash, so that a prompt is answered once.
                id=f"{prompt.position}-{view.phase}-{number}",
                community=prompt.community,
                account=prompt.account,
                private=True,
                game=view.code,
                phase=view.phase,
                order=pack(order),
            )
            if (await self._client.send(request, timeout=None)).status != STATUS_ACCEPTED:
                return
