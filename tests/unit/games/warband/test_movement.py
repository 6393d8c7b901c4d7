import pytest

from rollkeeper.games.warband.geometry import Point
from rollkeeper.v1 import warband_pb2 as pb
from tests.support.tables import do, logged, told
from tests.unit.games.warband.support import (
    AFAR,
    UNARMED,
    armed,
    drawn,
    last,
    place_of,
    refusal,
    result,
    skip_to,
    whose_step,
)

FENCED = """
    .  .  =  .  .  .
    R1 .  =  .  .  B1
    .  .  =  .  .  .
"""
FENCE, RUIN = {"=": "fence"}, {"#": "ruin"}


@pytest.mark.rules("WB-6", "WB-21")
@pytest.mark.parametrize(
    ("refused", "words", "allowed"),
    [
        ("2,21.01", "R1 is 6.1 inches from 2,21, and can move 6 (WB-21). To go part of the way", "2,21"),
        ("0.4,15", "R1 would have its base off the table, which is 48 by 36 inches (WB-6).", "0.5,15"),
        ("-1,15", "-1,15 is off the table, which runs from 0,0 to 48,36. (WB-6)", "1,15"),
        ("2,12.9", "R1 would overlap R2 (WB-21).", "2,13"),
        ("5.1,12", "R1 would be within 1 inch of B1 (WB-21).", "5,12"),
        ("3,14 level 1", "R1 has no floor at 3,14 level 1 (WB-8).", "3,14"),
    ],
)
def test_a_move_is_refused_with_the_distance_or_the_rule_at_fault(refused, words, allowed):
    box = drawn(
        """
        R2 .  .  .  .  B1
        .  .  .  .  .  .
        .  .  .  .  .  .
        R1 .  .  .  .  .
        """,
        origin="2,12",
        flags={"blue": "R1"},
    )
    assert words in refusal(box, "Ana", f"move 1 to {refused}")
    do(box, "Ana", f"move 1 to {allowed}; done")
    assert place_of(box, "R1") == allowed


@pytest.mark.rules("WB-6")
def test_a_position_is_kept_to_a_tenth_of_a_millimetre():
    box = drawn("R1", B1=AFAR)
    do(box, "Ana", "move 1 to 20.004,16.37; done")
    assert box.table.play.field.places[101] == Point(5081, 4158, 0)


@pytest.mark.rules("WB-21")
@pytest.mark.parametrize(("between", "allowed"), [("R2", "25.5,15"), ("B2", "24.1,18.4")])
def test_a_model_goes_round_a_friend_and_an_inch_wide_of_an_enemy(between, allowed):
    box = drawn(f"R1 . . {between} . . .", B1=AFAR)
    assert "by the shortest way, and can move 6" in refusal(box, "Ana", "move 1 to 26,15")
    do(box, "Ana", f"move 1 to {allowed}; done")
    assert place_of(box, "R1") == allowed


@pytest.mark.rules("WB-21")
def test_a_model_sent_toward_an_enemy_stops_an_inch_short():
    box = drawn("R1 . . . . B1 . . . . . B2")
    do(box, "Ana", "move 1 toward nearest; done")
    assert (place_of(box, "R1"), result(box)["in_fights"]) == ("23,15", [])


@pytest.mark.rules("WB-21")
@pytest.mark.parametrize(("dice", "reached"), [([1, 1], "21,15"), ([2, 5], "25,15"), ([6, 3], "26,15")])
def test_a_move_into_difficult_terrain_is_the_higher_of_two_dice(dice, reached):
    box = drawn("R1 . . . . . w", terrain={"w": "woods"}, B1=AFAR, dice=dice)
    assert "if its roll for difficult terrain allows" in do(box, "Ana", "move 1 to 26,15; done")
    assert f"R1 rolls {dice[0]} and {dice[1]} for difficult terrain, and gets to {reached}." in told(box)


