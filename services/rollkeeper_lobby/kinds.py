"""Giving each kind of stream to its own decider."""

from collections.abc import Collection, Mapping
from typing import Any

from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import Decided, Decider, Stream
from rollkeeper.v1.bus_pb2 import Command


class ByKind:
    def __init__(self, deciders: Mapping[str, Decider[Any]]) -> None:
        self._deciders = deciders

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[Any]]:
        loaded: dict[str, Stream[Any]] = {}
        for kind in {_kind_of(stream) for stream in streams}:
            loaded |= await self._deciders[kind].load(connection, [s for s in streams if _kind_of(s) == kind])
        return loaded

    async def decide(self, connection: Connection, stream: Stream[Any], command: Command, now: int) -> Decided[Any]:
        return await self._deciders[_kind_of(command.stream)].decide(connection, stream, command, now)


def _kind_of(stream: str) -> str:
    return stream.partition(":")[0]
