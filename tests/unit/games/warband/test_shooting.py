import pytest

from rollkeeper.v1 import warband_pb2 as pb
from tests.support.tables import do, logged, told
from tests.unit.games.warband.support import AFAR, UNARMED, armed, drawn, last, refusal, result, skip_to, whose_step

RIFLE, PISTOL = "Rifle: 24in S3 rapid fire", "Pistol: 12in S3 pistol"
CARBINE, CANNON = "Carbine: 18in S3 assault 2", "Cannon: 30in S3 heavy 3"
TORCH = "Torch: 8in S3 assault 1 template"


def facing(weapon, inches, *, moved=False, **keys):
    """B1 is so far from R1, base to base. R2 keeps the step open."""
    return drawn(
        "R1\n.\nR2",
        origin="10,5",
        step="shooting",
        R1=armed(weapon, moved=moved),
        R2=armed("Spare: 60in S1 assault 1"),
        B1={"at": f"{10.984 + inches:.3f},5", **UNARMED},
        **keys,
    )


def blows_of(picture="R1 . . . B1", dice=(6, 6), **keys):
    box = drawn(picture, step="shooting", dice=dice, **{"R1": armed("Gun: 24in S3 heavy 1"), **keys})
    do(box, "Ana", "shoot 1 at B1; done")
    return last(box, pb.WarbandFired).blows[0]


@pytest.mark.rules("WB-20", "WB-22", "WB-23")
@pytest.mark.parametrize(
    ("weapon", "inches", "moved", "shots"),
    [
        (RIFLE, 12, False, 2),
        (RIFLE, 12.01, False, 1),
        (RIFLE, 24, False, 1),
        (RIFLE, 12, True, 1),
        (PISTOL, 12, False, 2),
        (PISTOL, 12, True, 1),
        (CARBINE, 18, False, 2),
        (CARBINE, 18, True, 2),
        (CANNON, 30, False, 3),
    ],
)
def test_a_weapons_type_gives_its_shots(weapon, inches, moved, shots):
    box = facing(weapon, inches, moved=moved)
    assert f"R1: {shots} shot" in do(box, "Ana", "shoot 1 at B1; done")
    assert len(last(box, pb.WarbandFired).blows[0].hit.rolls) == shots


@pytest.mark.rules("WB-22", "WB-23")
@pytest.mark.parametrize(
    ("weapon", "inches", "moved", "words"),
    [
        (RIFLE, 24.01, False, "R1 is 24.1 inches from B1, and its Rifle reaches 24 (WB-22)."),
        (RIFLE, 12.01, True, "R1 is 12.1 inches from B1, and its Rifle reaches 12 after moving (WB-23)."),
        ("Stub: 8in S3 rapid fire", 9, True, "R1 is 9 inches from B1, and its Stub reaches 8 (WB-22)."),
        (CANNON, 5, True, "R1 has moved, so cannot fire its heavy Cannon (WB-23)."),
        ("Axe: melee", 5, False, "R1 has no gun (WB-20)."),
    ],
)
def test_a_shot_is_refused_with_the_distance_or_the_rule_at_fault(weapon, inches, moved, words):
    assert refusal(facing(weapon, inches, moved=moved), "Ana", "shoot 1 at B1") == words


@pytest.mark.rules("WB-23")
@pytest.mark.parametrize(
    ("weapon", "moved", "how", "may_charge"),
    [
        (RIFLE, False, "", False),
        (RIFLE, True, "once", False),
        (CANNON, False, "", False),
        (PISTOL, False, "", False),
        (PISTOL, False, "once", True),
        (PISTOL, True, "", True),
        (CARBINE, True, "", True),
    ],
)
def test_only_an_assault_weapon_or_one_shot_of_a_pistol_leaves_a_charge(weapon, moved, how, may_charge):
    box = facing(weapon, 3, moved=moved)
    do(box, "Ana", f"shoot 1 at B1 {how}; done")
    if may_charge:
        assert "R1 into B1" in do(box, "Ana", "charge 1 B1")
    else:
        assert "R1 has fired in a way that rules out a charge (WB-23)" in refusal(box, "Ana", "charge 1 B1")


