import asyncio
import contextlib
import socket
from collections.abc import Iterator
from functools import partial

import uvicorn
from sse_starlette.sse import AppStatus

from rollkeeper.monitor.heartbeat import beat
from rollkeeper.runtime.drain import before_stopping
from rollkeeper.runtime.service import race, report_ready
from rollkeeper.runtime.settings import DEFAULT_CONSOLE_PORT, Settings, SetupError
from rollkeeper.store.directory import adapters
from rollkeeper.store.directory.logins import WEB_ADAPTER
from rollkeeper.store.operations.epochs import open_for_service
from rollkeeper_adapters.connection import client_for, run_with_retry
from rollkeeper_adapters.kit.runner import run_alone
from rollkeeper_console.app import application
from rollkeeper_console.site import Site


async def serve(settings: Settings) -> None:
    async with open_for_service(settings, size=6) as (database, _):
        await database.run_with_retry(partial(adapters.declare, adapter=WEB_ADAPTER, token=settings.required("token")))
        # Not waited for, so that the dashboard can show a gateway that is down.
        client = client_for(settings)
        site = Site(settings, database, client)
        with _listen(settings) as listener:
            server = _Server(_configure(site))
            await race(
                server.serve([listener]),
                before_stopping(server.drain),
                _run_chat(site),
                beat(database, "console"),
                report_ready(),
            )


async def _run_chat(site: Site) -> None:
    await run_with_retry(site.client.hello)
    await run_alone(site.chat, site.client)


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The service's runtime handles them."""
        yield

    async def drain(self) -> None:
        """Ends the event streams. `serve` returns once every request has been answered."""
        self.should_exit = AppStatus.should_exit = True
        await asyncio.Future()


def _configure(site: Site) -> uvicorn.Config:
    config = uvicorn.Config(
        application(site),
        ssl_certfile=site.settings.tls_cert or None,
        ssl_keyfile=site.settings.tls_key or None,
        lifespan="off",
        ws="none",
        log_config=None,
        # A path may hold a login link.
        access_log=False,
        server_header=False,
        date_header=False,
        limit_concurrency=2000,
    )
    try:
        config.load()
    except OSError as error:
        raise SetupError(f"Cannot use the TLS files: {error}. Check the TLS settings.") from None
    return config


def _listen(settings: Settings) -> socket.socket:
    address = settings.console_listen or f"127.0.0.1:{DEFAULT_CONSOLE_PORT}"
    host, _, port = address.rpartition(":")
    try:
        family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        return socket.create_server((host.strip("[]") or "127.0.0.1", int(port)), family=family)
    except (OSError, ValueError, OverflowError):
        raise SetupError(f"Cannot listen on {address}. Set ROLLKEEPER_CONSOLE_LISTEN to a free HOST:PORT.") from None
