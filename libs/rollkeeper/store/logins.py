"""One-time links into the console, and the sessions that they open. Only a secret's hash is stored."""

import secrets
from typing import Final, Literal, NamedTuple, TypeAlias

from rollkeeper.engine.names import fold
from rollkeeper.store.adapters import Adapter
from rollkeeper.store.database import Connection
from rollkeeper.store.digests import digest_of
from rollkeeper.store.directory import new_id

# The platform, and the adapter, of whoever plays in the console.
WEB: Final = "web"
WEB_ADAPTER: Final = Adapter(WEB, WEB, None, reports_watermarks=True)
LINK_MINUTES: Final = 60
SESSION_DAYS: Final = 7

# What the operator has granted. A player may still be staff by a role in their community.
Grant: TypeAlias = Literal["player", "staff", "operator"]


class Invitation(NamedTuple):
    community: str
    granted: Grant = "player"
    # Either someone who asked in chat, or a name that the operator gave. With neither, the page asks for a name.
    person: str = ""
    name: str = ""


class Session(NamedTuple):
    community: str
    granted: Grant
    account: str
    person: str
    name: str


async def invite(connection: Connection, console_url: str, invitation: Invitation) -> str:
    """Gives the link. A person's earlier one stops working."""
    # Letters and digits only: in chat, `__` is markup, and a last `-` is not taken for part of the link.
    secret = secrets.token_hex(20)
    await connection.execute(
        """
        WITH stale AS (DELETE FROM logins WHERE until < now() OR (person = $4 AND person <> ''))
        INSERT INTO logins VALUES ($1, $2, $3, $4, $5, now() + make_interval(mins => $6))
        """,
        digest_of(secret),
        *invitation,
        LINK_MINUTES,
    )
    return f"{console_url}/login/{secret}"


async def find_invitation(connection: Connection, secret: str) -> Invitation | None:
    """With the person's name filled in. None once it is used or out of date, or its person is forgotten."""
    row = await connection.fetchrow(
        """
        SELECT l.community, granted, coalesce(a.person, ''), coalesce(a.name, l.name) FROM logins l
        LEFT JOIN accounts a ON a.person = coalesce((SELECT person FROM links WHERE merged = l.person), l.person)
        WHERE digest = $1 AND until > now() AND (l.person = '' OR a.person IS NOT NULL) ORDER BY a.platform LIMIT 1
        """,
        digest_of(secret),
    )
    return Invitation(*row) if row else None


class NameTaken(Exception):
    """The link is still unused."""


async def open_session(connection: Connection, secret: str, invitation: Invitation, typed_name: str) -> str | None:
    """Uses the link up, and gives the session's secret. None if someone else was quicker."""
    session = secrets.token_urlsafe(32)
    async with connection.transaction():
        if not await connection.fetchval("DELETE FROM logins WHERE digest = $1 RETURNING true", digest_of(secret)):
            return None
        await connection.execute(
            """
            WITH stale AS (DELETE FROM sessions WHERE until < now())
            INSERT INTO sessions VALUES ($1, $2, $3, $4, $5, now() + make_interval(days => $6))
            """,
            digest_of(session),
            invitation.community,
            WEB,
            await _web_account(connection, invitation, typed_name),
            invitation.granted,
            SESSION_DAYS,
        )
    return session


async def find_session(connection: Connection, secret: str) -> Session | None:
    query = """
        SELECT community, granted, account, person, name FROM sessions
        JOIN accounts USING (community, platform, account) WHERE digest = $1 AND until > now()
    """
    row = await connection.fetchrow(query, digest_of(secret))
    return Session(*row) if row else None


async def close_session(connection: Connection, secret: str) -> None:
    await connection.execute("DELETE FROM sessions WHERE digest = $1", digest_of(secret))


async def revoke_all(connection: Connection) -> int:
    """Ends every session and cancels every link. Gives the number of sessions."""
    return len(await connection.fetch("WITH links AS (DELETE FROM logins) DELETE FROM sessions RETURNING 1"))


async def _web_account(connection: Connection, invitation: Invitation, typed_name: str) -> str:
    """Someone who comes from chat is the same person here, since only they were sent the link."""
    community, granted, person, name = invitation
    # Only the operator can say who someone is, so a guest who names themself must be new.
    may_return, name = bool(name) or granted == "operator", name or typed_name
    query = "SELECT account FROM accounts WHERE platform = $1 AND person = $2"
    known: str | None = await connection.fetchval(query, WEB, person)
    # With the community in it, because one adapter serves them all.
    account = known or (f"{community}/person:{person}" if person else f"{community}/name:{fold(name) or name}")
    entered = await connection.fetchval(
        """
        INSERT INTO accounts (community, platform, account, person, name, name_key) VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (community, platform, account) DO UPDATE SET name = excluded.name, name_key = excluded.name_key
        WHERE $7 RETURNING true
        """,
        community,
        WEB,
        account,
        person or new_id(),
        name,
        fold(name),
        may_return,
    )
    if not entered:
        raise NameTaken
    return account
