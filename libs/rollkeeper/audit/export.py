"""Making a bundle from a game's stored events."""

import base64
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Final

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rollkeeper.audit.bundle import FORMAT, NO_EVENT, VERSION, Bundle, EventRecord, packed, readable, signed_bytes
from rollkeeper.audit.cited import cited_in
from rollkeeper.audit.hashchain import Entry, digest_of
from rollkeeper.engine.audience import SPECTATOR, may_see
from rollkeeper.engine.events import Event, by_command, decode
from rollkeeper.v1.dice_pb2 import DiceRolled, RoundAwaited
from rollkeeper.v1.table_pb2 import Ended, PhaseOpened

# Of events as they are stored. Their readable forms take three times as much again, and prove nothing.
MOST_READABLE_BYTES: Final = 24 * 2**20


def make_bundle(
    code: str,
    entries: Sequence[Entry],
    names: Mapping[str, str],
    texts: Mapping[str, str],
    key: Ed25519PrivateKey,
) -> Bundle:
    events = [decode(entry.data) for entry in entries]
    over = isinstance(events[-1].body, Ended)
    events = events[: _settled(events)]
    shown = [may_see(SPECTATOR, event.audience, game_over=over) for event in events]
    cited = cited_in(event.body for event in compress(events, shown))
    is_readable = sum(len(entry.data) for entry in entries[: len(events)]) <= MOST_READABLE_BYTES
    bundle = Bundle(
        format=FORMAT,
        version=VERSION,
        code=code,
        names=_only(cited.names, names),
        luck=_only(cited.luck, texts),
        texts=_only(cited.texts, texts),
        events=[_record(entry, is_shown, is_readable) for entry, is_shown in zip(entries, shown, strict=False)],
        signer=key.public_key().public_bytes_raw().hex(),
        signature="",
    )
    bundle.signature = key.sign(signed_bytes(bundle)).hex()
    return bundle


def _only(ids: set[str], values: Mapping[str, str]) -> dict[str, str]:
    return {key: values[key] for key in sorted(ids) if key in values}


def _settled(events: list[Event]) -> int:
    """Count the events before the open phase's orders, whose very number is a secret."""
    settled = count = 0
    for group in by_command(events):
        count += len(group)
        if any(isinstance(event.body, PhaseOpened | RoundAwaited | DiceRolled | Ended) for event in group):
            settled = count
    return settled or count


def _record(entry: Entry, shown: bool, is_readable: bool) -> EventRecord:
    if not shown:
        return EventRecord(number=entry.version, digest=digest_of(entry.nonce, entry.data).hex(), head=entry.head.hex())
    event = readable(entry.data) if is_readable else None
    return EventRecord(
        number=entry.version,
        event=NO_EVENT if event is None else packed(event),
        nonce=entry.nonce.hex(),
        data=base64.b64encode(entry.data).decode(),
        head=entry.head.hex(),
    )