@pytest.mark.rules("WB-13")
def test_nobody_stands_on_a_fence():
    assert "R1 cannot stand on the fence (WB-13)" in refusal(drawn(FENCED, terrain=FENCE), "Ana", "move 1 to 22,16")


@pytest.mark.rules("WB-13")
def test_a_model_that_fails_a_climb_fires_as_stationary_but_neither_charges_nor_follows_up():
    box = drawn(
        """
        R2 .  =  .
        .  .  =  .
        R1 .  =  .
        .  .  .  .
        .  .  .  .
        B1 .  .  .
        """,
        terrain=FENCE,
        R1=armed("Cannon: 36in S3 heavy 1", i=5),
        B1=UNARMED,
        dice=[2, 2, 1, 6, 6, 1],
    )
    do(box, "Ana", "move 1 to 23,17; done")
    assert "cannot finish the climb, so does not move (WB-13)" in told(box)
    do(skip_to(box, "Ana shooting"), "Ana", "shoot 1 at B1; done")
    assert "R1 failed a climb, and does not move this turn (WB-13)" in refusal(box, "Ana", "charge 1")
    do(skip_to(box, "Bo assault"), "Bo", "charge 1 R1; done")
    assert "Red wins the fight." in told(box)
    assert (result(box)["turn"], whose_step(box)) == (2, "Ana movement")
    assert "R1 to 20,19" in do(box, "Ana", "move 1 to 20,19")


@pytest.mark.rules("WB-8", "WB-13")
@pytest.mark.parametrize(
    ("level", "goal", "roll", "reached"),
    [
        (0, "21,15 level 2", 6, "21,15 level 2"),
        (0, "21,15 level 2", 5, "21,15"),
        (1, "22,15 level 2", 4, "22,15 level 2"),
        (1, "23,15", 2, "21,15 level 1"),
        (1, "23,15", 4, "22,15"),
    ],
)
def test_each_floor_is_three_inches_of_difficult_terrain(level, goal, roll, reached):
    box = drawn("# R1 # #", terrain=RUIN, R1={"level": level}, B1=AFAR, dice=[roll])
    do(box, "Ana", f"move 1 to {goal}; done")
    assert place_of(box, "R1") == reached


@pytest.mark.rules("WB-26")
def test_a_model_in_a_fight_cannot_move_away():
    box = drawn("R2 . . R1 B1")
    assert "R1 is in a fight, and cannot move away (WB-26)" in refusal(box, "Ana", "move 1 to 23,19")
    do(box, "Ana", "move all toward home; done")
    assert place_of(box, "R1") == "23,15"


def test_a_group_is_told_which_of_it_cannot_comply_and_the_rest_go():
    box = drawn("R1 R2 . . . . . . . . . . . . R3", R4={"track": "Just Dead"}, B1=AFAR)
    assert do(box, "Ana", "move all to 24,15") == (
        "Your order: move all to 24,15. R1 to 22.5,15; R2 to 24,15. "
        "R3 cannot comply. R3 is 10 inches from 24,15, and can move 6 (WB-21).\n"
        "Say `done` to carry it out."
    )
    assert "R3-4 cannot comply" in do(box, "Ana", "move 1-4 to 24,15; done")
    assert result(box)["models"] == {"R1": "22.5,15", "R2": "24,15", "R3": "34,15", "B1": "47,1"}
    assert "R3 cannot get there, so stays." in told(box)


def test_a_model_may_take_the_place_that_another_is_leaving():
    box = drawn("R1 . R2", B1=AFAR)
    do(box, "Ana", "move 1 to 22,15; move 2 to 27,15; done")
    assert (place_of(box, "R1"), place_of(box, "R2")) == ("22,15", "27,15")


