"""First answers, kept so that a repeated command gets the same one and changes nothing."""

from collections.abc import Collection, Mapping, Sequence
from typing import Final

from google.protobuf.any_pb2 import Any

from rollkeeper.audit.cited import cited_in
from rollkeeper.commands.codes import receipt_key
from rollkeeper.durations import DAY
from rollkeeper.messages import all_spans, given_name, players_in
from rollkeeper.store.database import Connection, add_rows, replicated_transaction
from rollkeeper.v1.bus_pb2 import Outcome, Receipt, Sender

KEPT_FOR: Final = 7 * DAY


def keys_of(sender: Sender, command_id: str) -> list[bytes]:
    """Its own first. An earlier copy may have been answered before they linked their accounts."""
    return [receipt_key(person, command_id) for person in (sender.person, *sender.former[:])]


def redact(outcome: Outcome, line: str, files: Sequence[Any] = ()) -> bytes:
    """The outcome without names, and with the sender's own words reduced to where they stand in the line or files."""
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
    """A refusal can cite these as they were written, since a refused order keeps no names."""
    return sorted(cited_in(files).names - {""}) if files else []


async def find(connection: Connection, keys: Collection[bytes]) -> dict[bytes, bytes]:
    rows = await connection.fetch("SELECT key, answer FROM receipts WHERE key = ANY($1::bytea[])", list(keys))
    return {row[0]: row[1] for row in rows}


async def find_replicated(connection: Connection, keys: Collection[bytes]) -> list[bytes]:
    """`find`, for a reader that commits nothing else. Rewriting the rows makes it wait for any standby to have them."""
    query = "UPDATE receipts SET kept_at = kept_at WHERE key = ANY($1::bytea[]) RETURNING answer"
    async with replicated_transaction(connection):
        return [row[0] for row in await connection.fetch(query, list(keys))]


async def keep(connection: Connection, answers: Mapping[bytes, bytes]) -> None:
    """Fails on a key that is there already, which is how a race between two copies is lost."""
    await add_rows(connection, "receipts", ("key", "answer"), list(answers.items()))
