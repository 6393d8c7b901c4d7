"""The names and words that the log cites by id. Deleting a row breaks no proof."""

from collections.abc import Collection, Iterable, Sequence

from rollkeeper.engine.reader import Name, Text
from rollkeeper.messages import all_spans, fill, label_of
from rollkeeper.store.database import Connection
from rollkeeper.v1.message_pb2 import Message, Player


async def add_names(connection: Connection, names: Iterable[tuple[str, Name]]) -> None:
    rows = [(code, *each) for code, each in names]
    await connection.executemany("INSERT INTO names (code, id, person, label) VALUES ($1, $2, $3, $4)", rows)


async def add_texts(connection: Connection, texts: Iterable[tuple[str, Text]]) -> None:
    query = "INSERT INTO texts (code, id, person, nonce, body) VALUES ($1, $2, $3, $4, $5)"
    await connection.executemany(query, [(code, *text) for code, text in texts])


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


def cited(messages: Iterable[Message]) -> tuple[set[str], set[str]]:
    """The ids of the names and of the texts that are still to be filled in."""
    spans = [span for message in messages for span in all_spans(message)]
    names = {span.player.name_id for span in spans if not span.player.name}
    return names - {""}, {span.text_id for span in spans} - {""}


async def fill_in(connection: Connection, messages: Sequence[Message]) -> None:
    name_ids, text_ids = cited(messages)
    names, texts = await labels_by_id(connection, name_ids), await texts_by_id(connection, text_ids)
    for message in messages:
        fill(message, names, texts)


async def name(connection: Connection, players: Sequence[Player]) -> None:
    labels = await labels_by_id(connection, {player.name_id for player in players})
    for player in players:
        player.name = label_of(player.name_id, labels)


async def _pairs(connection: Connection, query: str, argument: object) -> dict[str, str]:
    return {row[0]: row[1] for row in await connection.fetch(query, argument)}