def test_a_player_is_told_when_a_move_takes_the_place_of_an_earlier_one():
    box = drawn("R1 . . . . R2", B1=AFAR)
    do(box, "Ana", "move 1 to 24,17")
    assert "upsets" not in do(box, "Ana", "move 2 to 26,17")
    assert "That upsets your earlier order to R1: R1 would overlap R2" in do(box, "Ana", "move 2 to 24,17")
    assert "upsets" not in do(box, "Ana", "move 2 to 24,17.1")


@pytest.mark.rules("WB-10")
@pytest.mark.parametrize(("lying", "taken"), [("6,18", False), ("6.7,18", False), ("6.9,18", True)])
def test_a_model_lifts_its_own_flag_only_if_it_is_off_its_base(lying, taken):
    box = drawn("R1", origin="6,15", B1=AFAR, flags={"red": lying, "blue": "R1"}, max_turns=1)
    do(box, "Ana", "move 1 to 6,20; done")
    assert result(box)["flags"]["Red"] == ("R1" if taken else lying)


@pytest.mark.rules("WB-10")
def test_an_enemy_lifts_a_flag_from_its_base_but_nobody_from_a_carrier():
    box = drawn("R1 .\n. R2", origin="40,17", B1=AFAR)
    do(box, "Ana", "move 2 to 42,18; move 1 to 45,17; done")
    assert result(box)["flags"]["Blue"] == "R2"


@pytest.mark.rules("WB-10")
def test_a_model_that_picks_up_a_flag_on_the_way_may_stop_by_its_base():
    box = drawn("R1 . R2", origin="6,13", B1=AFAR, flags={"blue": "6,14.5"})
    do(box, "Ana", "move 1 to 6,18; move 2 toward home; done")
    assert place_of(box, "R1") == "6,18"
    assert place_of(box, "R2") == "7.3,14.7"


@pytest.mark.rules("WB-9")
@pytest.mark.parametrize(("stop", "winners"), [("7.28,18", (1,)), ("7.283,18", ()), ("6,18 level 1", ())])
def test_a_carrier_must_touch_the_base(stop, winners):
    box = drawn("# # R1", origin="6,18", terrain=RUIN, all=UNARMED, B1=AFAR, flags={"blue": "R1"}, dice=[6])
    do(box, "Ana", f"move 1 to {stop}; done")
    do(box, "Bo", "done")
    assert box.table.winners == winners


@pytest.mark.rules("WB-17")
def test_only_a_model_that_has_just_returned_may_be_deployed_and_that_does_not_end_the_step():
    assert "R1 has not just returned (WB-17)" in refusal(drawn("R1", B1=AFAR), "Ana", "deploy")
    box = drawn("R1", R2={"track": "4+"}, B1=AFAR, dice=[4])
    assert "R2 came back from the dead. `deploy MODELS at X,Y` picks where, in 0.5,12.5 to 11.5,23.5" in told(
        box, "Ana"
    )
    assert "R1 has not just returned" in refusal(box, "Ana", "deploy 1 at 3,14")
    assert "cannot" not in do(box, "Ana", "deploy")
    do(box, "Ana", "deploy 2 at 3,14; done")
    assert (place_of(box, "R1"), place_of(box, "R2")) == ("20,15", "3,14")


@pytest.mark.rules("WB-16")
def test_a_side_rolls_to_respawn_only_as_its_own_movement_begins():
    box = drawn("R1", B1={"track": "2+"}, dice=[2])
    assert logged(box, pb.WarbandRespawnRolled) == []
    do(box, "Ana", "done")
    assert "B1 rolls 2 to respawn (2+), and returns at 36.5,18." in told(box)


