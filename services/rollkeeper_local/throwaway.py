"""A stack that lasts for one run: a temporary home, servers of its own, and replicas of the five services.

It has no adapters. It takes no ROLLKEEPER_* setting from the environment, so it cannot touch a real installation.
"""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Final

from rollkeeper.runtime.settings import Settings, variable
from rollkeeper.store.database import Database, open_database
from rollkeeper.store.directory import adapters
from rollkeeper_local.home import Home
from rollkeeper_local.ports import LOOPBACK
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.program import Program
from rollkeeper_local.rabbitmq import start_rabbitmq
from rollkeeper_local.running import supervised
from rollkeeper_local.setup import keys_folder, set_up
from rollkeeper_local.stack import service_program
from rollkeeper_local.supervisor import Supervisor

SERVICES: Final = ("gateway", "lobby", "resolver", "timer", "projector")
# Many start at once, perhaps on few cores.
_START_SECONDS: Final = 240


@dataclass(frozen=True)
class Replica:
    service: str
    settings: Settings

    @property
    def name(self) -> str:
        """Its name to the supervisor, and its log's."""
        return f"{self.service}-{self.settings.replica}"

    def program(self) -> Program:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(variable(""))}
        own = {
            variable(each.name): str(value) for each in fields(Settings) if (value := getattr(self.settings, each.name))
        }
        program = service_program(self.settings, self.service)
        return replace(program, name=self.name, env=inherited | own, start_timeout=_START_SECONDS)


@dataclass(frozen=True)
class Throwaway:
    home: Home
    supervisor: Supervisor
    settings: Settings
    database: Database
    replicas: list[Replica]

    @property
    def gateways(self) -> list[str]:
        return [replica.settings.listen for replica in self.replicas if replica.service == "gateway"]

    async def start_services(self) -> None:
        await asyncio.gather(*(self.supervisor.start(replica.program()) for replica in self.replicas))

    async def token(self, adapter: adapters.Adapter) -> str:
        token = adapters.new_token()
        await self.database.run_with_retry(lambda connection: adapters.grant(connection, adapter, token))
        return token


async def start_embedded(home: Home, supervisor: Supervisor) -> tuple[str, str]:
    """Start the embedded servers, and return the database's URL and the broker's."""
    return await asyncio.gather(start_postgres(home, supervisor), start_rabbitmq(home, supervisor))


@asynccontextmanager
async def throwaway_stack(
    settings: Settings,
    report: Callable[[str], None],
    start_servers: Callable[[Home, Supervisor], Awaitable[tuple[str, str]]] = start_embedded,
) -> AsyncIterator[Throwaway]:
    """Yield running servers and a database that is set up. `start_services` starts the rest.

    Each service has `settings.replicas` replicas. On leaving, every process is stopped and the home is deleted.
    """
    with tempfile.TemporaryDirectory(prefix="rollkeeper-") as folder:
        home = Home(Path(folder))
        async with supervised(home, report) as supervisor:
            database_url, broker_url = await start_servers(home, supervisor)
            keys = keys_folder(home, Settings())
            settings = replace(settings, database_url=database_url, broker_url=broker_url, keys=str(keys))
            async with open_database(database_url) as database:
                await database.run(lambda connection: set_up(connection, keys))
                replicas = [_replica(home, settings, name, n) for name in SERVICES for n in range(settings.replicas)]
                yield Throwaway(home, supervisor, settings, database, replicas)


def _replica(home: Home, settings: Settings, service: str, number: int) -> Replica:
    listen = f"{LOOPBACK}:{home.port(f'gateway-{number}')}" if service == "gateway" else ""
    return Replica(service, replace(settings, replica=number, listen=listen))