@pytest.mark.rules("WB-22")
@pytest.mark.parametrize(("skill", "needs"), [(1, 6), (3, 4), (5, 2), (6, 2), (10, 2)])
def test_a_shot_hits_on_seven_less_bs_and_at_best_on_two(skill, needs):
    for face in (needs - 1, needs):
        assert blows_of(all={"bs": skill}, dice=[face]).HasField("wound") == (face == needs)


@pytest.mark.rules("WB-22")
def test_a_model_with_no_bs_can_fire_only_a_template():
    box = drawn("R1 R2 . . B1", step="shooting", all={"bs": 0}, R2=armed(TORCH))
    assert "R1 has BS 0, and cannot hit (WB-22)" in refusal(box, "Ana", "shoot 1 at B1")
    assert "R2: 1 shot of Torch" in do(box, "Ana", "shoot 2 at B1")


@pytest.mark.rules("WB-24")
@pytest.mark.parametrize(("strength", "needs"), [(1, 7), (2, 6), (3, 6), (4, 5), (5, 4), (6, 3), (7, 2), (10, 2)])
def test_a_hit_wounds_by_strength_against_toughness(strength, needs):
    for face in (needs - 1, min(6, needs)):
        blows = blows_of(R1=armed(f"Gun: 24in S{strength} heavy 1"), B1={"t": 5}, dice=[6, face])
        assert blows.killed == (face == needs)


@pytest.mark.rules("WB-25")
@pytest.mark.parametrize(
    ("armour", "ap", "terrain", "needs"),
    [
        (4, "", "", 4),
        (4, "AP5", "", 4),
        (4, "AP4", "", 7),
        (4, "AP3", "", 7),
        ("none", "", "", 7),
        (2, "AP1", "hedge", 6),
        (2, "AP1", "woods", 5),
        (2, "AP1", "ruin", 4),
        (4, "", "bunker", 3),
        (3, "", "ruin", 3),
    ],
)
def test_the_better_of_armour_and_cover_saves(armour, ap, terrain, needs):
    picture = ". . . # # #\nR1 . . # B1 #" if terrain else "R1 . . . B1"
    for face in (needs - 1, min(6, needs)):
        blows = blows_of(
            picture,
            terrain={"#": terrain or "ruin"},
            R1=armed(f"Gun: 24in S3 {ap} heavy 1"),
            B1={"save": armour},
            dice=[6, 6, face],
        )
        assert blows.killed == (face < needs)


@pytest.mark.rules("WB-25")
@pytest.mark.parametrize(
    ("picture", "covered"),
    [("R1 . . h B1", True), ("R1 . . h . B1", False), ("R1 . . . B1 h", False), ("h R1 h B1", False)],
)
def test_a_hedge_covers_a_model_just_behind_it(picture, covered):
    assert blows_of(picture, terrain={"h": "hedge"}, B1={"save": "none"}).cover == covered


@pytest.mark.rules("WB-25")
def test_one_failed_save_kills_however_many_are_made():
    assert blows_of(R1=armed(CANNON), dice=[6, 6, 6, 6, 6, 6, 6, 1, 6]).killed


@pytest.mark.rules("WB-8", "WB-22")
@pytest.mark.parametrize(
    ("between", "level", "seen"),
    [
        ("rocks", 0, False),
        ("woods", 0, False),
        ("pond", 0, True),
        ("hedge", 0, True),
        ("woods", 2, True),
        ("ruin", 2, False),
    ],
)
def test_only_tall_terrain_blocks_sight_and_it_can_be_seen_over(between, level, seen):
    box = drawn(
        """
        #  R1 #  x  .  .  .  .  .  B1
        .  .  .  .  .  .  .  .  .  .
        .  .  .  .  .  .  .  .  .  R2
        """,
        step="shooting",
        terrain={"#": "ruin", "x": between},
        R1={"level": level},
    )
    if seen:
        assert "R1: 2 shots" in do(box, "Ana", "shoot 1 at B1")
    else:
        assert f"R1 has no line of sight to B1: the {between} is in the way" in refusal(box, "Ana", "shoot 1 at B1")


