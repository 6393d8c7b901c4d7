import sys
import time
from pathlib import Path

import click

from rollkeeper.messages import counted
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.directory.adapters import BOTS_ADAPTER, Adapter
from rollkeeper.store.directory.logins import WEB_ADAPTER
from rollkeeper_adapters.settings_file import SettingsFile, read_settings
from rollkeeper_cli.connections import database_of
from rollkeeper_cli.running import async_command
from rollkeeper_local.home import Home
from rollkeeper_local.running import TERMINAL
from rollkeeper_local.setup import declare_from_file, set_up
from rollkeeper_projector import rebuild as rebuilding


@click.command()
@async_command
async def rebuild(settings: Settings) -> None:
    """Make the read models again from the log, while games run."""
    async with database_of(Home.from_environment(), settings) as (connection, _):
        began = time.monotonic()
        with click.progressbar(length=1, label="Rebuilding", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:

            def show(done: int, total: int) -> None:
                bar.length = total
                bar.update(done - bar.pos)

            events = await rebuilding.rebuild(connection, show)
    click.echo(f"Rebuilt the read models from {counted(events, 'event')} in {time.monotonic() - began:.1f} s.")


@click.command()
@click.option(
    "--tokens",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Also let in bots, web, terminal and the settings file's adapters, each by the file NAME-token there. "
    "A missing one is made.",
)
@async_command
async def migrate(given: Settings, tokens: Path | None) -> None:
    """Bring the database up to date. `up` does this itself.

    A new database also gets its keys, in ROLLKEEPER_KEYS.
    """
    home = Home.from_environment()
    async with database_of(home, given, check=False) as (connection, settings):
        applied = await set_up(connection, Path(settings.keys))
        click.echo(f"Applied {', '.join(applied)}." if applied else "The database is up to date.")
        if tokens:
            everyone = _adapters(read_settings(home.settings_file))
            for adapter in everyone:
                await declare_from_file(connection, adapter, tokens)
            click.echo(f"The tokens of {', '.join(each.name for each in everyone)} are in {tokens}.")


def _adapters(file: SettingsFile) -> list[Adapter]:
    own = [BOTS_ADAPTER, WEB_ADAPTER, TERMINAL._replace(communities=file.communities())]
    return own + [Adapter(s.name, s.platform, [s.community], reports_watermarks=True) for s in file.adapters.values()]
