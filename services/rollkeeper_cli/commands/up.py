import asyncio
import os
import shlex
from dataclasses import replace

import click

from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import open_database
from rollkeeper.store.directory.logins import Invitation, invite
from rollkeeper_adapters.settings_file import read_settings
from rollkeeper_cli.platforms import start_adapters
from rollkeeper_cli.running import run
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note
from rollkeeper_local.stack import start_stack, supervised

_READY = """\
Rollkeeper is ready. Its gateway is at {gateway}, and its data and logs are in {home}.

To play in a browser, and to see the dashboard, open this link. It works once; `{program} login --operator` makes more.

    {link}
"""
_IN_CHAT = """
Its adapters are {adapters}. In one of their rooms say `.host classic`. Everyone says `.join`, and you say `.start`.
Alone? Say `.addbot 3` before `.start`. If the bot is silent: {program} doctor
"""
_IN_TERMINALS = """
Or open a terminal for each player:

    {program} chat --as Ana

One of you types `host classic`, everyone types `join`, and the host types `start`.
Alone? Type `addbot 3` before `start`. Or watch bots play: {program} demo classic
To bring it to a chat platform: {program} init
"""
_STOPPING = """
Ctrl-C stops everything. Games carry on at the next start."""


@click.command()
@click.option("--database-url", metavar="URL", help="Use this PostgreSQL.  [env: ROLLKEEPER_DATABASE_URL]")
@click.option("--broker-url", metavar="URL", help="Use this RabbitMQ.  [env: ROLLKEEPER_BROKER_URL]")
def up(database_url: str | None, broker_url: str | None) -> None:
    """Start the servers, every service and every adapter, until Ctrl-C."""

    async def work(settings: Settings) -> None:
        home = Home.from_environment()
        settings = replace(
            settings, database_url=database_url or settings.database_url, broker_url=broker_url or settings.broker_url
        )
        async with supervised(home, note) as supervisor:
            note("Starting...")
            settings = await start_stack(home, supervisor, settings)
            file = read_settings(home.settings_file)
            started = await start_adapters(home, supervisor, settings, file, note)
            async with open_database(settings.database_url) as database, database.connection() as connection:
                link = await invite(connection, settings.console_url, Invitation(file.community, "operator"))
            where = f"ROLLKEEPER_HOME={shlex.quote(str(home.path))} " if os.environ.get("ROLLKEEPER_HOME") else ""
            how = _READY + (_IN_CHAT if started else _IN_TERMINALS) + _STOPPING
            facts = {"gateway": settings.gateway, "home": home.path, "adapters": ", ".join(started), "link": link}
            click.echo(how.format(program=where + PROGRAM, **facts))
            try:
                await asyncio.Future()
            finally:
                note("Stopping...")

    run(work, ends_by_signal=True)
