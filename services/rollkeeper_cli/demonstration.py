"""A whole game, played through the public client and told as its room hears it."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress
from itertools import count
from typing import Final

import click

from rollkeeper.audit.bundle import VerificationError, read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.client import Client, ClientError, NotFound
from rollkeeper.dice.proof import fault_in
from rollkeeper.engine.game import AnyGame, DemoLine
from rollkeeper.messages import plain, tidy
from rollkeeper.runtime.service import race
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_adapters.bots import Bots
from rollkeeper_adapters.terminal.screen import show_board

_BOTS: Final = 7
_HOST: Final = "Demo"
_LONGEST_SILENCE_SECONDS: Final = 30


class Demonstration:
    def __init__(self, client: Client, community: str) -> None:
        self._client = client
        self._community = community
        self._room = f"demo-{secrets.token_hex(4)}"
        # Every hash that the room has been shown.
        self._posted: list[str] = []

    async def play(self, game: AnyGame) -> str:
        """Gives the game's code."""
        bots = min(game.players, key=lambda size: abs(size - _BOTS))
        script = game.demo or [[DemoLine(_HOST, line)] for line in (f"host {game.id}", f"addbot {bots}", "start")]
        async with aclosing(self._client.feed(self._room, skip_history=True)) as feed:
            await anext(feed)
            watching = asyncio.create_task(self._watch(feed))
            await race(watching, self._recite(script))
        if game.board:
            with suppress(NotFound):
                click.echo()
                show_board((await self._client.board(watching.result(), "text")).decode())
        return watching.result()

    async def check(self, code: str) -> None:
        """Checks a roll here, against the commitment as the room saw it, without taking the server's word."""
        if (proof := await self._best_proof(code)) is None:
            await self._check_the_record(code)
            return
        citation = f"{code}-{proof.roll.number}"
        click.echo()
        await self._say(DemoLine(_HOST, f"proof {citation}"))
        if fault := fault_in(proof) or (
            "" if proof.commitment.hex() in self._posted else "its commitment was never posted"
        ):
            raise ClientError(f"Roll {citation} does not verify: {fault}.")
        click.echo(f"\nRoll {citation} verified: {proof.roll.face} follows from the commitment posted before play.")

    async def _best_proof(self, code: str) -> pb.Proof | None:
        """A player's roll shows more than the table's."""
        proof = None
        with suppress(NotFound):
            for number in count(1):
                if (proof := await self._client.proof(code, number)).roll.seat:
                    break
        return proof

    async def _check_the_record(self, code: str) -> None:
        try:
            verify(read_bundle(await self._client.export(code)))
        except VerificationError as fault:
            raise ClientError(f"The record does not verify: {fault}") from None
        click.echo("\nThis game needed no dice. Its record is verified: every ruling follows from the rules.")

    async def _recite(self, script: Sequence[Sequence[DemoLine]]) -> None:
        """Never returns, since it is the game's end that ends the demo."""
        for lines in script:
            await asyncio.gather(*map(self._say, lines))
        await asyncio.Future()

    async def _watch(self, feed: AsyncIterator[pb.ReadFeedResponse]) -> str:
        players, code, end, through = Bots(self._client), "", None, 0
        while end is None or through < end:
            try:
                async with asyncio.timeout(_LONGEST_SILENCE_SECONDS):
                    batch = await anext(feed)
            except TimeoutError:
                raise ClientError("The game has stalled. Check that every service is running.") from None
            through = batch.through
            for delivery in (each for each in batch.deliveries if each.room == self._room):
                code = delivery.game or code
                click.echo(plain(delivery.message.spans, self._client.now()))
                self._posted += [span.code for span in delivery.message.spans if span.code]
            await players.answer_prompts(each for each in batch.deliveries if each.game == code)
            if code and end is None and (await self._client.game(code)).stage in (pb.STAGE_FINISHED, pb.STAGE_ABORTED):
                end = await self._client.feed_end()
        return code

    async def _say(self, said: DemoLine) -> None:
        click.echo(f"> {said.speaker}: {tidy(said.line)}")
        request = pb.Request(
            community=self._community,
            account=f"{self._room} {said.speaker}",
            name=said.speaker,
            staff=said.staff,
            room=self._room,
            private=True,
            message_id=secrets.token_hex(8),
            line=said.line,
        )
        reply = await self._client.send(request)
        if reply.status != pb.STATUS_ACCEPTED:
            raise ClientError(f"`{tidy(said.line)}` was refused: {plain(reply.message.spans, 0)}")
        if said.line.startswith("proof"):
            click.echo(plain(reply.message.spans, 0))
