import base64
import json
from copy import deepcopy
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from rollkeeper.audit import check_record
from rollkeeper.audit.bundle import LARGEST_BUNDLE, Uncheckable, VerificationError, write_bundle
from rollkeeper.audit.hashchain import digest_of
from rollkeeper.dice.scheme import sha256
from rollkeeper.engine.audience import NOBODY
from rollkeeper.engine.events import pack
from rollkeeper.v1.classic_pb2 import ClassicAttack, ClassicPartiesFormed
from rollkeeper.v1.dice_pb2 import ChainCommitted, DiceRolled, SaltFixed
from rollkeeper.v1.table_pb2 import BattleFought, Ended, PhaseOpened, Seated, TableCommand
from tests.support.tables import logged
from tests.unit.audit.support import bundle_of, check, document_of, fault, finished, forged, mid_game, records, signed

GAME = finished()
EVENTS = len(GAME.events)


@pytest.fixture
def document() -> dict:
    return document_of(GAME)


def setting(field: str, value):
    return lambda body: setattr(body, field, value)


def test_changing_any_face_in_the_readable_form_names_the_event_and_the_field(document):
    for record in records(document, DiceRolled):
        for index, roll in enumerate(record["event"]["body"]["rolls"]):
            roll["face"] += 1
            assert f"Event {record['number']} has been changed: event.body.rolls[{index}].face reads" in fault(document)
            roll["face"] -= 1


def test_changing_any_events_readable_form_names_it(document):
    for record in document["events"]:
        record["event"]["at_us"] += "0"
        assert fault(document).startswith(f"Event {record['number']} has been changed: event.at_us reads")
        record["event"]["at_us"] = record["event"]["at_us"][:-1]


def test_changing_any_events_bytes_and_readable_form_together_breaks_its_hash(document):
    later = document_of(GAME, [replace(event, at=event.at + 1) for event in GAME.events])
    for index, other in enumerate(later["events"]):
        events = list(document["events"])
        events[index] = events[index] | {"data": other["data"], "event": other["event"]}
        assert fault(document | {"events": events}).startswith(f"Event {index + 1} does not match its hash")


def test_redoing_the_hashes_without_the_key_breaks_the_signature(document):
    rehashed = document_of(GAME, [replace(GAME.events[0], at=0), replace(GAME.events[1], at=0), *GAME.events[2:]])
    assert fault(rehashed | {"signature": document["signature"]}).startswith("The signature does not match")


def test_signing_with_another_key_contradicts_the_opening():
    data = write_bundle(bundle_of(GAME, key=Ed25519PrivateKey.from_private_bytes(b"x" * 32)))
    assert fault(data) == "The signer is not the one that the game named when it opened."


@pytest.mark.rules("G-12")
def test_not_even_the_keys_holder_can_change_any_roll():
    for which, rolled in enumerate(logged(GAME, DiceRolled)):
        for index, roll in enumerate(rolled.rolls):
            face = roll.face % roll.sides + 1
            changed = forged(GAME, DiceRolled, lambda d, i=index, f=face: setattr(d.rolls[i], "face", f), which)
            expected = f"Roll {roll.number} has been changed: it shows {face}, but the dice give {roll.face}."
            assert fault(changed) == expected


@pytest.mark.parametrize("box", [GAME, mid_game()], ids=["finished", "in play"])
@pytest.mark.parametrize(
    ("kind", "change", "named"),
    [
        (DiceRolled, setting("link_index", 2), "A link was skipped"),
        (DiceRolled, lambda dice: dice.ClearField("rolls"), "A link was skipped"),
        (DiceRolled, setting("link", logged(GAME, DiceRolled)[1].link), "is not the next one from the commitment"),
        (DiceRolled, lambda dice: dice.rolls.pop(0), "where roll 1 is due"),
        (DiceRolled, lambda dice: dice.rolls[0].ClearField("sides"), "a d0"),
        (BattleFought, lambda battle: setattr(battle.bouts[0].attack[0], "face", 101), "misquotes it"),
        (ChainCommitted, setting("commitment", sha256(b"other")), "is not the digest of the joiner's message"),
        (Seated, setting("luck", sha256(b"chosen")), "is not what the joiner gave"),
        (SaltFixed, setting("salt", sha256(b"chosen")), "does not follow from the players' luck"),
        (
            SaltFixed,
            lambda fixed: fixed.CopyFrom(SaltFixed(salt=sha256(b""))),
            "does not follow from the players' luck",
        ),
        (TableCommand, lambda command: setattr(command.open, "code", "OTHER"), "does not open the game"),
    ],
)
def test_forged_dice_are_named_even_with_the_hashes_and_signature_redone(box, kind, change, named):
    assert named in fault(forged(box, kind, change))


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        (Ended, lambda ended: ended.winners.append(2)),
        (BattleFought, lambda battle: battle.ClearField("harmed")),
        (ClassicPartiesFormed, lambda formed: formed.parties[0].seats.append(3)),
        (PhaseOpened, setting("due_at_us", 5)),
    ],
)
def test_a_ruling_against_the_rules_is_named(kind, change):
    number = next(n for n, event in enumerate(GAME.events, 1) if isinstance(event.body, kind))
    expected = f"Event {number} does not follow from the rules: they give a different {kind.__name__} "
    assert fault(forged(GAME, kind, change)).startswith(expected)


