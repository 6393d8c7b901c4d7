"""Staying connected to the broker, by whichever of its nodes works."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from typing import Any, Final, cast

import aio_pika
from aio_pika.abc import AbstractConnection
from aio_pika.exceptions import CONNECTION_EXCEPTIONS, ChannelInvalidStateError
from yarl import URL

from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import backoff, race
from rollkeeper.runtime.settings import SetupError
from rollkeeper.runtime.watchdog import until_silent

# The broker drops a frozen consumer after two or three of these, and another takes over.
HEARTBEAT_SECONDS: Final = 8
BROKER_ERRORS: Final = (*CONNECTION_EXCEPTIONS, ChannelInvalidStateError, TimeoutError)
# A node that is cut off from the others still takes connections and sends heartbeats. It cannot confirm a publish here.
PULSE_QUEUE: Final = "rollkeeper.pulse"

_CONNECT_SECONDS: Final = 10
# The lead that each node has over the next in the list.
_HEAD_START_SECONDS: Final = 0.5
_CLOSE_SECONDS: Final = 1
_CURE: Final = (
    "Check that it is running, and ROLLKEEPER_BROKER_URL "
    "(amqp://USER:PASSWORD@HOST/VHOST, or each node's whole URL, with commas between)."
)

_closing: set[asyncio.Task[None]] = set()


class NodeBehind(ConnectionError):
    """The node answers, but is of no use to this session. It is tried last from now on."""


def nodes_of(url: str) -> list[URL]:
    """Split the setting into each node's URL. A comma in a password is no separator."""
    return [URL(each) for each in re.split(r",\s*(?=[a-z]+://)", url)]


async def connect(url: str) -> AbstractConnection:
    """Connect to the broker. Of several nodes, take the first that shows that it is in the majority."""
    return await _connect(nodes_of(url))


async def check_broker(url: str) -> None:
    """Raise SetupError unless the setting is well formed, and some node works."""
    try:
        if any(node.scheme not in ("amqp", "amqps") or not node.host for node in nodes_of(url)):
            raise ValueError("that is not an AMQP URL")
        await _close(await connect(url))
    except (*BROKER_ERRORS, ValueError) as error:
        raise SetupError(f"Cannot use the broker: {_cause(error)}. {_CURE}") from None


async def failing_nodes(url: str) -> dict[str, str]:
    """Try every node, and return what is wrong with each that does not work, by its address."""
    failures = {}

    async def attempt(node: URL) -> None:
        try:
            await _close(await _open_working(node))
        except BROKER_ERRORS as error:
            failures[_address(node)] = _cause(error)

    await asyncio.gather(*map(attempt, nodes_of(url)))
    return dict(sorted(failures.items()))


async def stay_connected(
    url: str, session: Callable[[AbstractConnection], Coroutine[Any, Any, None]], *, quietly: bool = False
) -> None:
    """Run a new session on each new connection to the broker.

    aio-pika's own recovery restores what was declared. A session must also drop what it had in flight.
    """
    nodes, delays, reported = nodes_of(url), backoff(), False
    watches = [_until_closed, _until_cut_off] if len(nodes) > 1 else [_until_closed]
    while True:
        try:
            connection = await _connect(nodes)
            try:
                if reported:
                    log.info("broker is back", node=_node_of(connection))
                reported = False
                await race(session(connection), *(watch(connection) for watch in watches))
            except NodeBehind:
                nodes.sort(key=lambda node: _address(node) == _node_of(connection))
                raise
            finally:
                await _close(connection)
        except BROKER_ERRORS as error:
            if not reported and not quietly:
                log.warning("broker unavailable", cause=str(error) or type(error).__name__)
            reported = not quietly
        await asyncio.sleep(next(delays))


async def _connect(nodes: Sequence[URL]) -> AbstractConnection:
    return await (_open(nodes[0]) if len(nodes) == 1 else _first_working(nodes))


async def _open(node: URL) -> AbstractConnection:
    with_heartbeat = node.with_query({"heartbeat": HEARTBEAT_SECONDS, **node.query})
    return await aio_pika.connect(with_heartbeat, timeout=_CONNECT_SECONDS)


async def _open_working(node: URL, after: float = 0) -> AbstractConnection:
    await asyncio.sleep(after)
    connection = await _open(node)
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            await (await _pulse(connection))()
    except BaseException:
        _begin_closing(connection)
        raise
    return connection


async def _first_working(nodes: Sequence[URL]) -> AbstractConnection:
    """Try the nodes side by side, so that one that hangs delays none. If all fail, raise the first one's failure."""
    attempts = [asyncio.create_task(_open_working(node, n * _HEAD_START_SECONDS)) for n, node in enumerate(nodes)]
    chosen, pending = None, set(attempts)
    try:
        while pending and not chosen:
            await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            pending = {each for each in pending if not each.done()}
            chosen = next(filter(_has_succeeded, attempts), None)
    finally:
        for attempt in attempts:
            if attempt is not chosen:
                attempt.add_done_callback(_discard)
                attempt.cancel()
    if not chosen and attempts[0].cancelled():
        raise ConnectionError("the connection closed")
    return (chosen or attempts[0]).result()


def _has_succeeded(attempt: asyncio.Task[AbstractConnection]) -> bool:
    return attempt.done() and not attempt.cancelled() and not attempt.exception()


def _discard(attempt: asyncio.Task[AbstractConnection]) -> None:
    if _has_succeeded(attempt):
        _begin_closing(attempt.result())


async def _pulse(connection: AbstractConnection) -> Callable[[], Awaitable[object]]:
    """Return a call that ends only once most of the broker's nodes have heard from this one."""
    channel = await connection.channel(on_return_raises=True)
    await channel.declare_queue(PULSE_QUEUE, durable=True, arguments={"x-queue-type": "quorum", "x-max-length": 1})
    return partial(channel.default_exchange.publish, aio_pika.Message(b""), PULSE_QUEUE)


async def _until_cut_off(connection: AbstractConnection) -> None:
    async with asyncio.timeout(_CONNECT_SECONDS):
        pulse = await _pulse(connection)
    await until_silent(pulse)
    raise ConnectionError(f"{_node_of(connection)} hangs, or is cut off from the other nodes")


async def _until_closed(connection: AbstractConnection) -> None:
    closed = asyncio.Event()
    connection.close_callbacks.add(lambda *_: closed.set())
    await closed.wait()
    raise ConnectionError("the connection closed")


async def _close(connection: AbstractConnection) -> None:
    await asyncio.wait([_begin_closing(connection)], timeout=_CLOSE_SECONDS)


def _begin_closing(connection: AbstractConnection) -> asyncio.Task[None]:
    """Close in the background, since a node that hangs never answers the farewell."""

    async def close() -> None:
        with contextlib.suppress(*BROKER_ERRORS):
            await connection.close()

    _closing.add(task := asyncio.create_task(close()))
    task.add_done_callback(_closing.discard)
    return task


def _address(node: URL) -> str:
    return f"{node.host}:{node.port}" if node.port else str(node.host)


def _node_of(connection: AbstractConnection) -> str:
    return _address(cast("aio_pika.Connection", connection).url)


def _cause(error: Exception) -> str:
    return str(error).rstrip(".") or "no answer"
