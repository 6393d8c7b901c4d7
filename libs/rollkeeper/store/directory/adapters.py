"""Adapters, and the tokens that they sign in with. Only a token's hash is stored."""

import base64
import hashlib
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Final, NamedTuple

from rollkeeper.community.people import BOTS
from rollkeeper.store.database import Connection


class Adapter(NamedTuple):
    name: str
    platform: str
    # None is every community.
    communities: list[str] | None
    reports_watermarks: bool

    def serves(self, community: str) -> bool:
        return self.communities is None or community in self.communities


class Token(NamedTuple):
    adapter: str
    mark: str
    created_at: int


BOTS_ADAPTER: Final = Adapter(BOTS, BOTS, None, reports_watermarks=True)
# The platform of the operator's token, which may list and import the points of every platform's accounts.
OPERATOR: Final = "operator"
_MARK = "left(encode(digest, 'hex'), 10)"
_REVOKE = """
    WITH gone AS (DELETE FROM tokens WHERE {} RETURNING digest)
    INSERT INTO revoked_tokens SELECT * FROM gone RETURNING true
"""
_COLUMNS = ", ".join(Adapter._fields)


def digest_of(secret: str) -> bytes:
    """Hash a token, a login link or a session for storage."""
    # Each is 160 or more random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def new_token(randomness: bytes = b"") -> str:
    return "rk_" + base64.urlsafe_b64encode(randomness or secrets.token_bytes(32)).decode().rstrip("=")


async def grant(connection: Connection, adapter: Adapter, token: str) -> None:
    """Add a token, unless it was ever revoked. The adapter's other tokens stay, so one can be rotated in play."""
    async with connection.transaction():
        query = f"INSERT INTO adapters ({_COLUMNS}) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING"
        await connection.execute(query, *adapter)
        query = "INSERT INTO tokens (digest, adapter) VALUES ($1, $2) ON CONFLICT DO NOTHING"
        await connection.execute(query, digest_of(token), adapter.name)
        # Afterwards, because the insert waits for a revocation that is being committed.
        query = "DELETE FROM tokens WHERE digest = $1 AND digest IN (SELECT digest FROM revoked_tokens)"
        await connection.execute(query, digest_of(token))


async def declare(connection: Connection, adapter: Adapter, token: str) -> bool:
    """Grant a token, and update an existing adapter to match. Return False if it is another platform's."""
    await grant(connection, adapter, token)
    query = """
        UPDATE adapters SET communities = $3, reports_watermarks = $4 WHERE name = $1 AND platform = $2 RETURNING true
    """
    return bool(await connection.fetchval(query, *adapter))


async def revoke(connection: Connection, name: str, *, keep_newest: bool = False) -> int:
    """Revoke an adapter's tokens, and return how many."""
    older = "digest IN (SELECT digest FROM tokens WHERE adapter = $1 ORDER BY created_at DESC OFFSET $2)"
    return len(await connection.fetch(_REVOKE.format(older), name, int(keep_newest)))


async def revoke_one(connection: Connection, mark: str) -> bool:
    """Revoke the token with this mark. Return False if there has never been one."""
    await connection.execute(_REVOKE.format(f"{_MARK} = $1"), mark)
    return bool(await connection.fetchval(f"SELECT true FROM revoked_tokens WHERE {_MARK} = $1", mark))


async def is_revoked(connection: Connection, token: str) -> bool:
    return bool(await connection.fetchval("SELECT true FROM revoked_tokens WHERE digest = $1", digest_of(token)))


async def holder_of(connection: Connection, token: str) -> Adapter | None:
    query = f"SELECT {_COLUMNS} FROM adapters JOIN tokens ON adapter = name WHERE digest = $1"
    row = await connection.fetchrow(query, digest_of(token))
    return Adapter(*row) if row else None


async def all_adapters(connection: Connection) -> list[tuple[Adapter, int]]:
    """Return each adapter with its number of tokens."""
    rows = await connection.fetch(
        f"SELECT {_COLUMNS}, (SELECT count(*) FROM tokens WHERE adapter = name) FROM adapters ORDER BY name"
    )
    return [(Adapter(*row[:-1]), row[-1]) for row in rows]


async def all_tokens(connection: Connection) -> list[Token]:
    rows = await connection.fetch(f"SELECT adapter, {_MARK}, created_at FROM tokens ORDER BY created_at")
    return [Token(*row) for row in rows]


def mark_of(token: str) -> str:
    """Return the start of a token's hash, which names it and is no secret."""
    return digest_of(token).hex()[:10]


@asynccontextmanager
async def operator_token(connection: Connection, community: str) -> AsyncIterator[str]:
    """Grant an operator's token for one command. If that is killed, only a hash that nobody can use is left."""
    # As if it reported watermarks, or the gateway would keep one for it.
    adapter = Adapter(f"{OPERATOR}-{secrets.token_hex(4)}", OPERATOR, [community], reports_watermarks=True)
    await grant(connection, adapter, token := new_token())
    try:
        yield token
    finally:
        # Not revoked, which is remembered for ever: no file holds this one.
        await connection.execute("DELETE FROM tokens WHERE adapter = $1", adapter.name)
        await connection.execute("DELETE FROM adapters WHERE name = $1", adapter.name)
