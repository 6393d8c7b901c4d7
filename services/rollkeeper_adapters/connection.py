"""Connecting to the gateway, and retrying while it is unreachable."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from rollkeeper.client import Client, Unauthorized, Unreachable
from rollkeeper.runtime.service import backoff
from rollkeeper.runtime.settings import DEFAULT_PORT, Settings, SetupError

T = TypeVar("T")


def client_for(settings: Settings) -> Client:
    try:
        tls_ca = Path(settings.tls_ca).read_bytes() if settings.tls_ca else None
    except OSError as error:
        raise SetupError(f"Cannot read {settings.tls_ca}: {error.strerror}. Check ROLLKEEPER_TLS_CA.") from None
    return Client(settings.gateway or f"127.0.0.1:{DEFAULT_PORT}", settings.token, tls_ca=tls_ca)


async def run_with_retry(call: Callable[[], Awaitable[T]]) -> T:
    """Call the gateway until it answers."""
    delays = backoff()
    while True:
        with contextlib.suppress(Unreachable):
            return await call()
        await asyncio.sleep(next(delays))


async def only_community(client: Client, wanted: str | None = None) -> str:
    """Return the community that was asked for, or else the only one that the token is for."""
    allowed = list((await client.hello()).communities)
    if wanted and (wanted in allowed or not allowed):
        return wanted
    if not wanted and len(allowed) == 1:
        return allowed[0]
    raise SetupError(f"This token is for {', '.join(allowed) or 'every community'}. Name one with --community.")


async def run_connected(settings: Settings, session: Callable[[Client], Awaitable[None]]) -> None:
    """Run a session with a client, starting again whenever the gateway is unreachable."""

    async def attempt() -> None:
        async with client_for(settings) as client:
            await session(client)

    try:
        await run_with_retry(attempt)
    except Unauthorized as error:
        raise SetupError(str(error)) from None
