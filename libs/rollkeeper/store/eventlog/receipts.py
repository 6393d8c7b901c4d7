"""First answers, kept so that a repeated command gets the same one and changes nothing."""

from collections.abc import Collection, Sequence
from typing import Final

from google.protobuf.any_pb2 import Any

from rollkeeper.audit.cited import cited_in
from rollkeeper.commands.codes import receipt_key
from rollkeeper.durations import DAY
from rollkeeper.messages import all_spans, given_name, players_in
from rollkeeper.store.database import Connection, replicated
from rollkeeper.v1.bus_pb2 import Outcome, Receipt, Sender

KEPT_FOR: Final = 7 * DAY


def keys_of(sender: Sender, command_id: str) -> list[bytes]:
    """Return a command's receipt keys: the sender's own, then those of the ids that they had before linking."""
    return [receipt_key(person, command_id) for person in (sender.person, *sender.former[:])]


def redact(outcome: Outcome, line: str, files: Sequence[Any] = ()) -> bytes:
    """Serialise an outcome without names, and with the sender's words reduced to offsets in the line or files."""
    places = {name_id: f"#{place}" for place, name_id in enumerate(_names_in(files))} if files else {}
    receipt = Receipt(reply=outcome.reply, version=outcome.version)
    for span in all_spans(receipt.reply.message):
        kind = span.WhichOneof("kind")
        if kind == "player":
            player = span.player
            player.name, player.name_id = "", places.get(player.name_id, player.name_id)
        elif kind == "quote":
            start = line.find(span.quote)
            start = start if start >= 0 else line.lower().find(span.quote.lower())
            receipt.excerpts.add(start=max(start, 0), end=start + len(span.quote) if start >= 0 else 0)
            span.quote = ""
    return receipt.SerializeToString()


def restore_words(answer: bytes, line: str, files: Sequence[Any] = ()) -> Outcome:
    receipt = Receipt.FromString(answer)
    quotes = (span for span in all_spans(receipt.reply.message) if span.HasField("quote"))
    for span, excerpt in zip(quotes, receipt.excerpts, strict=True):
        span.quote = line[excerpt.start : excerpt.end] or "…"
    names = {f"#{place}": name_id for place, name_id in enumerate(_names_in(files))}
    for player in players_in(receipt.reply.message):
        if player.name_id.startswith("#"):
            player.name_id = names.get(player.name_id, given_name("…"))
    return Outcome(reply=receipt.reply, version=receipt.version)


def _names_in(files: Sequence[Any]) -> list[str]:
    """Return the names in a command's files. A refusal quotes them as written, since it keeps no names."""
    return sorted(cited_in(files).names - {""}) if files else []


async def find(connection: Connection, keys: Collection[bytes]) -> dict[bytes, bytes]:
    rows = await connection.fetch("SELECT key, answer FROM receipts WHERE key = ANY($1::bytea[])", list(keys))
    return {row[0]: row[1] for row in rows}


async def find_replicated(connection: Connection, keys: Collection[bytes]) -> list[bytes]:
    """Find receipts, and wait until any standby has them. Rewriting the rows is what makes it wait."""
    query = "UPDATE receipts SET kept_at = kept_at WHERE key = ANY($1::bytea[]) RETURNING answer"
    async with replicated(connection):
        return [row[0] for row in await connection.fetch(query, list(keys))]
