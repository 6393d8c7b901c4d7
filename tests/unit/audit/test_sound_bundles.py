import base64
import hashlib
import json

import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.replay import replay
from rollkeeper.audit.verify import verify
from rollkeeper.scenario.sandbox import HOST
from rollkeeper.v1.dice_pb2 import ChainCommitted, DiceRolled
from rollkeeper.v1.table_pb2 import PhaseOpened, TableCommand
from tests.support.tables import do, logged, signed_up
from tests.unit.audit.support import SIGNER, check, document_of, fault, finished, forged, mid_game, records, signed


def story(document: dict) -> str:
    bundle = read_bundle(json.dumps(document).encode())
    return "\n".join(message for _, message in replay(bundle, verify(bundle)))


def test_a_finished_game_verifies_with_all_its_chains_rolls_and_rulings():
    box = finished()
    report = check(document_of(box))
    assert (report.over, report.rules_unchecked, report.events) == (True, "", box.events)
    assert report.rolls == box.table.dice.rolls
    assert len(report.commitments) > 1


def test_the_hashes_and_the_signature_are_as_the_manual_says():
    document = document_of(finished())
    head = hashlib.sha256(b"rollkeeper stream game:SNDBX").digest()
    for record in document["events"]:
        digest = hashlib.sha256(bytes.fromhex(record["nonce"]) + base64.b64decode(record["data"])).digest()
        head = hashlib.sha256(head + digest).digest()
        assert record["head"] == head.hex()
    assert signed(document) == document


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_bundle_survives_being_reformatted_and_saved_again(encoding):
    text = json.dumps(document_of(finished()), indent=4, sort_keys=True, ensure_ascii=False)
    assert check(text.replace("\n", "\r\n").encode(encoding)).over


def test_a_game_verifies_during_sign_ups_and_after_an_abort():
    box = signed_up(signer=SIGNER)
    assert not check(document_of(box)).over
    do(box, HOST, "abort")
    assert story(document_of(box)).count("The host aborts") == 1


def test_forgetting_names_and_words_breaks_no_proof():
    box = finished()
    box.labels, box.texts = {}, {}
    assert "(forgotten) wins" in story(document_of(box))


@pytest.mark.rules("G-5")
def test_a_bundle_of_a_game_in_play_withholds_orders_and_stops_where_the_open_phase_began():
    box = mid_game()
    document = document_of(box)
    withheld = [record for record in document["events"] if "data" not in record]
    assert [set(record) for record in withheld] == [{"number", "digest", "head"}] * 4
    assert not any("order" in record["event"]["body"] for record in records(document, TableCommand))
    assert records(document, PhaseOpened)[-1]["event"]["body"]["round"] == 2
    assert check(document).rules_unchecked == "orders are withheld until the game ends"
    do(box, "Ana", "betray")
    assert document_of(box) == document


def test_a_replay_tells_the_orders_only_after_the_end_and_team_talk_never():
    during, after = document_of(mid_game()), document_of(finished())
    assert "Cy attacks Dee" in story(during)
    assert "orders:" not in story(during)
    assert "Ana orders: ally Bo." in story(after)
    assert "Ana to the team: (not in the record)" in story(after)
    assert "lie low" not in json.dumps(after)


def test_under_another_rules_version_the_dice_are_checked_and_the_release_is_named():
    box = finished()
    opening = box.events[0].body.open
    opening.rules_version, opening.release = 99, "7.1"
    assert check(document_of(box)).rules_unchecked == "it was played under rules version 99, which release 7.1 has"
    assert "Roll 1 has been changed" in fault(forged(box, DiceRolled, lambda dice: dice.rolls[0].ClearField("face")))


def test_a_game_that_is_not_installed_still_verifies_and_replays():
    box = signed_up(players=["Ana"], signer=SIGNER)
    do(box, HOST, "autostart 1m")
    box.run_out_the_clock()
    box.events[0].body.open.game = "chess"
    assert "'chess' is not installed" in check(document_of(box)).rules_unchecked
    assert "The autostart is off" in story(document_of(box))


@pytest.mark.parametrize("what", ["signer", "commitment", "head"])
def test_a_value_posted_in_chat_must_be_in_the_bundle(what):
    box = finished()
    document = document_of(box)
    commitment = logged(box, ChainCommitted)[0].commitment.hex()
    posted = {"signer": SIGNER.hex(), "commitment": commitment, "head": document["events"][20]["head"]}[what]
    assert check(document, **{what: posted}) == check(document, **{what: posted[:16].upper()})
    assert fault(document, **{what: "0" * 16}) == f"The {what} posted in chat, {'0' * 16}, is not in this bundle."
