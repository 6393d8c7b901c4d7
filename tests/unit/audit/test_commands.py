import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from rollkeeper.community.proofs import tell_proof
from rollkeeper.dice.salting import Salting
from rollkeeper.messages import plain, spans
from rollkeeper.v1.dice_pb2 import ChainCommitted, DiceRolled, SaltFixed
from rollkeeper.v1.gateway_pb2 import Proof
from rollkeeper.v1.table_pb2 import BattleFought
from rollkeeper_cli.main import rollkeeper
from tests.support.tables import logged
from tests.unit.audit.support import document_of, finished, forged, mid_game


def run(*arguments):
    return CliRunner().invoke(rollkeeper, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def saved(tmp_path):
    def saved(document: dict):
        (tmp_path / "game.json").write_text(json.dumps(document))
        return tmp_path / "game.json"

    return saved


def proof() -> Proof:
    box = finished()
    rolled = logged(box, DiceRolled)[1]
    commitment, salt = logged(box, ChainCommitted)[0].commitment, logged(box, SaltFixed)[0].salt
    return Proof(roll=rolled.rolls[-1], commitment=commitment, salt=salt, link=rolled.link, link_index=2)


def pasted() -> list[str]:
    """The command that `proof` gives in chat."""
    return plain(spans(tell_proof(proof(), Salting.PLAYERS)), 0).splitlines()[-1].strip("`").split()[1:]


def test_verify_accepts_a_bundle_in_a_process_that_has_loaded_no_game(saved):
    command = [sys.executable, "-m", "rollkeeper_cli", "verify", saved(document_of(finished()))]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "all follow from the rules" in ran.stdout


def test_verify_says_what_it_could_not_check(saved):
    ran = run("verify", saved(document_of(mid_game())))
    assert ran.exit_code == 0
    for part in ("still in play", "of which 4 withheld", "not checked: orders are withheld"):
        assert part in ran.stdout


@pytest.mark.parametrize("command", ["verify", "replay"])
def test_an_unsound_bundle_exits_with_1_and_one_line(saved, command):
    ran = run(command, saved(forged(finished(), DiceRolled, lambda dice: dice.rolls[0].ClearField("face"))))
    assert (ran.exit_code, len(ran.output.splitlines())) == (1, 1)
    assert ran.output.startswith("Not sound. Roll 1 has been changed")


@pytest.mark.parametrize("name", ["gone.json", "."])
def test_a_path_that_cannot_be_read_exits_with_1(tmp_path, name):
    ran = run("verify", tmp_path / name)
    assert (ran.exit_code, "Cannot read" in ran.stderr) == (1, True)


@pytest.mark.parametrize("option", ["--signer", "--commitment", "--head"])
def test_a_wrong_posted_value_fails_and_one_too_short_to_prove_anything_is_not_taken(saved, option):
    path = saved(document_of(finished()))
    assert f"The {option[2:]} posted in chat" in run("verify", path, option, "0" * 16).stdout
    assert run("verify", path, option, "0" * 15).exit_code == 2


def test_the_head_that_a_replay_shows_can_be_pasted_into_verify(saved):
    path = saved(document_of(finished()))
    story = run("replay", path).stdout
    assert "00:00:00  Ana orders: ally Bo." in story
    assert "wins Classic!" in story
    assert run("verify", path, "--head", story.rpartition("head is ")[2].split()[0]).exit_code == 0


def test_a_replay_of_a_game_in_play_says_so(saved):
    assert run("replay", saved(document_of(mid_game()))).stdout.endswith("so its orders are withheld.\n")


def test_a_replay_of_signed_nonsense_stops_with_a_message(saved):
    ran = run("replay", saved(forged(mid_game(), BattleFought, lambda battle: battle.ClearField("attackers"))))
    assert (ran.exit_code, "Cannot check. The next events cannot be told" in ran.stdout) == (1, True)


@pytest.mark.parametrize(("at", "day"), [(-(2**63), "1970-01-01"), (2**63 - 1, "9999-12-31")])
def test_a_replay_survives_a_time_that_no_calendar_has(saved, at, day):
    box = mid_game()
    assert run("replay", saved(document_of(box, [replace(e, at=at) for e in box.events]))).stdout.startswith(day)


def test_a_name_cannot_steer_the_terminal_in_a_replay(saved):
    box = finished()
    box.labels = dict.fromkeys(box.labels, "Eve\x1b]0;x\x07\nBo")
    assert "Eve ]0;x Bo wins" in run("replay", saved(document_of(box))).stdout


def test_the_command_in_a_proof_checks_its_roll():
    ran = run(*pasted())
    assert (ran.exit_code, f"Roll {proof().roll.number} verified" in ran.stdout) == (0, True)


@pytest.mark.parametrize(
    ("position", "value", "exit_code", "cause"),
    [
        (1, "0" * 64, 1, "does not lead to the commitment"),
        (2, "0" * 64, 1, "the dice give"),
        (3, "0" * 64, 1, "does not lead to the commitment"),
        (4, "1", 1, "does not lead to the commitment"),
        (5, "1", 1, "the dice give"),
        (6, "d100=101", 1, "the dice give"),
        (1, "abc", 2, "64 hex digits"),
        (4, "0", 2, "LINK_INDEX"),
        (6, "d0=1", 2, "such as d100=91"),
    ],
)
def test_check_roll_fails_once_any_argument_is_changed(position, value, exit_code, cause):
    arguments = pasted()
    arguments[position] = value
    ran = run(*arguments)
    assert (ran.exit_code, cause in ran.stderr) == (exit_code, True)


def test_a_proof_that_does_not_hold_says_so_in_chat():
    wrong = proof()
    wrong.roll.face += 1
    assert "THIS DOES NOT CHECK OUT" in plain(spans(tell_proof(wrong, Salting.PLAYERS)), 0)