@pytest.mark.rules("WB-5")
@pytest.mark.parametrize("pickups", [True, False])
def test_with_pickups_a_dead_models_weapon_goes_to_whoever_passes_and_it_returns_with_its_own(pickups):
    box = drawn(
        "R2 . R1 . . B1",
        step="shooting",
        B1=armed("Lance: 18in S9 assault 1"),
        B2=AFAR,
        pickups=pickups,
        dice=[6, 1, 6, 1],
    )
    do(box, "Ana", "shoot 1 at B1; done")
    do(box, "Ana", "move 1 to 28,15; move 2 to 25,16; done")
    assert ("picks up Lance" in told(box)) == pickups
    field = box.table.play.field
    assert sorted(len(field.weapons(model)) for model in (101, 102)) == [1, 1 + pickups]
    assert [weapon.strength for weapon in field.weapons(201)] == [9]


@pytest.mark.rules("WB-5")
def test_a_found_weapon_is_fired_and_is_dropped_again_by_its_finder():
    box = drawn(
        "R1 . . B1 . . . . . . . . B2",
        step="shooting",
        B1=armed("Lance: 18in S9 assault 1"),
        pickups=True,
        dice=[6, 1, 6, 1, 1, 1, 6, 1, 6, 1],
    )
    do(box, "Ana", "shoot 1 at B1; done")
    do(skip_to(box, "Ana movement"), "Ana", "move 1 to 24,15; done")
    do(skip_to(box, "Ana shooting"), "Ana", "done")
    do(skip_to(box, "Ana movement"), "Ana", "move 1 to 24,16; done")
    do(skip_to(box, "Ana shooting"), "Ana", "shoot 1 at B2 with lance; done")
    assert last(box, pb.WarbandFired).name_id == "=Lance"
    do(box, "Bo", "shoot 2 at R1; done")
    field = box.table.play.field
    assert ([(find.model, str(find.at)) for find in field.finds], len(field.weapons(101))) == ([(201, "24,16")], 1)


@pytest.mark.rules("WB-5")
def test_a_model_leaves_a_weapon_like_its_own():
    box = drawn("R1 . . B1", step="shooting", B2=AFAR, pickups=True, dice=[6, 1, 6, 1])
    do(box, "Ana", "shoot 1 at B1; done")
    do(box, "Ana", "move 1 to 24,15; done")
    assert len(box.table.play.field.finds) == 1


@pytest.mark.rules("WB-21")
def test_no_move_gets_through_a_ring_of_impassable_terrain():
    box = drawn(". . a a a\nR1 . b . c\n. . d d d", terrain=dict.fromkeys("abcd", "pond"), B1=AFAR)
    assert refusal(box, "Ana", "move 1 to 23,16") == "R1 has no way through to 23,16 (WB-21)."


@pytest.mark.rules("WB-23")
def test_a_model_sent_to_where_it_stands_has_not_moved():
    box = drawn("R1 . . . B1")
    do(box, "Ana", "move 1 to 20,15; done")
    assert "2 shots" in do(skip_to(box, "Ana shooting"), "Ana", "shoot 1 at B1")


@pytest.mark.rules("WB-5")
def test_only_the_twelve_weapons_dropped_last_stay_on_the_table():
    box = drawn(
        """
        .  .  .  .  .  .  B2 B3 B4 B5
        R1 .  .  .  .  .  B6 B1 B7 B8
        .  .  .  .  .  .  B9 B10 B11 B12
        .  .  .  .  .  .  .  B13 .  .
        """,
        step="shooting",
        R1=armed("Bomb: 24in S9 AP1 heavy 1 blast 9in"),
        pickups=True,
        dice=[6] * 14,
        max_turns=1,
    )
    do(box, "Ana", "shoot 1 at B1; done")
    assert [find.model for find in box.table.play.field.finds] == list(range(202, 214))


@pytest.mark.rules("WB-12")
def test_a_model_follows_the_one_that_it_is_sent_toward_and_stays_if_that_is_dead():
    box = drawn("B2 . . . . . . . . R1 . . . B1\n.\n. . . . . . . . . R2", B3={"track": "Just Dead"})
    do(box, "Ana", "move 1 toward B2; move 2 toward B3; done")
    assert (place_of(box, "R1"), place_of(box, "R2")) == ("23,15", "29,17")
