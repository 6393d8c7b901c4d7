from contextlib import AsyncExitStack
from pathlib import Path

import click

from rollkeeper.messages import counted
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import open_database
from rollkeeper_cli.backups import archive, restoring, saving
from rollkeeper_cli.connections import database_of
from rollkeeper_cli.running import async_command
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.running import supervised
from rollkeeper_local.setup import keys_folder


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@async_command
async def backup(given: Settings, file: Path) -> None:
    """Save the database, keys and settings in a new file, while games run."""
    home = Home.from_environment()
    archive.require_absent(file)
    async with database_of(home, given) as (connection, settings):
        events = await saving.save(connection, Path(settings.keys), home.settings_file, file)
    click.echo(f"Saved {counted(events, 'event')} in {file}.")
    click.echo("Keep it from players: it holds the keys, and every secret order.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@async_command
async def restore(settings: Settings, file: Path) -> None:
    """Fill a new home from a backup. Games go on, with fresh dice.

    The data goes to the home's own PostgreSQL, or to the empty database in ROLLKEEPER_DATABASE_URL.
    """
    home = Home.from_environment()
    folder = keys_folder(home, settings)
    async with AsyncExitStack() as stack:
        contents, manifest = stack.enter_context(archive.reading(file, saving.KEYS))
        restoring.require_known_schema(manifest)
        files = restoring.files_to_write(contents, folder, home.settings_file)
        supervisor = await stack.enter_async_context(supervised(home, note))
        url = settings.database_url or await start_postgres(home, supervisor)
        database = await stack.enter_async_context(open_database(url))
        async with database.connection() as connection:
            games = await restoring.restore(connection, contents, manifest, folder, files)
    click.echo(f"Restored the backup of {manifest.made_at}, with fresh dice for {counted(games, 'game')}.")
    click.echo(f"Stop the old installation for good, set any adapters' secrets, and run `{PROGRAM} up`.")
