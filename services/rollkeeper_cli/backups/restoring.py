"""Filling an empty database from a backup, so that play can go on there."""

import secrets
import zipfile
from collections.abc import AsyncIterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Final

from rollkeeper.runtime import keys
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.batch import Batch
from rollkeeper.store.eventlog.log import read_heads
from rollkeeper.store.operations import installation
from rollkeeper.store.operations.epochs import POSITIONS_A_SECOND
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED
from rollkeeper.v1.table_pb2 import Ended, Quarantined, Restore, TableCommand
from rollkeeper_cli.backups import archive
from rollkeeper_cli.backups.saving import COPY_SECONDS, KEYS, PORTABLE_AND_PATIENT
from rollkeeper_local.errors import LocalError, explained
from rollkeeper_local.files import make_folders, write_atomically
from rollkeeper_projector.rebuild import rebuild
from rollkeeper_resolver.games import Games

_GAMES_AT_A_TIME: Final = 200
_CHUNK_BYTES: Final = 2**18
# Platforms drop a post whose key they have seen, and keys come from positions, which the lost home went on using.
# They go on from the time of day, as after any break.
_MOVE_FEEDS_ON: Final = f"""
    WITH jump AS (
        SELECT adapter, greatest((extract(epoch FROM now()) * {POSITIONS_A_SECOND})::bigint - max(position), 0) AS by
        FROM feed_cursors GROUP BY adapter),
    messages AS (UPDATE feed_messages m SET position = position + by FROM jump WHERE jump.adapter = m.adapter),
    cursors AS (UPDATE feed_cursors c SET position = position + by FROM jump WHERE jump.adapter = c.adapter)
    INSERT INTO feeds SELECT * FROM jump
    ON CONFLICT (adapter) DO UPDATE SET position = feeds.position + excluded.position
"""


def files_to_write(backup: zipfile.ZipFile, keys_folder: Path, settings_file: Path) -> dict[Path, str]:
    """Return the keys and settings that must be written. Raise LocalError if an existing file differs."""
    members = {keys_folder / name: archive.key_member(name) for name in KEYS} | {settings_file: archive.SETTINGS}
    files = {}
    for path, member in members.items():
        text = archive.read_small(backup, member).decode(errors="replace")
        with explained(f"Cannot read {path}", "Restore into a new ROLLKEEPER_HOME."):
            if text and not path.exists():
                files[path] = text
            elif text and path.read_text(encoding="utf-8-sig", errors="replace").strip() != text.strip():
                cure = "Move it away, or set ROLLKEEPER_HOME to a new folder."
                raise LocalError(f"{path} differs from the backup's, and a restore overwrites nothing. {cure}")
    return files


def require_known_schema(manifest: archive.Manifest) -> None:
    if not set(manifest.migrations) <= set(installation.migration_names()):
        raise LocalError(f"This backup was made by a newer release, {manifest.release}. Restore it with that one.")


async def restore(
    connection: Connection,
    backup: zipfile.ZipFile,
    manifest: archive.Manifest,
    keys_folder: Path,
    files: Mapping[Path, str],
) -> int:
    """Restore in one transaction, so that no service sees the old dice. Return the number of games in play."""
    async with connection.transaction():
        await connection.execute(PORTABLE_AND_PATIENT)
        if await connection.fetchval("SELECT to_regclass('migrations') IS NOT NULL"):
            cure = "Set ROLLKEEPER_HOME to a new folder, or ROLLKEEPER_DATABASE_URL to an empty database."
            raise LocalError(f"That database holds an installation already, and a restore overwrites nothing. {cure}")
        await installation.migrate(connection, only=manifest.migrations)
        # The tables that migrations fill.
        await connection.execute("DELETE FROM heads; DELETE FROM checkpoints")
        for table, columns in manifest.tables.items():
            rows = _chunks(backup, archive.table_member(table))
            await connection.copy_to_table(table, columns=columns, source=rows, timeout=COPY_SECONDS)
            await connection.execute(f'ANALYZE "{table}"', timeout=COPY_SECONDS)
        await installation.migrate(connection)
        # Queues of its own, in case the broker still holds the old home's commands.
        await connection.execute(
            "UPDATE installation SET id = $1, restored_at = clock_timestamp()", secrets.token_hex(4)
        )
        # A login that has been spent or ended since the backup must not come back.
        await connection.execute("DELETE FROM logins; DELETE FROM sessions; DELETE FROM heartbeats")
        # Their ids begin again at 1.
        await connection.execute("DELETE FROM rebuilds")
        await connection.execute(_MOVE_FEEDS_ON, timeout=COPY_SECONDS)
        await rebuild(connection)

        for path, text in files.items():
            with explained(f"Cannot write {path}", "Check the folder, and restore again."):
                make_folders(path.parent)
                write_atomically(path, text)
        installed = await installation.require_installation(connection)
        keys.signing_key(keys_folder, installed.signer)
        return await _renew_dice(connection, Games(keys.dice_key(keys_folder, installed.dice_key_id)))


async def _chunks(backup: zipfile.ZipFile, name: str) -> AsyncIterator[bytes]:
    with backup.open(name) as member:
        while chunk := member.read(_CHUNK_BYTES):
            yield chunk


async def _renew_dice(connection: Connection, games: Games) -> int:
    """Give every live game fresh dice. The lost home may have revealed links since, which would foretell rolls."""
    query = "SELECT stream FROM events WHERE log = 'resolver' GROUP BY stream HAVING NOT bool_or(type = ANY($1))"
    last_words = [kind.DESCRIPTOR.full_name for kind in (Ended, Quarantined)]
    live = [row[0] for row in await connection.fetch(query, last_words, timeout=COPY_SECONDS)]
    remaining = iter(live)
    while names := list(islice(remaining, _GAMES_AT_A_TIME)):
        now: int = await connection.fetchval("SELECT clock_timestamp()")
        batch = Batch("resolver", await read_heads(connection, "resolver"))
        for name, stream in (await games.load(connection, names)).items():
            command = Command(stream=name, table=TableCommand(restore=Restore(), sent_at_us=now))
            decided = await games.decide(connection, stream, command, now)
            if decided.reply.status != STATUS_ACCEPTED:
                raise LocalError(f"The dice of {name} cannot be renewed. Install its game here, and restore again.")
            batch.add(name, stream, decided)
        await batch.commit(connection)
    return len(live)
