"""`rollkeeper verify` against the committed vectors. tests/browser has the browser's verifier against the same."""

import json

import pytest

from tests.unit.audit.test_commands import run
from tests.unit.audit.vectors import FILE, file_of

VECTORS = json.loads(FILE.read_text(encoding="utf-8"))
CASES = {case["name"]: case for case in VECTORS["cases"]}


def verified(case, folder):
    (folder / "game.json").write_bytes(file_of(VECTORS, case))
    return run("verify", folder / "game.json", *(f"--{what}={value}" for what, value in case["posted"].items()))


@pytest.mark.parametrize("name", CASES)
def test_verify_gives_each_vectors_verdict(name, tmp_path):
    ran = verified(case := CASES[name], tmp_path)
    if name == "a message with no head":
        assert (ran.exit_code, "the message that posted the head" in ran.stderr) == (2, True)
    elif "fault" in case:
        verdict = "Cannot check" if case["uncheckable"] else "Not sound"
        assert (ran.exit_code, ran.stdout) == (1, f"{verdict}. {case['fault']}\n")
    else:
        assert all(warning in ran.stdout for warning in case["weakly_salted"])
        assert (ran.exit_code, f" {case['rolls']} rolls;" in ran.stdout) == (0, True)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a changed face", "Roll 1 has been changed"),
        ("a dropped event", "has been dropped"),
        ("an added event", "An event has been added"),
        ("reordered events", "Events have been reordered"),
        ("a skipped link", "A link was skipped"),
        ("a ruling against the rules", "does not follow from the rules"),
        ("a signer other than the posted one", "The signer posted in chat"),
        ("a commitment other than the posted one", "The commitment posted in chat"),
        ("a head other than the posted one", "The head posted in chat"),
    ],
)
def test_verify_names_each_kind_of_fraud(name, words, tmp_path):
    assert words in verified(CASES[name], tmp_path).stdout


@pytest.mark.parametrize("roll", VECTORS["rolls"], ids=lambda roll: roll["number"])
def test_check_roll_accepts_each_vectors_face(roll):
    values = [roll[name] for name in ("commitment", "salt", "link", "link_index", "number")]
    assert run("check-roll", *values, f"d{roll['sides']}={roll['face']}").exit_code == 0
