"""The whole system on one machine: the servers, and each service as its own supervised process."""

import asyncio
import os
import sys
from dataclasses import replace

import msgspec

from rollkeeper.bus.connection import check_broker
from rollkeeper.community.people import BOTS
from rollkeeper.runtime.service import READY
from rollkeeper.runtime.settings import DEFAULT_CONSOLE_PORT, DEFAULT_PORT, Settings, host_and_port, variable
from rollkeeper.store.database import open_database
from rollkeeper.store.directory import adapters
from rollkeeper.store.directory.logins import WEB_ADAPTER
from rollkeeper_adapters.settings_file import read_settings
from rollkeeper_local.home import Home
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.program import ADAPTER_TIER, SENDER_TIER, SERVICE_TIER, SERVICES, Program
from rollkeeper_local.rabbitmq import start_rabbitmq
from rollkeeper_local.running import DEMO, RUNNING, TERMINAL, token_of, unrevoked_token
from rollkeeper_local.setup import keys_folder, set_up
from rollkeeper_local.supervisor import Supervisor

_TIERS = {BOTS: ADAPTER_TIER, "console": ADAPTER_TIER, "gateway": SENDER_TIER, "timer": SENDER_TIER}
_SHARED = (
    "database_url",
    "broker_url",
    "keys",
    "disk",
    "listen",
    "gateway",
    "token",
    "tls_ca",
    "console_listen",
    "console_url",
)
# Unless these are set, a service keeps its environment's.
_BEACON = ("beacon", "beacon_relays")


async def start_stack(home: Home, supervisor: Supervisor, settings: Settings, *, with_console: bool = True) -> Settings:
    """Start the servers and services, and return the settings with which a client reaches them."""
    file = read_settings(home.settings_file)
    terminal, settings = TERMINAL._replace(communities=file.communities()), file.applied_to(settings)
    if settings.broker_url:
        await check_broker(settings.broker_url)
    listen = settings.listen or f"127.0.0.1:{home.port('gateway', DEFAULT_PORT)}"
    if with_console:
        console = settings.console_listen or f"127.0.0.1:{home.port('console', DEFAULT_CONSOLE_PORT)}"
        url = settings.console_url or f"{'https' if settings.tls_cert else 'http'}://{_from_here(console)}"
        settings = replace(settings, console_listen=console, console_url=url)
    settings = replace(
        settings,
        keys=str(keys_folder(home, settings)),
        disk=settings.disk or ("" if settings.database_url and settings.broker_url else str(home.path)),
        listen=listen,
        gateway=_from_here(listen),
    )

    async def database() -> str:
        url = settings.database_url or await start_postgres(home, supervisor)
        async with open_database(url) as opened, opened.connection() as connection:
            await set_up(connection, keys_folder(home, settings))
            for adapter in (terminal, DEMO, adapters.BOTS_ADAPTER):
                await adapters.declare(connection, adapter, await unrevoked_token(connection, home, adapter))
            await unrevoked_token(connection, home, WEB_ADAPTER)
        return url

    async def broker() -> str:
        return settings.broker_url or await start_rabbitmq(home, supervisor)

    database_url, broker_url = await asyncio.gather(database(), broker())
    settings = replace(settings, database_url=database_url, broker_url=broker_url)
    tokens = {BOTS: token_of(home, adapters.BOTS_ADAPTER), "console": token_of(home, WEB_ADAPTER)}
    names = [name for name in SERVICES if with_console or name != "console"]
    programs = [service_program(replace(settings, token=tokens.get(name, "")), name) for name in names]
    await asyncio.gather(*map(supervisor.start, programs))

    settings = replace(settings, token=token_of(home, TERMINAL))
    home.write_private(
        RUNNING, msgspec.json.encode({name: getattr(settings, name) for name in _SHARED + _BEACON}).decode()
    )
    return settings


def service_program(settings: Settings, service: str) -> Program:
    shared = {variable(name): getattr(settings, name) for name in _SHARED}
    shared |= {variable(name): value for name in _BEACON if (value := getattr(settings, name))}
    return Program(
        service,
        # -P, so that a folder of the user's cannot shadow our packages.
        [sys.executable, "-P", "-m", "rollkeeper_cli", "service", service],
        {**os.environ, **shared, **metrics_address(settings, list(SERVICES).index(service))},
        ready_line=f'"event": "{READY}"',
        tier=_TIERS.get(service, SERVICE_TIER),
    )


def _from_here(listen: str) -> str:
    host, _, port = listen.rpartition(":")
    return f"127.0.0.1:{port}" if host in ("0.0.0.0", "[::]") else listen


def metrics_address(settings: Settings, place: int) -> dict[str, str]:
    """Return a process's METRICS_LISTEN. On one machine the ports count up from the one given."""
    if not settings.metrics_listen:
        return {}
    host, first = host_and_port("metrics_listen", settings.metrics_listen)
    return {variable("metrics_listen"): f"{host}:{first and first + place}"}
