"""`up`: the stack, and the settings file's adapters beside it."""

import asyncio
import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import replace

import click

from rollkeeper.runtime.service import READY
from rollkeeper.runtime.settings import Settings, SetupError, variable
from rollkeeper.store.database import open_database
from rollkeeper.store.directory import adapters
from rollkeeper.store.directory.logins import Invitation, invite
from rollkeeper_adapters.settings_file import Section, SettingsFile, read_settings
from rollkeeper_cli.running import run
from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note
from rollkeeper_local.program import ADAPTER_TIER, SERVICES, Program
from rollkeeper_local.running import supervised, token_of, unrevoked_token
from rollkeeper_local.stack import metrics_address, start_stack
from rollkeeper_local.supervisor import Supervisor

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
# An adapter faces the internet, and needs none of these.
_WITHHELD = tuple(map(variable, ("database_url", "database_url_file", "broker_url", "broker_url_file", "keys")))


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


async def start_adapters(
    home: Home, supervisor: Supervisor, settings: Settings, file: SettingsFile, report: Callable[[str], None]
) -> list[str]:
    """Start the adapters, and return the names of those that started. A failure is reported, and stops no other."""

    async def start(section: Section) -> bool:
        try:
            section.load()
            adapter = adapters.Adapter(section.name, section.platform, [section.community], reports_watermarks=True)
            async with database.connection() as connection:
                if not await adapters.declare(connection, adapter, await unrevoked_token(connection, home, adapter)):
                    raise SetupError(f"An adapter called {section.name} has served another platform. Rename this one.")
            place = len(SERVICES) + list(file.adapters).index(section.name)
            await supervisor.start(_program(home, settings, adapter, place))
        except (SetupError, LocalError) as error:
            report(f"{error}\nGoing on without {section.name}. `{PROGRAM} doctor {section.name}` checks it.")
            return False
        return True

    async with open_database(settings.database_url) as database:
        started = await asyncio.gather(*map(start, file.adapters.values()))
    return [name for name, has_started in zip(file.adapters, started, strict=True) if has_started]


def _program(home: Home, settings: Settings, adapter: adapters.Adapter, place: int) -> Program:
    given = {"gateway": settings.gateway, "token": token_of(home, adapter), "settings": str(home.settings_file)}
    inherited = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
    return Program(
        f"adapter-{adapter.name}",
        [sys.executable, "-P", "-m", "rollkeeper_cli", "adapter", adapter.name],
        inherited | {variable(name): value for name, value in given.items()} | metrics_address(settings, place),
        ready_line=f'"event": "{READY}"',
        tier=ADAPTER_TIER,
    )
