"""A relay from loopback ports to a server's nodes, which can stall and cut the connections that it carries."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Final

from rollkeeper.runtime.service import race
from rollkeeper_local.ports import LOOPBACK

# PostgreSQL's answers. An append ends inside a transaction (T), which holds its fences, or outside one (I).
BEGUN: Final = re.compile(rb"\0\0\0\x0aBEGIN\0")
FENCED: Final = re.compile(rb"appendedC\0\0\0\x0dSELECT 1\0Z\0\0\0\x05T")
COMMITTED: Final = re.compile(rb"\0\0\0\x0bCOMMIT\0|appendedC\0\0\0\x0dSELECT 1\0Z\0\0\0\x05I")
# AMQP's basic.publish, to the default exchange.
PUBLISHED: Final = re.compile(rb"\0\x3c\0\x28\0\0\0")

_CHUNK_BYTES: Final = 2**16


class FaultProxy:
    def __init__(self, *nodes: tuple[str, int]) -> None:
        # One for each node's host and port.
        self.ports: list[int] = []
        self._nodes = nodes
        self._ends: set[asyncio.StreamWriter] = set()
        self._severed = False
        self._requests_flow, self._replies_flow = asyncio.Event(), asyncio.Event()
        self._trap: tuple[re.Pattern[bytes], asyncio.Event] | None = None
        self._release()

    @asynccontextmanager
    async def listening(self) -> AsyncIterator["FaultProxy"]:
        servers = [await asyncio.start_server(partial(self._carry, node), LOOPBACK, 0) for node in self._nodes]
        self.ports = [server.sockets[0].getsockname()[1] for server in servers]
        try:
            yield self
        finally:
            for server in servers:
                server.close()
            self.cut()

    @property
    def in_use(self) -> bool:
        return bool(self._ends)

    def cut(self) -> None:
        """Abort every connection. Whatever a stall was holding is lost."""
        for end in self._ends:
            end.transport.abort()
        self._ends.clear()

    @contextmanager
    def severed(self) -> Iterator[None]:
        """Cut every connection, and refuse new ones during this block."""
        self._severed = True
        self.cut()
        try:
            yield
        finally:
            self._severed = False

    @contextmanager
    def stalled(self, *, replies_only: bool = False) -> Iterator[None]:
        self._replies_flow.clear()
        if not replies_only:
            self._requests_flow.clear()
        try:
            yield
        finally:
            self._release()

    @asynccontextmanager
    async def stalled_at(self, marker: re.Pattern[bytes]) -> AsyncIterator[None]:
        """Wait for these bytes to pass, and stall them with all that follows."""
        sprung = asyncio.Event()
        self._trap = (marker, sprung)
        try:
            await sprung.wait()
            yield
        finally:
            self._trap = None
            self._release()

    def _release(self) -> None:
        self._requests_flow.set()
        self._replies_flow.set()

    async def _carry(self, node: tuple[str, int], requests: asyncio.StreamReader, near: asyncio.StreamWriter) -> None:
        ends = [near]
        try:
            # Cancelled only as the loop closes, when Python 3.11 would log it as a failure.
            with suppress(OSError, asyncio.CancelledError):
                replies, far = await asyncio.open_connection(*node)
                ends.append(far)
                if not self._severed:
                    self._ends.update(ends)
                    await race(
                        self._pump(requests, far, self._requests_flow), self._pump(replies, near, self._replies_flow)
                    )
        finally:
            self._ends.difference_update(ends)
            for end in ends:
                end.close()

    async def _pump(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, flows: asyncio.Event) -> None:
        while chunk := await source.read(_CHUNK_BYTES):
            if self._trap and self._trap[0].search(chunk):
                self._trap[1].set()
                self._requests_flow.clear()
                self._replies_flow.clear()
            await flows.wait()
            if sink.is_closing():
                return
            sink.write(chunk)
            await sink.drain()