@pytest.mark.rules("WB-12", "WB-22")
def test_nearest_is_the_nearest_enemy_that_can_be_shot_when_each_models_turn_comes():
    box = drawn(
        """
        B1 x  R1 .  .  B2 .  B3
        .  x  R2 .  .  .  .  .
        """,
        step="shooting",
        terrain={"x": "rocks"},
        dice=[6, 1, 6, 1],
    )
    do(box, "Ana", "shoot all at nearest; done")
    assert [fired.target for fired in logged(box, pb.WarbandFired)] == [202, 203]


@pytest.mark.rules("WB-22")
def test_shooting_causes_no_morale_test_and_the_dead_do_not_shoot_back():
    box = drawn("R1 . . . . . . . . B1 B2 B3", step="shooting", dice=[6, 1, 6, 1], max_turns=1)
    do(box, "Ana", "shoot 1 at B1; done")
    assert "R1 fires Rifle at B1: 6, 1 to hit (4+); 6 to wound (4+); 1 to save (5+). B1 is killed." in told(box)
    assert "B1 is not on the table (WB-15)" in refusal(box, "Bo", "shoot 1 at R1")
    do(box, "Bo", "shoot all at R1; done")
    assert "B2 fires Rifle at R1: 1, 1 to hit (4+). R1 is missed." in told(box)
    assert [fired.model for fired in logged(box, pb.WarbandFired)] == [101, 202, 203]
    assert logged(box, pb.WarbandMoraleTested) == []


@pytest.mark.rules("WB-11")
def test_a_model_may_shoot_a_friend_but_not_itself_or_the_dead():
    box = drawn("R1 R2 . . B1", step="shooting", B2={"track": "3+"})
    assert "R1 cannot shoot itself" in refusal(box, "Ana", "shoot 1 at R1")
    assert "B2, which is not on the table" in refusal(box, "Ana", "shoot 1 at B2")
    assert "R1: 2 shots of Rifle at R2" in do(box, "Ana", "shoot 1 at R2")


@pytest.mark.rules("WB-23")
def test_a_blast_that_misses_lands_nowhere():
    box = drawn("R1 . . . . B1 B2", step="shooting", R1=armed("Mortar: 36in S9 heavy 1 blast 5in"), dice=[3, 6, 6])
    do(box, "Ana", "shoot 1 at B1; done")
    assert "R1 fires Mortar at B1: 3 to hit (4+). It misses." in told(box)
    assert result(box)["track"] == {}


@pytest.mark.rules("WB-23")
@pytest.mark.parametrize(("width", "under"), [(1, [201]), (3, [201, 202]), (9, [201, 202, 203])])
def test_a_blast_is_as_wide_as_its_weapon_says_and_stays_on_one_floor(width, under):
    box = drawn(
        "R1 . . . . . # B1 B2 B3 #",
        step="shooting",
        terrain={"#": "ruin"},
        R1=armed(f"Mortar: 36in S3 heavy 1 blast {width}in"),
        B4={"at": "27,15 level 1"},
        dice=[6],
    )
    do(box, "Ana", "shoot 1 at B1; done")
    assert [blows.target for blows in last(box, pb.WarbandFired).blows] == under


@pytest.mark.rules("WB-23")
@pytest.mark.parametrize(("inches", "rolls_to_hit"), [(7, False), (7.1, True), (8, True)])
def test_a_template_covers_a_target_at_its_tip_only_partly(inches, rolls_to_hit):
    box = facing(TORCH, inches)
    do(box, "Ana", "shoot 1 at B1; done")
    assert [blows.HasField("hit") for blows in last(box, pb.WarbandFired).blows] == [rolls_to_hit]


@pytest.mark.rules("WB-23")
def test_a_template_does_not_reach_through_rocks():
    box = drawn("R1 . B1 x B2", step="shooting", terrain={"x": "rocks"}, R1=armed(TORCH))
    do(box, "Ana", "shoot 1 at B1; done")
    assert [blows.target for blows in last(box, pb.WarbandFired).blows] == [201]


