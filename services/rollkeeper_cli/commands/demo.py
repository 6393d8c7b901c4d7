import asyncio
import secrets
from contextlib import AsyncExitStack, aclosing
from pathlib import Path
from typing import Final

import click

from rollkeeper.client import Client, ClientError
from rollkeeper.dice.proof import fault_in
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.registry import game_named, games
from rollkeeper.messages import plain
from rollkeeper.runtime.settings import Settings
from rollkeeper.v1.gateway_pb2 import STAGE_PLAYING, STAGE_SIGN_UP, STATUS_ACCEPTED, Reply, Request
from rollkeeper_adapters.connection import client_for, only_community
from rollkeeper_cli.local.home import Home
from rollkeeper_cli.output import PROGRAM, note, write_file
from rollkeeper_cli.reach import gateway_of
from rollkeeper_cli.running import run
from rollkeeper_cli.stack import start_stack, supervised

_BOTS: Final = 7
_LONGEST_SILENCE_SECONDS: Final = 30


@click.command()
@click.argument("game")
@click.option("--export", "file", type=click.Path(dir_okay=False, path_type=Path), help="Save the game's bundle.")
@click.option("--community", help="Needed only if the token is good for several.")
def demo(game: str, file: Path | None, community: str | None) -> None:
    """Watch bots play a game, and check a roll.

    Starts Rollkeeper for the length of the game, if it is not up.
    """
    chosen = game_named(game)
    if chosen is None:
        raise click.BadParameter(f"there is no game {game!r}. Try {' or '.join(games())}.", param_hint="GAME")

    async def work(settings: Settings) -> None:
        home = Home.from_environment()
        async with AsyncExitStack() as stack:
            reached = await gateway_of(home, settings)
            if reached is None:
                note("Starting Rollkeeper for this demo...")
                reached = await start_stack(home, await stack.enter_async_context(supervised(home, note)), settings)
            client = await stack.enter_async_context(client_for(reached))
            show = _Demo(client, await only_community(client, community))
            code = await show.play(chosen)
            await show.check_a_roll(code)
            if file:
                write_file(file, await client.export(code))
                click.echo(f"Wrote {file}. Check all of it with: {PROGRAM} verify {file}")

    run(work)


class _Demo:
    def __init__(self, client: Client, community: str) -> None:
        self._client = client
        self._community = community
        self._room = f"demo-{secrets.token_hex(4)}"
        self._posted: list[str] = []

    async def play(self, game: AnyGame) -> str:
        async with aclosing(self._client.feed(self._room, skip_history=True)) as feed:
            through = (await anext(feed)).through
            code = (await self._say(f"host {game.id}")).game
            await self._say(f"addbot {min(max(_BOTS, game.players[0]), game.players[-1])}")
            await self._say("start")
            end = None
            while end is None or through < end:
                try:
                    async with asyncio.timeout(_LONGEST_SILENCE_SECONDS):
                        batch = await anext(feed)
                except TimeoutError:
                    raise ClientError(f"Game {code} has stalled. Check that the bots service is running.") from None
                through = batch.through
                for message in (each.message for each in batch.deliveries if each.room == self._room):
                    click.echo(plain(message.spans, self._client.now()))
                    self._posted += [span.code for span in message.spans if span.code]
                if end is None and (await self._client.game(code)).stage not in (STAGE_SIGN_UP, STAGE_PLAYING):
                    end = await self._client.feed_end()
        return code

    async def check_a_roll(self, code: str) -> None:
        """Checks it here, against the commitment as the room saw it, without taking the server's word."""
        proof = await self._client.proof(code, 1)
        # A player's roll shows more than a shuffle's.
        while not proof.roll.seat:
            proof = await self._client.proof(code, proof.roll.number + 1)
        citation = f"{code}-{proof.roll.number}"
        click.echo(f"\n> proof {citation}\n{plain((await self._say(f'proof {citation}')).message.spans, 0)}\n")
        posted = proof.commitment.hex() in self._posted
        if fault := fault_in(proof) or ("" if posted else "its commitment was never posted"):
            raise ClientError(f"Roll {citation} does not verify: {fault}.")
        click.echo(f"Roll {citation} verified: {proof.roll.face} follows from the commitment posted before play.")

    async def _say(self, line: str) -> Reply:
        request = Request(community=self._community, account="DEMO", name="Demo", room=self._room, line=line)
        request.private = True
        reply = await self._client.send(request)
        if reply.status != STATUS_ACCEPTED:
            raise ClientError(f"`{line}` was refused: {plain(reply.message.spans, 0)}")
        return reply
