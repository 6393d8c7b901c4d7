import pytest

from rollkeeper.scenario.sandbox import HOST
from tests.support.tables import PLAYERS, do, signed_up, told
from tests.unit.games.warband.support import mustered, mustering, place_of, refusal, result, whose_step


def deploying(size=2, **settings):
    return mustered(size, layout="yard", **settings)


@pytest.mark.rules("WB-6", "WB-7")
@pytest.mark.parametrize(
    ("size", "options", "table", "flags"),
    [
        (2, {}, "48 by 36", ["6,18", "42,18"]),
        (2, {"length": 60, "width": 30}, "60 by 30", ["6,15", "54,15"]),
        (2, {"length": 40, "width": 60}, "60 by 40", ["6,20", "54,20"]),
        (4, {"length": 60}, "48 by 48", ["6,24", "42,24", "24,6", "24,42"]),
    ],
)
def test_each_flag_stands_six_inches_in_from_the_middle_of_an_edge(size, options, table, flags):
    box = mustering(size, **options)
    assert f"The table is {table} inches." in told(box)
    assert list(result(box)["flags"].values()) == flags


@pytest.mark.rules("WB-6")
def test_three_cannot_play():
    assert "2 or 4" in refusal(signed_up("warband", PLAYERS[:3]), HOST, "start")


@pytest.mark.rules("WB-7", "WB-8")
def test_sides_and_the_orders_of_placing_and_deploying_are_drawn():
    box = mustering(4, order=["Dee", "Bo", "Ana", "Cy"])
    assert "Dee is Red, Bo is Blue, Ana is Green and Cy is Yellow." in told(box)
    box.run_out_the_clock()
    for who in ("Dee", "Bo", "Ana"):
        do(box, who, "pass")
    for who in ("Dee", "Bo", "Ana", "Cy"):
        do(box, who, "deploy")
    assert (result(box)["turn"], whose_step(box)) == (1, "Ana movement")


@pytest.mark.rules("WB-8")
def test_placing_goes_round_until_at_most_one_player_has_never_passed():
    box = mustered(4)
    lines = ["pass", "place rock at 20,20", "pass", "place rock at 22,20", "place rock at 24,20"]
    for who, line in zip(PLAYERS * 2, lines, strict=False):
        do(box, who, line)
    assert whose_step(box) == "Bo terrain"
    box.run_out_the_clock()
    assert (whose_step(box), result(box)["terrain"]) == ("Ana deployment", ["rock"] * 3)


@pytest.mark.rules("WB-8")
def test_a_sixth_feature_is_a_players_last():
    box = mustered(4)
    for n in range(21):
        do(box, PLAYERS[n % 4], f"place rock at {1 + 2 * n},16")
    assert "Red has placed 6, and so passes. (WB-8)" in told(box)
    do(box, "Bo", "pass")
    do(box, "Cy", "place rock at 20,30")
    assert whose_step(box) == "Ana deployment"


@pytest.mark.rules("WB-8")
@pytest.mark.parametrize(
    ("refused", "words", "allowed"),
    [
        ("ruin at 29.9,18", "It would overlap the ruin at 24,18.", "ruin at 30,18"),
        ("ruin at 2,5", "The ruin is 6 by 4 inches, and would reach off the table", "ruin at 2,5 turned"),
        ("rock at 6,18", "It would make Red's flag base unreachable.", "ruin at 6,18"),
        ("fence at 42,19", "It would make Blue's flag base unreachable.", "fence at 42,20"),
        ("rock at 9,9 level 1", "Terrain stands on the ground.", "rock at 9,9"),
    ],
)
def test_a_feature_lies_on_the_table_clear_of_others_and_bars_no_flag_base(refused, words, allowed):
    box = mustered()
    do(box, "Ana", "place ruin at 24,18")
    assert words in refusal(box, "Bo", f"place {refused}")
    do(box, "Bo", f"place {allowed}")
    assert len(result(box)["terrain"]) == 2


@pytest.mark.rules("WB-8")
def test_a_wall_may_not_close_the_last_way_between_the_bases():
    box = mustered(width=24)
    do(box, "Ana", "place wall 2 at 14,6 turned")
    assert "Red's flag base unreachable" in refusal(box, "Bo", "place wall 2 at 15.9,18 turned")
    assert do(box, "Bo", "place wall 2 at 16.1,18 turned") == "Your order: place wall 2 at 16.1,18 turned."


@pytest.mark.rules("WB-8")
def test_a_layout_skips_the_placing():
    box = deploying()
    assert (whose_step(box), result(box)["terrain"]) == ("Ana deployment", ["ruin", "rock", "fence"])


@pytest.mark.rules("WB-6", "WB-7", "WB-8", "WB-10")
@pytest.mark.parametrize(
    ("refused", "words", "allowed"),
    [
        ("11.6,14", "must stand in its deployment area, from 0.5,12.5 to 11.5,23.5 (WB-8)", "11.5,14"),
        ("6,12.4", "must stand in its deployment area", "6,12.5"),
        ("9.2,18", "within 2 inches of its own flag's base", "9.3,18"),
        ("2.9,14", "would overlap R1", "3,14"),
    ],
)
def test_a_model_deploys_with_its_whole_base_in_its_area(refused, words, allowed):
    box = deploying()
    do(box, "Ana", "deploy 1 at 2,14")
    assert words in refusal(box, "Ana", f"deploy 2 at {refused}")
    do(box, "Ana", f"deploy 2 at {allowed}; done")
    assert place_of(box, "R2") == allowed


@pytest.mark.rules("WB-8")
@pytest.mark.parametrize("ending", ["deploy", "done", None])
def test_those_given_no_place_are_found_one_and_the_others_keep_theirs(ending):
    box = deploying()
    do(box, "Ana", "deploy 2 at 2,14")
    do(box, "Ana", ending) if ending else box.run_out_the_clock()
    assert result(box)["models"] == {"R1": "11.5,18", "R2": "2,14", "R3": "10,18"}
    assert whose_step(box) == "Bo deployment"


def test_a_player_is_told_when_one_deployment_takes_the_place_of_another():
    box = deploying()
    do(box, "Ana", "deploy 2 at 2,14")
    assert "That upsets your earlier order to R2: R2 would overlap R1" in do(box, "Ana", "deploy 1 at 2,14")


@pytest.mark.rules("WB-12", "G-10")
def test_silence_throughout_the_set_up_is_no_missed_turn():
    box = mustering(idle_limit=1)
    for _ in ("armies", "terrain", "Red", "Blue"):
        box.run_out_the_clock()
    do(box, "Ana", "done")
    assert (whose_step(box), len(result(box)["models"])) == ("Bo movement", 6)


def test_an_order_for_another_step_is_refused_with_those_that_fit():
    assert "This is the armies step, which takes `army NAME`." in refusal(mustering(), "Ana", "deploy")
    assert "This is the terrain step" in refusal(mustered(), "Ana", "army wolves")
    assert "It is Ana's terrain step." in refusal(mustered(), "Bo", "pass")
    assert "This is the deployment step" in refusal(deploying(), "Ana", "move all toward flag")


def test_a_place_that_was_asked_for_goes_to_the_model_that_asked():
    box = deploying()
    do(box, "Ana", "deploy all at 3,14; deploy 3 at 3,14; done")
    assert place_of(box, "R3") == "3,14"
