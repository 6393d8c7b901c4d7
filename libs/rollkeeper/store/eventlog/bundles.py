"""Exporting a stored game."""

import asyncio
from typing import Final

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rollkeeper.audit.bundle import write_bundle
from rollkeeper.audit.cited import cited_in
from rollkeeper.audit.export import make_bundle
from rollkeeper.audit.hashchain import game_stream
from rollkeeper.engine.events import decode
from rollkeeper.runtime.settings import SetupError
from rollkeeper.runtime.workers import in_worker
from rollkeeper.store.database import Connection, Database, open_database
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.log import read_streams

_LONGEST_SECONDS: Final = 600


async def export_game(connection: Connection, code: str, key: Ed25519PrivateKey) -> bytes | None:
    """Return a game's bundle as JSON, or None if there is no such game."""
    (entries,) = (await read_streams(connection, {game_stream(code): 1})).values()
    if not entries:
        return None
    cited = cited_in(decode(entry.data).body for entry in entries)
    names = await words.labels_by_id(connection, cited.names)
    texts = await words.texts_by_id(connection, cited.luck | cited.texts)
    return write_bundle(make_bundle(code, entries, names, texts, key))


async def export_in_worker(database: Database, code: str, key: Ed25519PrivateKey) -> bytes | None:
    """Export in another process, on its own connection, so a long game holds neither the loop nor the pool."""
    return await in_worker(_export, database.url, code, key.private_bytes_raw(), seconds=_LONGEST_SECONDS)


def _export(url: str, code: str, key: bytes) -> bytes | None:
    async def export() -> bytes | None:
        async with open_database(url, size=1) as database, database.connection() as connection:
            return await export_game(connection, code, Ed25519PrivateKey.from_private_bytes(key))

    try:
        return asyncio.run(export())
    except SetupError as error:
        # The caller has been using this database, so it is only away.
        raise ConnectionError(str(error)) from None
