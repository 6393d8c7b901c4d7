import os
from collections.abc import Sequence

import click

from rollkeeper.messages import counted
from rollkeeper.runtime.settings import Settings
from rollkeeper_adapters.settings_file import read_settings
from rollkeeper_cli.checkup import check_adapter, check_stack, tell
from rollkeeper_cli.reach import running_stack
from rollkeeper_cli.running import run
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM


@click.command()
@click.argument("names", metavar="[ADAPTER]...", nargs=-1)
def doctor(names: Sequence[str]) -> None:
    """Check each connection and permission, and say how to mend it.

    It posts nothing, and can be run during play. The exit status is 1 if anything stands in the way of a game.
    """

    async def work(settings: Settings) -> None:
        home = Home.from_environment()
        file = read_settings(home.settings_file)
        sections = [file.adapter(name) for name in names] or file.adapters.values()
        settings = await running_stack(home, settings) or settings
        faults = await tell("Rollkeeper", check_stack(settings))
        for section in sections:
            faults += await tell(section.name, check_adapter(section, settings, os.environ))
        if not sections:
            click.echo(f"No chat platform is set up in {home.settings_file}. `{PROGRAM} init` adds one.")
        if faults:
            raise click.ClickException(f"{counted(faults, 'thing')} to mend.")

    run(work)
