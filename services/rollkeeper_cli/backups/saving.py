"""Making a backup, while games run."""

from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Final

from rollkeeper import __version__
from rollkeeper.runtime import keys
from rollkeeper.store.database import Connection
from rollkeeper.store.operations import installation
from rollkeeper_adapters.settings_file import read_text
from rollkeeper_cli.backups import archive

KEYS: Final = (keys.DICE_KEY, keys.SIGNING_KEY)
# In place of the limit on an ordinary query.
COPY_SECONDS: Final = 24 * 3600
# Whatever the server's own settings are.
PORTABLE_AND_PATIENT: Final = """
    SET LOCAL datestyle = 'ISO'; SET LOCAL intervalstyle = 'postgres'; SET LOCAL timezone = 'UTC';
    SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0
"""
_COLUMNS: Final = """
    SELECT attname FROM pg_attribute
    WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum
"""


async def save(connection: Connection, keys_folder: Path, settings_file: Path, path: Path) -> int:
    """Write a backup of every table as it stood at one instant, and return the number of events."""
    settings = read_text(settings_file)
    async with connection.transaction(isolation="repeatable_read", readonly=True):
        await connection.execute(PORTABLE_AND_PATIENT)
        installed = await installation.require_installation(connection)
        keys.dice_key(keys_folder, installed.dice_key_id)
        keys.signing_key(keys_folder, installed.signer)
        tables = {
            table: [row[0] for row in await connection.fetch(_COLUMNS, table)] for table in installation.table_names()
        }
        made_at = datetime.now(UTC).isoformat(timespec="seconds")
        with archive.writing(path) as file:
            archive.write_manifest(file, archive.Manifest(__version__, made_at, installation.migration_names(), tables))
            file.writestr(archive.SETTINGS, settings)
            for name in KEYS:
                file.writestr(archive.key_member(name), keys.read_key(keys_folder, name).hex() + "\n")
            for table, columns in tables.items():
                with file.open(archive.table_member(table), "w", force_zip64=True) as member:
                    await _copy(connection, table, columns, member)
        return int(await connection.fetchval("SELECT sum(position) FROM heads"))


async def _copy(connection: Connection, table: str, columns: list[str], member: IO[bytes]) -> None:
    async def write(data: bytes) -> None:
        member.write(data)

    await connection.copy_from_table(table, columns=columns, output=write, timeout=COPY_SECONDS)
