import sys
import time
from pathlib import Path

import click

from rollkeeper.messages import counted
from rollkeeper.runtime.settings import Settings
from rollkeeper_cli.local.home import Home
from rollkeeper_cli.reach import database_of
from rollkeeper_cli.running import run
from rollkeeper_cli.setup import set_up
from rollkeeper_projector import rebuild as rebuilding


@click.command()
def rebuild() -> None:
    """Make the read models again from the log, while games run."""

    async def work(settings: Settings) -> None:
        async with database_of(Home.from_environment(), settings) as (connection, _):
            began = time.monotonic()
            with click.progressbar(
                length=1, label="Rebuilding", file=sys.stderr, hidden=not sys.stderr.isatty()
            ) as bar:

                def show(done: int, total: int) -> None:
                    bar.length = total
                    bar.update(done - bar.pos)

                events = await rebuilding.rebuild(connection, show)
        click.echo(f"Rebuilt the read models from {counted(events, 'event')} in {time.monotonic() - began:.1f} s.")

    run(work)


@click.command()
def migrate() -> None:
    """Bring the database up to date. `up` does this itself.

    A new database also gets its keys, in ROLLKEEPER_KEYS.
    """

    async def work(given: Settings) -> None:
        async with database_of(Home.from_environment(), given, check=False) as (connection, settings):
            applied = await set_up(connection, Path(settings.keys))
        click.echo(f"Applied {', '.join(applied)}." if applied else "The database is up to date.")

    run(work)
