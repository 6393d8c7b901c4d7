"""Snapshots of the lobby's streams. One in another format is ignored, and the log is folded instead."""

import hashlib
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import asyncpg
import msgspec
from google.protobuf import any_pb2
from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Proto

from rollkeeper import __version__
from rollkeeper.engine.events import pack, unpack
from rollkeeper.engine.registry import games
from rollkeeper.store.database import Connection

S = TypeVar("S")


class Folded(NamedTuple, Generic[S]):
    state: S
    version: int
    head: bytes


async def load(connection: Connection, kind: str, shape: type[S], streams: Collection[str]) -> dict[str, Folded[S]]:
    """Return the usable snapshots of these streams. One of events that a rollback has undone is not."""
    query = """
        SELECT stream, state, version, head FROM stream_snapshots s
        WHERE stream = ANY($1::text[]) AND kind = $2 AND format = $3
        AND head = (SELECT head FROM events WHERE stream = s.stream AND version = s.version)
    """
    found = {}
    for stream, state, version, head in await connection.fetch(query, list(streams), kind, _format_of(shape)):
        with suppress(msgspec.DecodeError, DecodeError):
            found[stream] = Folded(msgspec.msgpack.decode(state, type=shape, dec_hook=_unpacked), version, head)
    return found


async def save(connection: Connection, kind: str, stream: str, folded: Folded[Any]) -> None:
    """Store a snapshot. Whoever reads a stream may call this, so it waits for no disk and fails for no full one."""
    query = """
        INSERT INTO stream_snapshots
        SELECT $1, $2, $3, $4, $5, $6 FROM set_config('synchronous_commit', 'off', true)
        ON CONFLICT (stream, kind) DO UPDATE SET format = $3, version = $4, head = $5, state = $6
    """
    state = msgspec.msgpack.encode(folded.state, enc_hook=lambda message: pack(message).SerializeToString())
    with suppress(asyncpg.DiskFullError):
        await connection.execute(
            query, stream, kind, _format_of(type(folded.state)), folded.version, folded.head, state
        )


def _unpacked(_: type, data: bytes) -> Proto:
    return unpack(any_pb2.Any.FromString(data))


def _name_format(shape: type) -> str:
    """Name a format. It changes with the release, the state's shape, and the games whose files can be unpacked."""
    schema = msgspec.json.schema(shape, schema_hook=lambda message: {"title": message.__name__})
    return f"{__version__}/{hashlib.sha256(msgspec.json.encode([schema, sorted(games())])).hexdigest()[:8]}"


_format_of: Callable[[type], str] = cache(_name_format)
