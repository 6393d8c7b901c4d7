from dataclasses import replace
from pathlib import Path
from typing import Final, Literal

import click

from rollkeeper.runtime.settings import Settings
from rollkeeper_adapters.connection import client_for
from rollkeeper_adapters.terminal.screen import show_board
from rollkeeper_cli.connections import require_gateway
from rollkeeper_cli.options import output_option
from rollkeeper_cli.running import async_command
from rollkeeper_local.home import Home
from rollkeeper_local.output import write_file
from rollkeeper_local.running import DEMO, token_of

_FORMATS: Final[dict[str, Literal["png", "svg", "text"]]] = {".png": "png", ".svg": "svg", ".txt": "text"}


@click.command()
@click.argument("code")
@output_option("A .png, .svg or .txt.")
@async_command
async def board(settings: Settings, code: str, file: Path | None) -> None:
    """Show a game's board, or save it as a picture.

    CODE is the game's, such as K7QF2.
    """
    form = _FORMATS.get(file.suffix.lower() if file else ".txt")
    if form is None:
        raise click.BadParameter("end the file's name with .png, .svg or .txt.", param_hint="--output")

    home = Home.from_environment()
    reached = await require_gateway(home, settings)
    # The demo's token reaches every community, so a demo's board can be drawn too.
    token = settings.token or (token_of(home, DEMO) if reached.token else "")
    async with client_for(replace(reached, token=token)) as client:
        drawn = await client.board(code, form)
    if file:
        write_file(file, drawn)
        click.echo(f"Wrote {file}.")
    else:
        show_board(drawn.decode())
