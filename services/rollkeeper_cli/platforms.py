"""Starting the settings file's adapters beside a stack."""

import asyncio
import os
import sys
from collections.abc import Callable

from rollkeeper.runtime.service import READY
from rollkeeper.runtime.settings import Settings, SetupError, variable
from rollkeeper.store.database import open_database
from rollkeeper.store.directory import adapters
from rollkeeper_adapters.settings_file import Section, SettingsFile
from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM
from rollkeeper_local.program import ADAPTER_TIER, Program
from rollkeeper_local.services import SERVICES
from rollkeeper_local.stack import metrics_address, token_of, unrevoked_token
from rollkeeper_local.supervisor import Supervisor

# An adapter faces the internet, and needs none of these.
_WITHHELD = tuple(map(variable, ("database_url", "database_url_file", "broker_url", "broker_url_file", "keys")))


async def start_adapters(
    home: Home, supervisor: Supervisor, settings: Settings, file: SettingsFile, report: Callable[[str], None]
) -> list[str]:
    """Names those that started. One that cannot is reported, and keeps no other from playing."""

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
