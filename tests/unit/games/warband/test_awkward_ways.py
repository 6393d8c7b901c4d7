from itertools import pairwise

import pytest

from rollkeeper.games.warband.geometry import BASE, Point
from rollkeeper.games.warband.routes import Obstacle, blocker
from rollkeeper.v1 import warband_pb2 as pb
from tests.support.tables import PLAYERS, do
from tests.unit.games.warband.support import AFAR, drawn, logged, mustered, place_of, refusal, skip_to

RUIN = {"#": "ruin"}


@pytest.mark.rules("WB-13")
def test_a_model_can_come_down_though_a_friend_stands_below_it():
    box = drawn("# R1 # #", terrain=RUIN, R1={"level": 1}, R2={"at": "21,15"}, B1=AFAR, dice=[6])
    do(box, "Ana", "move 1 to 23,15; done")
    assert place_of(box, "R1") == "23,15"


@pytest.mark.rules("WB-21")
def test_a_model_on_its_way_upstairs_does_not_walk_through_one_who_stands_below():
    box = drawn("# R1 . B1 #", terrain=RUIN, origin="19,15", dice=[6])
    do(box, "Ana", "move 1 to 22,15 level 1; done")
    (moved,) = logged(box, pb.WarbandMoved)
    path = moved.moves[0].path
    assert place_of(box, "R1") == "22,15 level 1"
    friend = Obstacle.disc(Point(22 * 254, 15 * 254), BASE, BASE)
    assert not any(blocker([friend], a, b) for a, b in pairwise(path) if not b.level)


@pytest.mark.rules("WB-21")
def test_a_model_finds_the_way_round_a_long_wall():
    box = mustered(4)
    for n in range(21):
        do(box, PLAYERS[n % 4], f"place rock at {1 + 2 * n},16")
    for who in ("Bo", "Cy"):
        do(box, who, "pass")
    before = place_of(skip_to(box, "Cy movement"), "G1")
    do(box, "Cy", "move 1 toward flag; done")
    assert place_of(box, "G1") != before


@pytest.mark.rules("WB-17")
def test_a_model_returns_over_an_inch_from_enemies_and_not_at_exactly_one():
    box = drawn("B1", origin="5,22", R1={"track": "2+"}, dice=[2])
    assert "within 1 inch" in refusal(box, "Ana", "deploy 1 at 3.0157,22")
