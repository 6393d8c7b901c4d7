import pytest

from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.table import Stage
from rollkeeper.games import schemes
from rollkeeper.scenario.sandbox import HOST
from tests.support.tables import do, told
from tests.unit.games.schemes.support import fight, fronts, names, refusal, say_each, win

pytestmark = pytest.mark.rules("SC-9")


def test_a_fight_starts_when_the_last_of_those_named_accepts():
    box = fight("Ana, Bo vs Cy vs Dee", ["Ana", "Cy", "Bo", "Bo"])
    assert "SC-9" in refusal(box, HOST, "start")
    assert "not in this fight" in refusal(box, "Eli", "accept")
    do(box, "Dee", "accept")
    assert "Ana and Bo (Ana) against Cy (Cy) against Dee (Dee)" in told(box)


def test_a_fight_is_won_for_its_stakes_and_never_counts_as_a_scheme():
    box = fight()
    win(box, "Bo", "Ana")
    assert names(box, box.table.winners) == ["Bo"]
    assert "its stakes: dinner" in told(box)
    assert schemes.FIGHT.in_campaign.holds is None


def test_only_someone_named_can_decline():
    box = fight(accepting=["Ana"])
    assert "SC-9" in refusal(box, "Cy", "decline")
    do(box, "Bo", "decline")
    assert box.table.stage is Stage.ABORTED


def test_only_staff_cancel_a_fight_that_is_under_way():
    box = fight()
    assert "Staff" in refusal(box, "Ana", "abort")
    assert "SC-9" in refusal(box, "Bo", "decline")
    do(box, HOST, "abort")
    assert box.table.stage is Stage.ABORTED


def test_an_autostart_cancels_a_fight_that_not_everyone_has_accepted():
    box = fight("Ana vs Bo, Cy")
    do(box, HOST, "autostart 1h")
    box.run_out_the_clock()
    assert box.table.stage is Stage.ABORTED


def test_an_arrival_waits_until_everyone_present_has_accepted():
    box = fight()
    do(box, "Cy", "Arrive Bo")
    assert "SC-9" in refusal(box, "Cy", "accept")
    do(box, "Bo", "accept")
    box.run_out_the_clock()
    assert fronts(box) == [["Ana", "Bo"]]
    do(box, "Ana", "accept")
    box.run_out_the_clock()
    assert fronts(box) == [["Ana", "Bo", "Cy"]]


def test_changing_sides_on_the_way_needs_accepting_afresh():
    box = fight()
    do(box, "Cy", "Arrive Bo")
    say_each(box, ["Ana", "Bo"], "accept")
    do(box, "Cy", "Arrive Ana")
    box.run_out_the_clock()
    assert fronts(box) == [["Ana", "Bo"]]


def test_declining_arrivals_frees_their_places():
    box = fight()
    say_each(box, ["Cy", "Dee"], "Arrive Bo")
    assert "SC-14" in refusal(box, "Eli", "Arrive Bo")
    do(box, "Ana", "decline")
    assert "Ana turns Cy and Dee away" in told(box)
    do(box, "Eli", "Arrive Bo")


@pytest.mark.parametrize("parties", ["Ana", "Ana vs Ana", "Ana vs Bo, Cy, Dee, Eli", "Ana v Bo v Cy v Dee v Eli"])
def test_a_fight_has_two_to_four_sides_of_one_to_three(parties):
    with pytest.raises(Refusal) as refused:
        fight(parties, [])
    assert refused.value.rule == "SC-9"
