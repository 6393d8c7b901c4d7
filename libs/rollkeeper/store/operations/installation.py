"""Setting a database up, and checking that it has been."""

import re
import secrets
from collections.abc import Container
from importlib import resources
from typing import Final, NamedTuple

from rollkeeper.runtime.settings import SetupError
from rollkeeper.store.database import Connection
from rollkeeper.store.read_models import views

_MIGRATION_LOCK: Final = 0x526F6C6C
# In place of the limit on an ordinary query, since a migration may rewrite a large table.
_MIGRATION_SECONDS: Final = 24 * 3600
_TABLE: Final = re.compile(r"^CREATE (?:UNLOGGED )?TABLE (\w+)", re.MULTILINE)


class Installation(NamedTuple):
    id: str
    dice_key_id: str
    signer: bytes


def _migrations() -> dict[str, str]:
    folder = resources.files("rollkeeper.store") / "migrations"
    return {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir() if file.name.endswith(".sql")}


def migration_names() -> list[str]:
    return sorted(_migrations())


def table_names() -> list[str]:
    """List the tables in the order of their creation, without the read models."""
    return [table for _, sql in sorted(_migrations().items()) for table in _TABLE.findall(sql)]


async def migrate(connection: Connection, only: Container[str] | None = None) -> list[str]:
    """Apply the pending migrations in one transaction, and return their names."""
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK, timeout=_MIGRATION_SECONDS)
        await connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, at timestamptz NOT NULL DEFAULT now())"
        )
        pending = [name for name in await _pending(connection) if only is None or name in only]
        for name in pending:
            await connection.execute(_migrations()[name], timeout=_MIGRATION_SECONDS)
            await connection.execute("INSERT INTO migrations (name) VALUES ($1)", name)
        if await connection.fetchval("SELECT to_regnamespace($1) IS NULL", views.LIVE):
            await views.create(connection, views.LIVE)
    return pending


async def find_installation(connection: Connection) -> Installation | None:
    row = await connection.fetchrow("SELECT id, dice_key_id, signer FROM installation")
    return Installation(*row) if row else None


async def install(connection: Connection, dice_key_id: str, signer: bytes) -> None:
    await connection.execute(
        "INSERT INTO installation (id, dice_key_id, signer) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        secrets.token_hex(4),
        dice_key_id,
        signer,
    )


async def require_installation(connection: Connection) -> Installation:
    migrated = await connection.fetchval("SELECT to_regclass('migrations') IS NOT NULL")
    if migrated and not await _pending(connection) and (found := await find_installation(connection)):
        return found
    raise SetupError("The database is not set up for this release. Run `rollkeeper migrate`.")


async def _pending(connection: Connection) -> list[str]:
    applied = {row["name"] for row in await connection.fetch("SELECT name FROM migrations")}
    if unknown := applied - _migrations().keys():
        raise SetupError(f"A newer release has migrated this database ({max(unknown)}). Use that release.")
    return sorted(_migrations().keys() - applied)