@pytest.mark.parametrize(("target", "named"), [(3, "they refuse it (illegal_order)"), (5, "a different DiceRolled")])
def test_a_rewritten_order_no_longer_explains_what_followed(target, named):
    attack = next(n for n, command in enumerate(logged(GAME, TableCommand)) if command.order.seat == 3)
    rewritten = forged(GAME, TableCommand, lambda c: c.order.body.CopyFrom(pack(ClassicAttack(seat=target))), attack)
    assert named in fault(rewritten)


def test_dropping_any_event_is_named(document):
    events = document["events"]
    for index in range(EVENTS - 1):
        dropped = document | {"events": events[:index] + events[index + 1 :]}
        assert fault(dropped) == f"Event {index + 1} has been dropped."
    assert "they give Ended where the record has nothing" in fault(document | {"events": events[:-1]})


def test_adding_an_event_anywhere_is_named(document):
    events = document["events"]
    for index in range(1, EVENTS + 1):
        added = document | {"events": events[:index] + events[index - 1 :]}
        assert fault(added).endswith(f"there is an extra event after event {index}.")


def test_swapping_any_two_neighbours_is_named(document):
    for index in range(EVENTS - 1):
        events = list(document["events"])
        events[index : index + 2] = events[index + 1], events[index]
        assert fault(document | {"events": events}).startswith(f"Events have been reordered: event {index + 2} ")


def test_the_keys_holder_cannot_drop_repeat_or_move_any_ruling():
    events = GAME.events
    for at in (at for at, event in enumerate(events[:-1]) if not isinstance(event.body, TableCommand)):
        before, this, after = events[:at], events[at], events[at + 1 :]
        for changed in ([*before, *after], [*before, this, this, *after], [*before[:-1], this, before[-1], *after]):
            assert fault(document_of(GAME, changed))


def test_a_record_that_the_keys_holder_cut_short_is_caught_by_the_posted_head(document):
    early = document_of(mid_game())
    assert check(early, head=early["events"][-1]["head"]).rolls
    assert "The head posted in chat" in fault(early, Uncheckable, head=document["events"][-1]["head"])


def test_a_finished_game_cannot_withhold_an_order_to_escape_the_rules(document):
    index = next(n for n, event in enumerate(GAME.events) if not event.audience.everyone)
    record = document["events"][index]
    digest = digest_of(bytes.fromhex(record["nonce"]), base64.b64decode(record["data"]))
    document["events"][index] = {"number": index + 1, "digest": digest.hex(), "head": record["head"]}
    assert fault(signed(document)) == f"The game is over, but event {index + 1} is still withheld."


def test_a_game_in_play_cannot_withhold_the_rolls_of_a_battle():
    box = mid_game()
    events = [replace(e, audience=NOBODY) if isinstance(e.body, DiceRolled) else e for e in box.events]
    assert "misquotes it" in fault(document_of(box, events))


def test_changing_a_name_or_lucky_words_is_caught(document):
    assert fault(document | {"names": dict.fromkeys(document["names"], "Eve")}).startswith("The signature")
    assert fault(signed(document | {"luck": dict.fromkeys(document["luck"], "1\nx")})).startswith("The luck in event 3")


