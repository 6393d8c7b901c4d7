import click

from rollkeeper.community.accounts import LINK_MINUTES
from rollkeeper.messages import counted
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.store.directory import adapters, logins
from rollkeeper_adapters.settings_file import read_settings
from rollkeeper_cli.connections import database_of
from rollkeeper_cli.options import checked_name, community_option
from rollkeeper_cli.running import async_command
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note


@click.command()
@click.option(
    "--as", "name", metavar="NAME", callback=checked_name, help="Whom it is for. Without this, the page asks."
)
@community_option
@click.option("--staff", is_flag=True, help="They are one of the community's staff.")
@click.option("--operator", is_flag=True, help="They may see every community, and run the service.")
@click.option("--revoke-all", is_flag=True, help="Print no link, but log everyone out and cancel every link.")
@async_command
async def login(
    settings: Settings, name: str, community: str | None, staff: bool, operator: bool, revoke_all: bool
) -> None:
    """Print a link that logs one person in to the web console."""
    granted: logins.Grant = "operator" if operator else "staff" if staff else "player"

    home = Home.from_environment()
    async with database_of(home, settings) as (connection, settings):
        if revoke_all:
            click.echo(f"Ended {counted(await logins.revoke_all(connection), 'session')}.")
            return
        if not settings.console_url:
            raise SetupError(f"No console is running. Start it with `{PROGRAM} up`, or set ROLLKEEPER_CONSOLE_URL.")
        listed = read_settings(home.settings_file).communities()
        served = {name for each, _ in await adapters.all_adapters(connection) for name in each.communities or ()}
        chosen = _chosen(community, listed, served)
        invitation = logins.Invitation(chosen, granted, name=name)
        link = await logins.invite(connection, settings.console_url, invitation)
    note(f"A link for one {granted} login to {chosen}, good for {LINK_MINUTES} minutes:")
    click.echo(link)


def _chosen(wanted: str | None, listed: list[str], served: set[str]) -> str:
    known = sorted({*listed, *served})
    if wanted and wanted in known:
        return wanted
    if not wanted and len(listed) == 1:
        return listed[0]
    raise SetupError(f"The communities are {', '.join(known)}. Name one with --community.")
