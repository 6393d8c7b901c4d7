"""Honest bundles, and the means to forge others."""

import base64
import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rollkeeper.audit.bundle import Bundle, Unsound, VerificationError, read_bundle, write_bundle
from rollkeeper.audit.export import make_bundle
from rollkeeper.audit.hashchain import Entry, digest_of, first_head, game_stream, next_head
from rollkeeper.audit.verify import Verification, verify
from rollkeeper.engine.events import Event, decode, encode
from rollkeeper.scenario.sandbox import CODE, HOST, Sandbox
from tests.support.tables import do, signed_up

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
SIGNER = KEY.public_key().public_bytes_raw()


def bundle_of(box: Sandbox, events: Sequence[Event] | None = None, key: Ed25519PrivateKey = KEY) -> Bundle:
    """Hashed and signed as the server would, whatever the events are."""
    head, random, entries = first_head(game_stream(CODE)), Random(0), []
    for version, event in enumerate(box.events if events is None else events, 1):
        nonce, data = random.randbytes(16), encode(event)
        head = next_head(head, digest_of(nonce, data))
        entries.append(Entry(version, nonce, data, head))
    return make_bundle(CODE, entries, box.labels, box.texts, key)


def mid_game() -> Sandbox:
    """Round 2 of Classic, after one battle, with an order in."""
    box = signed_up(players=["Ana", "Bo", "Cy", "Dee", "Zoë"], signer=SIGNER, idle_limit=0, chain_length=2)
    do(box, HOST, "start")
    do(box, "Ana", "ally Bo")
    do(box, "Bo", "ally Ana")
    box.run_out_the_clock()
    do(box, "Ana", "team lie low")
    do(box, "Cy", "attack Dee")
    box.run_out_the_clock()
    do(box, "Ana", "attack Zoë", message_id="9")
    return box


def finished() -> Sandbox:
    box = mid_game()
    while not box.table.over:
        box.run_out_the_clock()
    return box


def document_of(box: Sandbox, events: Sequence[Event] | None = None) -> dict:
    return json.loads(write_bundle(bundle_of(box, events)))


def forged(box: Sandbox, kind: type, change: Callable, which: int = 0) -> dict:
    """What the key's holder could make: one event changed, with the hashes and the signature redone."""
    events = deepcopy(box.events)
    change([event.body for event in events if isinstance(event.body, kind)][which])
    return document_of(box, events)


def signed(document: dict, key: Ed25519PrivateKey = KEY) -> dict:
    """Signed by the words of docs/bundles.md."""
    unsigned = {name: value for name, value in document.items() if name != "signature"}
    data = json.dumps(unsigned, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
    return unsigned | {"signature": key.sign(data).hex()}


def records(document: dict, kind: type) -> list[dict]:
    shown = (record for record in document["events"] if "data" in record)
    return [record for record in shown if isinstance(decode(base64.b64decode(record["data"])).body, kind)]


def in_turn(function: Callable, items: range):
    """Stands in for worker processes."""
    yield from map(function, items)


def check(document: dict | bytes, **posted: str) -> Verification:
    return verify(read_bundle(document if isinstance(document, bytes) else json.dumps(document).encode()), **posted)


def fault(document: dict | bytes, kind: type[VerificationError] = Unsound, **posted: str) -> str:
    with pytest.raises(kind) as unsound:
        check(document, **posted)
    return str(unsound.value)
