"""Staying connected to the broker."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from typing import Any, Final

import aio_pika
from aio_pika.abc import AbstractConnection
from aio_pika.exceptions import CONNECTION_EXCEPTIONS, ChannelInvalidStateError
from yarl import URL

from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import backoff, race
from rollkeeper.runtime.settings import SetupError

# The broker drops a frozen consumer after two or three of these, and another takes over.
HEARTBEAT_SECONDS: Final = 8
BROKER_ERRORS: Final = (*CONNECTION_EXCEPTIONS, ChannelInvalidStateError, TimeoutError)


async def connect(url: str) -> AbstractConnection:
    address = URL(url)
    return await aio_pika.connect(address.with_query({"heartbeat": HEARTBEAT_SECONDS, **address.query}), timeout=10)


async def check_broker(url: str) -> None:
    cure = "Check that it is running, and ROLLKEEPER_BROKER_URL (amqp://USER:PASSWORD@HOST/VHOST)."
    try:
        if URL(url).scheme not in ("amqp", "amqps") or not URL(url).host:
            raise ValueError("that is not an AMQP URL")
        await (await connect(url)).close()
    except (*BROKER_ERRORS, ValueError) as error:
        raise SetupError(f"Cannot use the broker: {str(error).rstrip('.') or 'no answer'}. {cure}") from None


async def stay_connected(
    url: str, session: Callable[[AbstractConnection], Coroutine[Any, Any, None]], *, quietly: bool = False
) -> None:
    """Run a new session on each new connection to the broker.

    aio-pika's own recovery restores what was declared. A session must also drop what it had in flight.
    """
    delays, reported = backoff(), False
    while True:
        try:
            connection = await connect(url)
            try:
                if reported:
                    log.info("broker is back")
                reported = False
                await race(session(connection), _until_closed(connection))
            finally:
                with contextlib.suppress(*BROKER_ERRORS):
                    await asyncio.wait_for(connection.close(), 2)
        except BROKER_ERRORS as error:
            if not reported and not quietly:
                log.warning("broker unavailable", cause=str(error) or type(error).__name__)
            reported = not quietly
        await asyncio.sleep(next(delays))


async def _until_closed(connection: AbstractConnection) -> None:
    closed = asyncio.Event()
    connection.close_callbacks.add(lambda *_: closed.set())
    await closed.wait()
    raise ConnectionError("the connection closed")
