import asyncio
from functools import partial

from sse_starlette.sse import AppStatus

from rollkeeper.monitor.heartbeat import beat
from rollkeeper.runtime.drain import before_stopping
from rollkeeper.runtime.http import HttpServer, listen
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
        with listen(settings.console_listen or f"127.0.0.1:{DEFAULT_CONSOLE_PORT}", "console_listen") as listener:
            server = _server(site)
            await race(
                server.serve([listener]),
                before_stopping(partial(_drain, server)),
                _run_chat(site),
                beat(database, "console"),
                report_ready(),
            )


async def _run_chat(site: Site) -> None:
    await run_with_retry(site.client.hello)
    await run_alone(site.chat, site.client)


async def _drain(server: HttpServer) -> None:
    """End the event streams, and wait. `serve` returns once every request has been answered."""
    server.should_exit = AppStatus.should_exit = True
    await asyncio.Future()


def _server(site: Site) -> HttpServer:
    certificate, key = site.settings.tls_cert or None, site.settings.tls_key or None
    server = HttpServer(application(site), ssl_certfile=certificate, ssl_keyfile=key, limit_concurrency=2000)
    try:
        server.config.load()
    except OSError as error:
        raise SetupError(f"Cannot use the TLS files: {error}. Check the TLS settings.") from None
    return server
