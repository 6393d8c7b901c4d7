from random import Random

import pytest

from rollkeeper.engine.view import view_for
from rollkeeper.scenario.sandbox import HOST
from tests.support.tables import do, labels, signed_up, told
from tests.unit.games.ctf.support import dealt, play_round, refusal


def after_a_death(**options):
    """Red is Ana, Bo and Cy. Green is Eli, NPC1 and Dee, who lies at home."""
    return play_round(dealt(5, {"Ana": [90], "Dee": [10], "Eli": [1], "NPC1": [1]}, **options), Ana="attack Dee")


@pytest.mark.rules("CTF-4", "CTF-6")
@pytest.mark.parametrize(
    ("who", "line", "answer"),
    [
        ("Ana", "attack Bo", "`attack` must name a living enemy: Eli or NPC1. (CTF-6)"),
        ("Ana", "attack Dee", "`attack` must name a living enemy: Eli or NPC1. (CTF-6)"),
        ("Ana", "heal Dee", "`heal` must name a dead teammate, and there is none. (CTF-6)"),
        ("Eli", "heal Eli", "`heal` must name a dead teammate: Dee. (CTF-6)"),
        ("Eli", "npc attack Eli", "`attack` must name a living enemy: Ana, Bo or Cy. (CTF-6)"),
        ("Eli", "npc Ana defend", "Name one of your team's NPCs: NPC1. (CTF-4)"),
        ("Eli", "npc dance", "Say `npc [NAME] ORDER`, such as `npc defend`, or `npc [NAME] rename NEW`. (CTF-4)"),
        ("Eli", "capture flag", "`capture` takes nothing after it. (G-13)"),
        ("Ana", "npc NPC1 rename Rex", "Your team has no NPC. (CTF-4)"),
        ("Dee", "defend", "until they are healed. Steer with `npc ORDER`. Talk with `team TEXT`. (CTF-6)"),
    ],
)
def test_a_refusal_names_the_rule_and_what_would_be_accepted(who, line, answer):
    assert refusal(after_a_death(), who, line).endswith(answer)


@pytest.mark.rules("G-6", "G-11")
def test_an_order_that_names_a_removed_player_is_told_the_other_targets_and_what_stands():
    box = after_a_death(npc_until_round=0)
    do(box, "Eli", "defend")
    do(box, "Bo", "leave")
    assert refusal(box, "Eli", "attack Bo") == (
        "Bo is already out. `attack` must name a living enemy: Ana or Cy. (G-11) Your order is still: defend."
    )


@pytest.mark.rules("CTF-4")
def test_the_prompt_asks_for_a_name_even_if_the_other_npc_is_dead():
    box = after_a_death()
    do(box, "Dee", "leave")
    assert "`npc NAME ORDER` for NPC1 within" in told(box, "Eli")


@pytest.mark.rules("CTF-4")
def test_a_proposal_is_told_whose_agreement_it_lacks():
    box = dealt(5, {"Ana": [90], "Bo": [90], "Dee": [10], "Eli": [1, 10], "NPC1": [1, 1]})
    assert do(box, "Dee", "npc defend").endswith("It still needs the same from Eli.")
    assert do(box, "Eli", "npc defend").endswith("it will be carried out.")
    play_round(box, Ana="attack Dee", Bo="attack Eli")
    assert do(box, "Dee", "npc heal Dee").endswith("it will be carried out.")
    assert do(box, "Eli", "npc heal Eli").endswith("It still needs the same from Dee.")


@pytest.mark.rules("CTF-14")
def test_a_capture_that_cannot_yet_succeed_is_accepted_with_a_warning():
    assert "Warning: The chance of a capture is 0% while 3 enemies live" in do(dealt(6), "Ana", "capture")
    assert "Warning" in do(dealt(5), "Dee", "npc capture")
    assert "Warning" not in do(dealt(4), "Ana", "capture")


@pytest.mark.rules("CTF-3")
def test_even_a_dead_player_renames_an_npc_at_once_and_its_proposals_stand():
    box = after_a_death()
    do(box, "Eli", "npc heal Dee")
    assert do(box, "Dee", "npc rename Sir Rex") == "NPC1 is now called Sir Rex."
    assert "NPC1 is now called Sir Rex." in told(box)
    assert "Your order: npc Sir Rex heal Dee." in do(box, "Eli", "orders")


@pytest.mark.rules("CTF-3", "G-13")
@pytest.mark.parametrize("name", ["Ana", "a-n-a", "Dée", "\u0410na", "EIi", "NPC2", "N\u0420C2", "#2", "", "x" * 33])
def test_a_name_that_is_taken_looks_alike_or_is_unusable_is_refused(name):
    assert refusal(dealt(5), "Dee", f"npc rename {name}").endswith("(CTF-3)")


@pytest.mark.rules("CTF-3", "G-13")
def test_no_player_can_pass_for_an_npc():
    assert labels(signed_up("ctf", ["npc 1", "NPCI", "NPC Fan"])) == ["Player npc 1", "Player NPCI (2)", "NPC Fan"]


@pytest.mark.rules("CTF-3")
@pytest.mark.parametrize("name", ["Attack", "Attack Dog", "Defend", "Rename", "Rename Me", "Heal Bo"])
def test_an_npc_named_with_a_verb_can_still_be_ordered_and_renamed(name):
    box = dealt(5)
    do(box, "Dee", f"npc rename {name}")
    for line in (f"npc {name} attack Bo", "npc attack Bo"):
        assert do(box, "Dee", line).startswith(f"Your proposal for {name}: attack Bo.")
    assert 'Nobody in this game is called "Zed"' in refusal(box, "Dee", f"npc {name} attack Zed")
    assert do(box, "Dee", f"npc {name} rename Rex") == f"{name} is now called Rex."


def test_a_taken_name_with_a_verb_in_it_is_refused_as_taken():
    box = dealt(5)
    do(box, "Dee", "npc rename Attack Dog")
    do(box, HOST, "modkill Ana")
    assert "is taken" in refusal(box, "Bo", "npc rename Attack Dog")


def test_bots_that_answer_at_the_same_moment_agree_on_their_npc():
    box = dealt(5)
    proposals = [box.game.bot(view_for(box.game, box.table, 4 + seed % 2), Random(seed))[0] for seed in range(10)]
    assert proposals == [proposals[0]] * 10
    assert proposals[0].npc == 6


def test_a_bot_follows_a_teammates_proposal_and_repeats_no_order():
    box = dealt(5)
    do(box, "Dee", "npc capture")
    do(box, "Eli", "defend")
    assert box.game.bot(view_for(box.game, box.table, 5), Random(0)) == box.game.given(box.table, 4)