def test_a_model_fires_its_best_weapon_unless_told_which():
    box = drawn("R1 R2 R3 . . B1", step="shooting", R1=armed(PISTOL, CANNON), R2=armed(CANNON, PISTOL, PISTOL))
    assert "R1: 3 shots of Cannon" in do(box, "Ana", "shoot 1 at B1")
    assert "R1: 1 shot of Pistol" in do(box, "Ana", "shoot 1 at B1 once")
    assert do(box, "Ana", "shoot 1-2 at B1 with pistol").count("2 shots of Pistol at B1") == 2
    assert refusal(box, "Ana", "shoot all at B1 with cannon").startswith("There is no Cannon for R3.")
    assert refusal(box, "Ana", "shoot 3 at nearest with 2").startswith("None of those models has a weapon 2.")
    assert refusal(box, "Ana", "shoot 9 at B1 with pistol").startswith("You have no model 9")


@pytest.mark.rules("WB-12")
def test_a_side_with_no_shot_is_skipped():
    box = drawn("R1 . . . . . . . . . . . . . . B1", R1=armed(PISTOL), B2=AFAR)
    do(skip_to(box, "Bo movement"), "Bo", "done")
    assert whose_step(box) == "Bo shooting"


@pytest.mark.rules("WB-23")
@pytest.mark.parametrize(("aside", "partly"), [(0.5, [False]), (0.6, [True]), (1.48, [True]), (1.492, [])])
def test_a_template_is_two_inches_wide(aside, partly):
    box = drawn("R1 . B1", step="shooting", R1=armed(TORCH), B2={"at": f"25,{15 + aside}"})
    do(box, "Ana", "shoot 1 at B1; done")
    assert [blows.HasField("hit") for blows in last(box, pb.WarbandFired).blows[1:]] == partly


@pytest.mark.rules("WB-23")
def test_a_template_fired_straight_down_covers_only_the_floor_below():
    upstairs = {"R1": armed(TORCH, at="21,15 level 1"), "R2": {"at": "22,15 level 1"}}
    box = drawn("# B1 B2 B3 #", step="shooting", terrain={"#": "ruin"}, **upstairs)
    do(box, "Ana", "shoot 1 at B1; done")
    assert [blows.target for blows in last(box, pb.WarbandFired).blows] == [201, 202]
    assert "B1 is under it: a hit; 1 to wound (4+). B1 is unhurt.\nB2 is partly under it: 1 to hit (4+)." in told(box)


def test_a_model_gives_up_its_best_weapon_for_a_charge_only_if_told_once():
    box = drawn("R1 . . B1", step="shooting", R1=armed(CARBINE, CANNON))
    assert "Cannon" in do(box, "Ana", "shoot 1 at B1")
    assert "Carbine" in do(box, "Ana", "shoot 1 at B1 once")


def test_a_standing_order_that_cannot_be_obeyed_yet_gives_the_distance():
    told_to_wait = "R1 cannot comply for now. R1 is 25 inches from B1, and its Rifle reaches 24 (WB-22)."
    assert told_to_wait in do(facing(RIFLE, 25), "Ana", "shoot 1 at nearest")


@pytest.mark.rules("WB-25")
@pytest.mark.parametrize(("x", "covered"), [(24.992, True), (24.997, False)])
def test_cover_reaches_one_inch_behind_a_hedge(x, covered):
    assert blows_of("R1 . . h", terrain={"h": "hedge"}, B1={"at": f"{x},15", "save": "none"}).cover == covered


@pytest.mark.rules("WB-25")
def test_woods_cover_a_model_from_a_firer_in_the_same_woods():
    assert blows_of("w R1 . . B1 w", terrain={"w": "woods"}, B1={"save": "none"}).cover


@pytest.mark.rules("WB-25")
def test_a_pond_gives_no_cover_and_takes_none_away():
    assert blows_of(". . . . w w\nR1 . . p B1 w", terrain={"w": "woods", "p": "pond"}, B1={"save": "none"}).cover
