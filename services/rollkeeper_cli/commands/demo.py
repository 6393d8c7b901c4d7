"""`demo`: a whole game, played through the public client and shown as its room sees it."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Final

import click

from rollkeeper.audit.bundle import VerificationError, read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.client import Client, ClientError, NotFound
from rollkeeper.dice.proof import fault_in
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.parts import DemoLine
from rollkeeper.messages import plain, tidy
from rollkeeper.runtime.service import race
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_adapters.bots import Bots
from rollkeeper_adapters.connection import client_for
from rollkeeper_adapters.terminal.screen import show_board
from rollkeeper_cli.commands.completion import complete_game
from rollkeeper_cli.connections import gateway_of
from rollkeeper_cli.game_names import games_to_try, require_game
from rollkeeper_cli.running import async_command
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note, write_file
from rollkeeper_local.running import DEMO, supervised, token_of
from rollkeeper_local.stack import start_stack

_BOTS: Final = 7
_HOST: Final = "Demo"
_LONGEST_SILENCE_SECONDS: Final = 30


@click.command()
@click.argument("game", shell_complete=complete_game)
@click.option("--export", "file", type=click.Path(dir_okay=False, path_type=Path), help="Save the game's bundle.")
@click.option("--community", help="With a token of your own: where to play. A demo may add characters and defaults.")
@async_command
async def demo(settings: Settings, game: str, file: Path | None, community: str | None) -> None:
    """Watch bots play a game, and check a roll.

    Starts Rollkeeper for the length of the game, if it is not up.
    """
    chosen = require_game(game)
    if chosen.by_hand or not chosen.hostable:
        why = "is refereed by its host, so bots cannot play it" if chosen.by_hand else "is only for scenarios"
        raise click.BadParameter(f"{chosen.title} {why}. {games_to_try()}", param_hint="GAME")

    home = Home.from_environment()
    if settings.token and not community:
        raise SetupError("With ROLLKEEPER_TOKEN set, name a community for the demo with --community.")
    async with AsyncExitStack() as stack:
        reached = await gateway_of(home, settings)
        if reached is None:
            note("Starting Rollkeeper for this demo...")
            supervisor = await stack.enter_async_context(supervised(home, note))
            # Its links would lead nowhere once the demo is over.
            reached = await start_stack(home, supervisor, settings, with_console=False)
        token = settings.token or token_of(home, DEMO)
        client = await stack.enter_async_context(client_for(replace(reached, token=token)))
        demonstration = Demonstration(client, community or f"demo-{secrets.token_hex(4)}")
        code = await demonstration.play(chosen)
        await demonstration.check(code)
        if file:
            write_file(file, await client.export(code))
            click.echo(f"Wrote {file}. Check all of it with: {PROGRAM} verify {file}")


class Demonstration:
    def __init__(self, client: Client, community: str) -> None:
        self._client = client
        self._community = community
        self._room = f"demo-{secrets.token_hex(4)}"
        # Every hash that the room has been shown.
        self._posted: list[str] = []

    async def play(self, game: AnyGame) -> str:
        """Play a game to its end, and return its code."""
        bots = min(game.players, key=lambda size: abs(size - _BOTS))
        script = game.demo or [[DemoLine(_HOST, line)] for line in (f"host {game.id}", f"addbot {bots}", "start")]
        async with aclosing(self._client.feed(self._room, skip_history=True)) as feed:
            await anext(feed)
            watching = asyncio.create_task(self._watch(feed))
            await race(watching, self._say_script(script))
        if game.board:
            with suppress(NotFound):
                click.echo()
                show_board((await self._client.board(watching.result(), "text")).decode())
        return watching.result()

    async def check(self, code: str) -> None:
        """Verify a roll locally, against the commitment that the room saw."""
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
        """Return the proof of the first roll by a player, or else of the last by the table."""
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

    async def _say_script(self, script: Sequence[Sequence[DemoLine]]) -> None:
        """Send the script's lines, and then wait for ever: the game's end is what ends the demo."""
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
