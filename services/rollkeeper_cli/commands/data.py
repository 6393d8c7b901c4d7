from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Final

import click

from rollkeeper.client import Client
from rollkeeper.community.data_files import LARGEST_SENT, kinds
from rollkeeper.engine.data import DataFile
from rollkeeper.messages import tidy
from rollkeeper.runtime.settings import Settings
from rollkeeper.v1.gateway_pb2 import DataFileRecord
from rollkeeper_adapters.connection import client_for, only_community
from rollkeeper_adapters.terminal.chat import account_of
from rollkeeper_cli.connections import require_gateway
from rollkeeper_cli.options import community_option, content_of, encoding_option, refuse, tell
from rollkeeper_cli.running import async_command, run
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM, note
from rollkeeper_local.running import TERMINAL

_ORIGINS: Final = {
    DataFileRecord.ORIGIN_BUILT_IN: "built in",
    DataFileRecord.ORIGIN_COMMUNITY: "imported",
    DataFileRecord.ORIGIN_EVERYONE: "{name}, for everyone",
    DataFileRecord.ORIGIN_PLAYER: "{name}, for {owner}",
}

_kind = click.argument("kind", type=click.Choice(list(kinds()), case_sensitive=False), metavar="KIND")
_owner = click.option("--owner", default="", help="The player whose own file it is. Otherwise it is everyone's.")
_KINDS: Final = "\n".join(f"  {file.id} ({game.id}): {file.summary}" for game, file in kinds().values())


@click.group(epilog=f"\b\nKIND is one of:\n{_KINDS}")
def data() -> None:
    """Manage catalogues, maps, armies and the like."""


@data.command("list")
@community_option
@async_command
async def list_files(settings: Settings, community: str | None) -> None:
    """List the files that the community's games use."""
    async with _connected(settings, community) as (client, where, _):
        records = await client.data_files(where)
    for each in records:
        origin = _ORIGINS[each.origin].format(name=each.name, owner=each.owner or "a player on another platform")
        click.echo(f"{each.game:<10} {each.kind:<10} {tidy(origin)}")


@data.command("import")
@_kind
@click.argument("file", type=click.Path(path_type=Path))
@_owner
@encoding_option
@community_option
def import_file(kind: str, file: Path, owner: str, encoding: str | None, community: str | None) -> None:
    """Use a CSV or TOML file from now on. Open games keep the files that they have.

    A player's own file, such as an army, replaces any of theirs with the same name. A file with mistakes is
    refused whole, with the place of each.
    """
    content = content_of(file, LARGEST_SENT, encoding)

    async def work(settings: Settings) -> None:
        async with _connected(settings, community, owner) as (client, where, account):
            imported = await client.import_data_file(where, kind, content, owner=account)
        tell(file, imported.notices)
        if imported.faults:
            refuse(file, imported.faults)
        if imported.name:
            click.echo(tidy(f"Imported the {kind} {imported.name}, for {owner or 'everyone'}."))
        else:
            click.echo(f"Imported {file}. {_when_used(kind)}")

    run(work)


@data.command()
@_kind
@click.argument("name", default="")
@_owner
@community_option
@async_command
async def remove(settings: Settings, kind: str, name: str, owner: str, community: str | None) -> None:
    """Go back to the built-in file, or remove the player's own file called NAME."""
    async with _connected(settings, community, owner) as (client, where, account):
        faults = await client.remove_data_file(where, kind, name, owner=account)
    for fault in faults:
        note(tidy(fault))
    if faults:
        raise click.ClickException("Nothing was removed.")
    if name:
        click.echo(tidy(f"Removed the {kind} {name}."))
    else:
        click.echo(f"Went back to the built-in {kind} file. {_when_used(kind)}")


@data.command()
@_kind
def example(kind: str) -> None:
    """Print the built-in file, to start your own from. Needs no server."""
    game, file = kinds()[kind]
    if not file.built_in:
        lists = (each for each in game.files if each.built_in and _is_made_of(each, file))
        model = next((f" `{PROGRAM} data example {each.id}` prints several: keep one." for each in lists), "")
        raise click.ClickException(f"Players write their own {kind} files, so none is built in.{model}")
    click.echo(file.built_in_content(), nl=False)


@asynccontextmanager
async def _connected(
    settings: Settings, community: str | None, owner: str = ""
) -> AsyncIterator[tuple[Client, str, str]]:
    """Connect, and yield the client, the community and the owner's account."""
    async with client_for(await require_gateway(Home.from_environment(), settings)) as client:
        in_terminal = (await client.hello()).platform == TERMINAL.platform
        yield client, await only_community(client, community), account_of(owner) if in_terminal else owner


def _when_used(kind: str) -> str:
    return "Games that are hosted from now on use it." if kinds()[kind].file.pinned else "It is in use now."


def _is_made_of(whole: DataFile, part: DataFile) -> bool:
    return any(field.message_type == part.message.DESCRIPTOR for field in whole.message.DESCRIPTOR.fields)
