"""Entries on their way from the lobby to a game."""

from collections.abc import Collection, Mapping

from rollkeeper.store.database import Connection
from rollkeeper.v1.bus_pb2 import Command


async def change(connection: Connection, entries: Mapping[bytes, Command | None]) -> None:
    if settled := [key for key, command in entries.items() if command is None]:
        await connection.execute("DELETE FROM pending_entries WHERE key = ANY($1::bytea[])", settled)
    if pending := [(key, each.sender.person, each.SerializeToString()) for key, each in entries.items() if each]:
        await connection.executemany("INSERT INTO pending_entries VALUES ($1, $2, $3)", pending)


async def find(connection: Connection, keys: Collection[bytes]) -> dict[bytes, Command]:
    rows = await connection.fetch("SELECT key, command FROM pending_entries WHERE key = ANY($1::bytea[])", list(keys))
    return {row[0]: Command.FromString(row[1]) for row in rows}
