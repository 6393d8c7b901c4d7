from collections.abc import Sequence

import click

from rollkeeper.community.people import BOTS
from rollkeeper.messages import counted
from rollkeeper.runtime.settings import SLUG, SLUG_IN_WORDS, Settings, SetupError
from rollkeeper.store.directory import adapters
from rollkeeper_cli.connections import database_of
from rollkeeper_cli.running import async_command
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note


def _slug(typed: str) -> str:
    if not SLUG.fullmatch(typed.lower()):
        raise click.BadParameter(f"{typed[:70]!r} must be {SLUG_IN_WORDS}.")
    return typed.lower()


@click.group()
def token() -> None:
    """Create, list and revoke adapters' tokens."""


@token.command()
@click.argument("adapter", type=_slug)
@click.option("--platform", type=_slug, metavar="NAME", help="Whose accounts it vouches for.  [default: ADAPTER]")
@click.option("--community", "communities", type=_slug, metavar="NAME", multiple=True, help="Where it may act.")
@click.option("--watermarks", is_flag=True, help="It reports watermarks, and deadlines wait for them.")
@async_command
async def create(
    settings: Settings, adapter: str, platform: str | None, communities: Sequence[str], watermarks: bool
) -> None:
    """Print a new token, which is shown only this once.

    An adapter that exists keeps its platform, communities and feed.
    """
    wanted = adapters.Adapter(adapter, platform or adapter, sorted(set(communities)), watermarks)
    if BOTS in (adapter, wanted.platform):
        wanted = adapters.BOTS_ADAPTER

    async with database_of(Home.from_environment(), settings) as (connection, _):
        known = {each.name: each for each, _ in await adapters.all_adapters(connection)}.get(wanted.name)
        if known and known != wanted and (platform or communities or watermarks):
            raise SetupError(f"{_described(known)} exists. Leave the options out, or choose another name.")
        if not known and wanted.communities == []:
            raise SetupError("A new adapter needs at least one --community.")
        secret = adapters.new_token()
        await adapters.grant(connection, wanted, secret)
    note(f"A token for {_described(known or wanted)}:")
    click.echo(secret)


@token.command("list")
@async_command
async def list_adapters(settings: Settings) -> None:
    """List the adapters."""
    async with database_of(Home.from_environment(), settings) as (connection, _):
        for adapter, tokens in await adapters.all_adapters(connection):
            click.echo(f"{_described(adapter)}: {counted(tokens, 'token')}")


@token.command()
@click.argument("adapter", type=_slug)
@click.option("--keep-newest", is_flag=True, help="Spare the latest, to finish a rotation.")
@async_command
async def revoke(settings: Settings, adapter: str, keep_newest: bool) -> None:
    """Revoke an adapter's tokens."""
    async with database_of(Home.from_environment(), settings) as (connection, _):
        revoked = await adapters.revoke(connection, adapter, keep_newest=keep_newest)
    if not revoked:
        raise SetupError(f"{adapter} has no token to revoke. `{PROGRAM} token list` shows the adapters.")
    click.echo(f"Revoked {counted(revoked, 'token')}.")


def _described(adapter: adapters.Adapter) -> str:
    where = "every community" if adapter.communities is None else ", ".join(adapter.communities)
    return (
        f"{adapter.name} (platform {adapter.platform}; {where}{'; watermarks' if adapter.reports_watermarks else ''})"
    )
