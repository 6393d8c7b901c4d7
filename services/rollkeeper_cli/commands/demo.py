import secrets
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

import click

from rollkeeper.engine.registry import game_named, games
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper_adapters.connection import client_for
from rollkeeper_cli.commands.completion import complete_game
from rollkeeper_cli.demonstration import Demonstration
from rollkeeper_cli.reach import gateway_of
from rollkeeper_cli.running import run
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note, write_file
from rollkeeper_local.stack import DEMO, start_stack, supervised, token_of


@click.command()
@click.argument("game", shell_complete=complete_game)
@click.option("--export", "file", type=click.Path(dir_okay=False, path_type=Path), help="Save the game's bundle.")
@click.option("--community", help="With a token of your own: where to play. A demo may add characters and defaults.")
def demo(game: str, file: Path | None, community: str | None) -> None:
    """Watch bots play a game, and check a roll.

    Starts Rollkeeper for the length of the game, if it is not up.
    """
    chosen = game_named(game)
    known = ", ".join(each.id for each in games().values() if each.hostable and not each.by_hand)
    if chosen is None or not chosen.hostable:
        raise click.BadParameter(f"there is no game {game!r} to play. Try one of {known}.", param_hint="GAME")
    if chosen.by_hand:
        cause = f"{chosen.title} is refereed by its host, so bots cannot play it."
        raise click.BadParameter(f"{cause} Try one of {known}.", param_hint="GAME")

    async def work(settings: Settings) -> None:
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

    run(work)
