from dataclasses import replace

import click

from rollkeeper.engine.labels import LONGEST_NAME
from rollkeeper.messages import tidy
from rollkeeper.runtime.settings import Settings
from rollkeeper_adapters.connection import client_for, only_community
from rollkeeper_adapters.terminal.chat import Chat
from rollkeeper_cli.local.home import Home
from rollkeeper_cli.reach import require_gateway
from rollkeeper_cli.running import run


def _name(_context: click.Context, _parameter: click.Parameter, typed: str) -> str:
    if not 0 < len(name := tidy(typed)) <= LONGEST_NAME:
        raise click.BadParameter(f"give a name of 1 to {LONGEST_NAME} characters.")
    return name


@click.command()
@click.option("--as", "name", required=True, metavar="NAME", callback=_name, help="Who you are.")
@click.option("--room", default="main", show_default=True, callback=_name, help="A room runs one game at a time.")
@click.option("--staff", is_flag=True, help="Act as one of the community's staff.")
@click.option("--community", help="Needed only if the token is good for several.")
@click.option("--gateway", metavar="HOST:PORT", help="Use this gateway.  [env: ROLLKEEPER_GATEWAY]")
@click.option("--token", help="Sign in with this token.  [env: ROLLKEEPER_TOKEN]")
def chat(name: str, room: str, staff: bool, community: str | None, gateway: str | None, token: str | None) -> None:
    """Play from this terminal, or from piped lines.

    You see the room and your own private messages. What you type goes to the referee alone.
    """

    async def work(settings: Settings) -> None:
        given = replace(settings, gateway=gateway or settings.gateway, token=token or settings.token)
        async with client_for(await require_gateway(Home.from_environment(), given)) as client:
            await Chat(client, await only_community(client, community), room, name, staff=staff).run()

    run(work, ends_by_signal=True)
