import click

from rollkeeper.client import Client
from rollkeeper.runtime.service import run_service
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper_adapters.connection import run_connected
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

    async def session(client: Client) -> None:
        hello = await client.hello()
        if hello.platform != section.platform or config.community not in hello.communities:
            made = f"token create {name} --platform {section.platform} --community {config.community}"
            raise SetupError(f"That token is for another adapter. Use `{PROGRAM} {made} --watermarks`.")
        await run_adapter(kind, config, client)

    raise SystemExit(run_service(section.name, lambda settings: run_connected(settings, session), settings))
