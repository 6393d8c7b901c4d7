"""The names and words that the log cites by id. Deleting a row breaks no proof."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from google.protobuf.message import Message as Proto

from rollkeeper.engine.reader import Name, StoredText
from rollkeeper.messages import UnfilledSpans, label_of
from rollkeeper.placeholders import PREFIX, placeholders_in, spell_out
from rollkeeper.store.database import Connection, columns
from rollkeeper.streams import community_stream
from rollkeeper.v1.gateway_pb2 import GameView
from rollkeeper.v1.message_pb2 import Message, Player

# As `new_id` makes them. A bot has an id of another kind, and no account.
_ISSUED = re.compile("[0-9a-f]{24}")


async def add(
    connection: Connection, names: Sequence[tuple[str, Name]], texts: Sequence[tuple[str, StoredText]]
) -> None:
    """Insert names and texts, but none for a person who was forgotten while their command was on its way."""
    forgotten = await hold_people(connection, {row.person for _, row in names} | {row.person for _, row in texts})
    await connection.execute(
        """
        WITH named AS (
            INSERT INTO names (code, id, person, label)
            SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[])
        )
        INSERT INTO texts (code, id, person, nonce, body)
        SELECT * FROM unnest($5::text[], $6::text[], $7::text[], $8::bytea[], $9::text[])
        """,
        *(columns((code, *row) for code, row in names if row.person not in forgotten) or [()] * 4),
        *(columns((code, *row) for code, row in texts if row.person not in forgotten) or [()] * 5),
    )


async def labels_in(connection: Connection, codes: Collection[str]) -> dict[str, dict[str, str]]:
    labels: dict[str, dict[str, str]] = {code: {} for code in codes}
    query = "SELECT code, id, label FROM names WHERE code = ANY($1::text[])"
    for code, name_id, label in await connection.fetch(query, list(codes)):
        labels[code][name_id] = label
    return labels


async def texts_by_id(connection: Connection, ids: Collection[str]) -> dict[str, str]:
    query = "SELECT id, body FROM texts WHERE id = ANY($1::text[])"
    return await _pairs(connection, query, list(ids)) if ids else {}


async def labels_by_id(connection: Connection, ids: Collection[str]) -> dict[str, str]:
    query = "SELECT id, label FROM names WHERE id = ANY($1::text[])"
    return await _pairs(connection, query, list(ids)) if ids else {}


async def member_names(connection: Connection, community: str) -> list[Name]:
    """Return the names that the placeholders in a community's files stand for."""
    query = f"SELECT id, person, label FROM names WHERE code = $1 AND starts_with(id, '{PREFIX}')"
    return [Name(*row) for row in await connection.fetch(query, community_stream(community))]


async def with_member_names(connection: Connection, community: str, labels: Mapping[str, str]) -> dict[str, str]:
    """Add the current member names to the labels. An erased name must be typed as it is then shown."""
    others = {name_id: label for name_id, label in labels.items() if not name_id.startswith(PREFIX)}
    return others | {each.id: each.label for each in await member_names(connection, community)}


async def fill_placeholders(connection: Connection, message: Proto) -> None:
    spell_out(message, await labels_by_id(connection, placeholders_in(message)))


async def fill_in(connection: Connection, messages: Iterable[Message]) -> None:
    await fill_spans(connection, UnfilledSpans(messages))


async def fill_view(connection: Connection, view: GameView) -> None:
    """Fill in the teams' names and the words that a view cites: a host's notes, and the viewer's orders and choices."""
    worded = [each.button for each in view.orders if any(span.text_id for span in each.button.label)]
    offered = [each.button for each in view.choices if each.button.label[-1].text_id]
    cited = [*(seat.details for seat in view.seats if seat.details), *(each.label for each in (*worded, *offered))]
    messages = [Message(spans=spans) for spans in cited]
    await fill_in(connection, messages)
    for spans, message in zip(cited, messages, strict=True):
        del spans[:]
        spans.extend(message.spans)
    for button in worded:
        button.line = "".join(span.text or span.quote or f"#{span.player.seat}" for span in button.label)


async def fill_spans(connection: Connection, unfilled: UnfilledSpans) -> None:
    unfilled.fill(await labels_by_id(connection, unfilled.names), await texts_by_id(connection, unfilled.texts))


async def name(connection: Connection, players: Sequence[Player]) -> None:
    labels = await labels_by_id(connection, {player.name_id for player in players})
    for player in players:
        player.name = label_of(player.name_id, labels)


async def _pairs(connection: Connection, query: str, argument: object) -> dict[str, str]:
    return {row[0]: row[1] for row in await connection.fetch(query, argument)}


async def hold_people(connection: Connection, ids: Collection[str]) -> set[str]:
    """Lock people against linking and forgetting until the transaction ends, and return any already forgotten."""
    query = """
        SELECT id FROM unnest($1::text[]) AS id LEFT JOIN links ON merged = id
        JOIN accounts a ON a.person = coalesce(links.person, id) FOR KEY SHARE OF a
    """
    missing = set(filter(_ISSUED.fullmatch, ids))
    # Twice, because the first look misses someone whose link it waited for.
    for _ in range(2):
        if missing:
            missing -= {row[0] for row in await connection.fetch(query, list(missing))}
    return missing
