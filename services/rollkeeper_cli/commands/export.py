from pathlib import Path

import click

from rollkeeper.commands.codes import as_code
from rollkeeper.engine.registry import game_named
from rollkeeper.runtime.keys import signing_key
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.store.eventlog.bundles import export_game
from rollkeeper.store.operations.installation import require_installation
from rollkeeper.store.read_models.queries import latest_codes
from rollkeeper_adapters.connection import client_for
from rollkeeper_cli.connections import database_of
from rollkeeper_cli.options import output_option
from rollkeeper_cli.running import async_command
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, write_file


@click.command()
@click.argument("game")
@output_option("The JSON file to write.", required=True)
@async_command
async def export(settings: Settings, game: str, file: Path) -> None:
    """Write a game's signed audit bundle.

    GAME is its code, such as K7QF2, or a name such as classic for the latest of those. A game in play is
    exported up to its last closed phase, with its orders withheld. A room's rolls have a code too.
    """
    if settings.gateway and settings.token:
        async with client_for(settings) as client:
            bundle = await client.export(game)
    else:
        bundle = await _from_the_database(settings, game)
    write_file(file, bundle)
    click.echo(f"Wrote {file}. Check it with: {PROGRAM} verify {file}")


async def _from_the_database(given: Settings, typed: str) -> bytes:
    async with database_of(Home.from_environment(), given) as (connection, settings):
        key = signing_key(settings.keys, (await require_installation(connection)).signer)
        kind = game_named(typed)
        for code in await latest_codes(connection, 1, kind.id) if kind else [as_code(typed) or ""]:
            if bundle := await export_game(connection, code, key):
                return bundle
        latest = await latest_codes(connection, 5)
        cure = f"The latest are {', '.join(latest)}." if latest else "None has been hosted here."
        raise SetupError(f"There is no game {typed[:20]!r}. {cure}")
