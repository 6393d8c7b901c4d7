"""Exporting a stored game."""

import asyncio

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rollkeeper.audit.bundle import write_bundle
from rollkeeper.audit.cited import cited_in
from rollkeeper.audit.export import make_bundle
from rollkeeper.audit.hashchain import game_stream
from rollkeeper.engine.events import decode
from rollkeeper.store import words
from rollkeeper.store.database import Connection
from rollkeeper.store.log import read_streams


async def export_game(connection: Connection, code: str, key: Ed25519PrivateKey) -> bytes | None:
    """The bundle's JSON, or None if there is no such game."""
    (entries,) = (await read_streams(connection, {game_stream(code): 1})).values()
    if not entries:
        return None
    cited = await asyncio.to_thread(lambda: cited_in(decode(entry.data).body for entry in entries))
    names = await words.labels_by_id(connection, cited.names)
    texts = await words.texts_by_id(connection, cited.luck | cited.texts)
    return await asyncio.to_thread(lambda: write_bundle(make_bundle(code, entries, names, texts, key)))