BAD_FILES = {
    "empty": (lambda _: b"", "not JSON"),
    "truncated": (lambda data: data[: len(data) // 2], "cut short"),
    "a picture": (lambda _: b"\x89PNG\r\n\x1a\n\x81", "not JSON"),
    "foreign": (lambda _: b'{"name": "left-pad"}', "not a Rollkeeper bundle"),
    "saved in another code page": (lambda data: data.decode().encode("mac-roman"), "an unknown encoding"),
    "a list": (lambda _: b"[]", "not a Rollkeeper bundle"),
    "oversized": (lambda data: data.ljust(LARGEST_BUNDLE + 1), "over the limit of 256 MiB"),
    "newer": (lambda data: data.replace(b'"version": 1', b'"version": 2'), "A newer release"),
    "repeated key": (lambda data: data.replace(b'"code"', b'"code": "X", "code"', 1), "the same key twice"),
    "unknown key": (lambda data: data.replace(b'"code"', b'"note": 1, "code"', 1), "unknown field `note`"),
    "null": (lambda data: data.replace(b'"nonce"', b'"digest": null, "nonce"', 1), "event 1 has a null"),
    "lone surrogate": (lambda data: data.replace(b'"Ana"', b'"\\ud800"', 1), "not JSON"),
    "endless nesting": (lambda _: b"[" * 100_000, "not JSON"),
    "deep events": (lambda data: data.replace(b'"1"', b'{"event":' * 70 + b"{}" + b"}" * 70, 1), "nested too deeply"),
    "repeated in an event": (lambda data: data.replace(b'"at_us"', b'"at_us": "9", "at_us"', 1), "the same key twice"),
    "surrogate in an event": (lambda data: data.replace(b'"1"', b'"\\ud800"', 1), "not JSON"),
    "deep event": (lambda data: data.replace(b'"1"', b"[" * 500 + b"]" * 500, 1), "nested too deeply"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_file_that_is_no_bundle_is_refused_with_the_cause(kind):
    spoil, cause = BAD_FILES[kind]
    assert cause in fault(spoil(write_bundle(bundle_of(GAME))), Uncheckable)


@pytest.mark.parametrize("event", [None, 5, "{}", [{}]])
def test_a_readable_form_that_is_no_object_is_malformed(document, event):
    document["events"][1]["event"] = event
    assert "malformed: Expected `object`" in fault(signed(document), Uncheckable)


def test_the_signature_covers_a_readable_form_that_cannot_be_compared(document, monkeypatch):
    """An outside game's may hold any JSON, even a field that is called `event`."""
    monkeypatch.setattr(check_record, "readable", lambda _: None)
    odd = {"z": [1e22, 1e-7, -0.0, 2**70], "event": {"é\x7f\x1f\u2028😀": {"event": {}}}, "a": None}
    document["events"][1]["event"] = odd
    document["names"] |= {"😀": "\x7f\x00\b\u2028/", "\uffff": "", "event": ""}
    document = signed(document)
    assert check(document).over
    odd["event"]["more"] = 1
    assert "The signature does not match" in fault(document)


def test_a_bundle_with_no_events_opens_no_game(document):
    assert "does not open the game" in fault(document | {"events": []})


def places(value) -> list[tuple[dict | list, object]]:
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    return [place for key in keys for place in [(value, key), *places(value[key])]]


def mutate(document: dict, random: Random) -> None:
    holder, key = random.choice(places(document))
    value, way = holder[key], random.randrange(4)
    if way == 0:
        del holder[key]
    elif way == 1 and isinstance(value, dict):
        value[random.choice(["digest", "event", "x"])] = random.choice([None, "0" * 64, {}])
    elif way < 3 and isinstance(value, str) and value:
        at = random.randrange(len(value))
        holder[key] = value[:at] + random.choice("0aZ/=é") + value[at + 1 :]
    else:
        holder[key] = random.choice([None, True, 0, 1.0, -1, 2**70, float("nan"), "", "x", [], {}, [value]])


@pytest.mark.parametrize("box", [GAME, mid_game()], ids=["finished", "in play"])
def test_no_random_change_to_a_bundle_verifies_or_crashes_the_verifier(box):
    honest, random = document_of(box), Random(1)
    for _ in range(200):
        document = deepcopy(honest)
        mutate(document, random)
        assert json.dumps(document) == json.dumps(honest) or fault(document, VerificationError)


def test_no_flipped_bit_in_an_events_bytes_verifies_or_crashes_the_verifier(document):
    random = Random(2)
    for _ in range(200):
        events = list(document["events"])
        index = random.randrange(EVENTS)
        data = bytearray(base64.b64decode(events[index]["data"]))
        data[random.randrange(len(data))] ^= 1 << random.randrange(8)
        # Without its readable form, the change gets past the first check and reaches the rest.
        events[index] = {name: events[index][name] for name in ("number", "nonce", "head")}
        events[index]["data"] = base64.b64encode(data).decode()
        assert fault(signed(document | {"events": events}), VerificationError)
