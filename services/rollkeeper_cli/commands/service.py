from importlib import import_module

import click

from rollkeeper.engine.registry import games
from rollkeeper.runtime.service import run_service
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper_local.program import SERVICES


@click.command()
@click.argument("name", type=click.Choice(list(SERVICES)))
def service(name: str) -> None:
    """Run one service, set up from the environment."""
    try:
        settings = Settings.from_environment()
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    module = import_module(SERVICES[name])

    async def serve(settings: Settings) -> None:
        if name != "timer":
            # Loaded now, so that a service that says it is ready does not stall on its first game.
            games()
        await module.serve(settings)

    raise SystemExit(run_service(name, serve, settings))
