"""The web chat's history. The referee's side is its feed, which cites people by id; only what they sent is added."""

from collections.abc import Collection, Iterable, Mapping
from typing import Final, NamedTuple

from rollkeeper.commands.codes import as_code
from rollkeeper.community.people import WEB
from rollkeeper.community.talk.lines import EVERYONE, TalkLine
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import talk
from rollkeeper.store.directory.holders import links_of
from rollkeeper.store.eventlog import feeds, words
from rollkeeper.v1.gateway_pb2 import STATUS_REFUSED, Reply
from rollkeeper.v1.message_pb2 import Message

MOST_SHOWN: Final = 100
MOST_LINES_KEPT: Final = 100
_LOCK: Final = "hashtext('web lines'), hashtext($1)"


class TranscriptEntry(NamedTuple):
    id: str
    at: int
    game: str
    message: Message
    is_private: bool
    # The line that it answers, if it is an answer.
    line: str = ""
    is_refusal: bool = False
    message_id: str | None = None
    talk: TalkLine | None = None


class Sent(NamedTuple):
    """A line that is kept."""

    room: int
    # None until it is answered.
    reply: Reply | None


async def add_line(
    connection: Connection, community: str, account: str, room: int, line: str, message_id: str | None = None
) -> int | None:
    """Store a line once for each message, and return its id, or None if the account has just been forgotten."""
    async with connection.transaction():
        await connection.execute(f"SELECT pg_advisory_xact_lock_shared({_LOCK})", community)
        added: int | None = await connection.fetchval(
            """
            WITH oldest AS (
                DELETE FROM web_lines
                WHERE id IN (SELECT id FROM web_lines WHERE account = $3 ORDER BY id DESC OFFSET $6::integer - 1)
                    AND (message_id = $7) IS NOT true
            )
            INSERT INTO web_lines (community, account, room, position, line, message_id)
            SELECT community, account, $4, coalesce((SELECT position FROM feeds WHERE adapter = $2), 0), $5, $7
            FROM accounts WHERE (community, platform, account) = ($1, $2, $3) FOR KEY SHARE
            ON CONFLICT (account, message_id) DO UPDATE SET room = web_lines.room RETURNING id
            """,
            community,
            WEB,
            account,
            room,
            line,
            MOST_LINES_KEPT,
            message_id,
        )
    return added


async def find_line(connection: Connection, account: str, message_id: str) -> Sent | None:
    query = "SELECT room, reply FROM web_lines WHERE account = $1 AND message_id = $2"
    row = await connection.fetchrow(query, account, message_id)
    return Sent(row[0], Reply.FromString(row[1]) if row[1] else None) if row else None


async def add_reply(connection: Connection, line: int | None, reply: Reply) -> bool:
    """Store a line's reply. Return False if it is secret, or someone has been forgotten since the line was sent."""
    kept = Reply(status=reply.status, game=reply.game, message=None if reply.message.secret else reply.message)
    query = "UPDATE web_lines SET reply = $2 WHERE id = $1 AND reply = '' RETURNING true"
    return bool(await connection.fetchval(query, line, kept.SerializeToString())) and not reply.message.secret


async def lock(connection: Connection, community: str) -> None:
    """Hold back the community's new lines until the transaction ends."""
    await connection.execute(f"SELECT pg_advisory_xact_lock({_LOCK})", community)


async def drop_awaited_replies(connection: Connection, community: str) -> None:
    """Discard the replies that are still to come, which may name someone who is being forgotten."""
    query = "UPDATE web_lines SET reply = $2 WHERE community = $1 AND reply = ''"
    await connection.execute(query, community, Reply(code="not_kept").SerializeToString())


async def read(
    connection: Connection, account: str, ids: Collection[str], room: int, room_id: str
) -> list[TranscriptEntry]:
    """Return the latest messages that the person with these ids may read in a room, oldest first, with names."""
    rows = await connection.fetch(
        f"""
        (SELECT position, 0 AS id, kept_at, messages, '' AS line, NULL AS message_id
         FROM unnest($2::text[] || $4::text) AS reader, LATERAL (
             SELECT * FROM feed_messages
             WHERE adapter = '{WEB}' AND recipient = reader AND reader <> '' AND home IN ('', $4)
             ORDER BY position DESC LIMIT $5) AS latest)
        UNION ALL
        SELECT position, id, kept_at, reply, line, message_id FROM web_lines WHERE account = $1 AND room = $3
        ORDER BY position DESC, id DESC LIMIT $5
        """,
        account,
        list(ids),
        room,
        room_id,
        MOST_SHOWN,
    )
    said, spoken = [], {}
    for position, line_id, at, content, line, message_id in reversed(rows):
        if line_id:
            reply = Reply.FromString(content)
            is_refusal = reply.status == STATUS_REFUSED
            # The room's own copy of a line of talk stands for it.
            if reply.message.spans or not line.casefold().startswith("say "):
                entry = f"line-{line_id}", at, reply.game, reply.message, True, line, is_refusal, message_id
                said.append(TranscriptEntry(*entry))
        else:
            sent = feeds.unpacked(position, content)[position]
            game, message = as_code(sent.code) or "", Message.FromString(sent.message)
            said.append(TranscriptEntry(f"said-{position}", at, game, message, not sent.to_room))
            if text := talk.line_id(sent.code, sent.message):
                spoken[said[-1].id] = text
    said = await _with_talk(connection, said, spoken, ids) if spoken else said
    await words.fill_in(connection, [each.message for each in said])
    return said


async def _with_talk(
    connection: Connection, said: Iterable[TranscriptEntry], spoken: Mapping[str, str], ids: Collection[str]
) -> list[TranscriptEntry]:
    """Mark the entries that are talk, and drop those that are erased or whose speaker the reader has blocked."""
    lines, blocked = await talk.find_all(connection, spoken.values()), await talk.blocked_by(connection, min(ids))
    linked = await links_of(connection, {line.speaker for line in lines.values()})
    shown = {
        line.id: line
        for line in lines.values()
        if line.speaker in ids or blocked.isdisjoint({EVERYONE, linked.get(line.speaker, line.speaker)})
    }
    marked = (each._replace(talk=shown.get(spoken.get(each.id, ""))) for each in said)
    return [each for each in marked if each.talk or each.id not in spoken]
