import asyncio
import contextlib

import click

from rollkeeper.client import Unauthorized, Unreachable
from rollkeeper.runtime.service import backoff, run_service
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper_adapters.connection import client_for
from rollkeeper_adapters.kit.runner import run_adapter
from rollkeeper_adapters.settings_file import read_settings
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM


@click.command()
@click.argument("name")
def adapter(name: str) -> None:
    """Run one adapter of the settings file, with ROLLKEEPER_GATEWAY and ROLLKEEPER_TOKEN."""
    try:
        settings = Settings.from_environment()
        section = read_settings(Home.from_environment().settings_file).adapter(name)
        kind, config = section.load()
    except SetupError as error:
        raise click.ClickException(str(error)) from None

    async def serve(settings: Settings) -> None:
        for delay in backoff():
            try:
                with contextlib.suppress(Unreachable):
                    async with client_for(settings) as client:
                        hello = await client.hello()
                        if hello.platform != section.platform or config.community not in hello.communities:
                            made = f"token create {name} --platform {section.platform} --community {config.community}"
                            raise SetupError(f"That token is for another adapter. Use `{PROGRAM} {made} --watermarks`.")
                        await run_adapter(kind, config, client)
            except Unauthorized as error:
                raise SetupError(str(error)) from None
            await asyncio.sleep(delay)

    raise SystemExit(run_service(section.name, serve, settings))
