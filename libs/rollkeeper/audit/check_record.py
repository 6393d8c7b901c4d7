"""Checking that a bundle's events are all there, in order, and unchanged."""

import base64
import json
from collections.abc import Callable
from contextlib import closing

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from rollkeeper.audit.bundle import Bundle, EventRecord, Uncheckable, Unsound, readable
from rollkeeper.audit.hashchain import digest_of, first_head, game_stream, next_head
from rollkeeper.audit.spreading import EVENTS_IN_A_STRETCH, Spread, confirmed
from rollkeeper.engine.events import Event, decode
from rollkeeper.v1 import log_pb2


def read_events(bundle: Bundle, advance: Callable[[int], object], spread: Spread | None) -> list[Event | None]:
    """Decode the events and check their numbering. None stands for a withheld event."""
    numbers = [record.number for record in bundle.events]
    for expected, number in enumerate(numbers, 1):
        if number == expected:
            continue
        if number < expected:
            raise Unsound(f"An event has been added: there is an extra event after event {expected - 1}.")
        if expected in numbers:
            raise Unsound(f"Events have been reordered: event {number} stands where {expected} should.")
        raise Unsound(f"Event {expected} has been dropped.")

    def stretch(start: int) -> list[EventRecord]:
        return bundle.events[start : start + EVENTS_IN_A_STRETCH]

    events: list[Event | None] = []
    starts = range(0, len(numbers), EVENTS_IN_A_STRETCH)
    with closing(confirmed(lambda start: bool([*map(_read, stretch(start))]), starts, spread)) as verdicts:
        for start, is_confirmed in zip(starts, verdicts, strict=True):
            events += map(_decoded if is_confirmed else _read, stretch(start))
            advance(len(events) - start)
    return events


def check_hashes(bundle: Bundle) -> None:
    head = first_head(game_stream(bundle.code))
    for record in bundle.events:
        nonce = bytes.fromhex(record.nonce or "")
        head = next_head(head, bytes.fromhex(record.digest) if record.digest else digest_of(nonce, _data(record)))
        if head.hex() != record.head:
            cause = "it was changed, added or moved, or the one before it was dropped"
            raise Unsound(f"Event {record.number} does not match its hash: {cause}.")


def _data(record: EventRecord) -> bytes:
    return base64.b64decode(record.data or "", validate=True)


def _decoded(record: EventRecord) -> Event | None:
    return decode(_data(record)) if record.data else None


def _read(record: EventRecord) -> Event | None:
    if record.digest and (record.data, record.nonce) == (None, None) and not record.event:
        return None
    if record.digest or not (record.data and record.nonce):
        raise Unsound(f"Event {record.number} must have either a digest, or a nonce and data.")
    try:
        data = _data(record)
        event, recorded = decode(data), readable(data) if record.event else None
    except (ValueError, DecodeError):
        raise Unsound(f"Event {record.number} has been changed: its data is not an event.") from None
    if recorded is not None and (shown := record.shown()) != recorded:
        try:
            json_format.ParseDict(shown, log_pb2.Event())
        except (json_format.ParseError, TypeError, ValueError, AttributeError):
            cause = "which this release cannot read. A newer one may"
            raise Uncheckable(f"Event {record.number} has a field or a value {cause}.") from None
        raise Unsound(f"Event {record.number} has been changed: {_difference(shown, recorded, 'event')}.")
    return event


def _difference(shown: object, recorded: object, path: str) -> str:
    if isinstance(shown, dict) and isinstance(recorded, dict):
        for key in shown | recorded:
            if shown.get(key) != recorded.get(key):
                return _difference(shown.get(key), recorded.get(key), f"{path}.{key}")
    if isinstance(shown, list) and isinstance(recorded, list) and len(shown) == len(recorded):
        at = next(n for n, item in enumerate(shown) if item != recorded[n])
        return _difference(shown[at], recorded[at], f"{path}[{at}]")
    return f"{path} reads {json.dumps(shown)[:80]}, but its data says {json.dumps(recorded)[:80]}"
