from collections import Counter
from itertools import product

import pytest

from tests.support.tables import do
from tests.unit.games.ctf.support import dealt, play_round


def enumerated(enemies: int) -> float:
    """By counting faces, where the game uses a formula."""
    faces, through = range(1, 101), 0.0
    for joins in product(faces, repeat=enemies):
        through += BEATS[sum(face >= 51 for face in joins)] / 100**enemies
    return through * sum(face > 40 * enemies for face in faces) / 100 * through


def chance_to_beat(guards: int) -> float:
    best = Counter(max(rolls, default=0) for rolls in product(range(1, 101), repeat=guards))
    decided = [(own > theirs, ways) for own in range(1, 101) for theirs, ways in best.items() if own != theirs]
    return sum(ways for won, ways in decided if won) / sum(ways for _, ways in decided)


BEATS = [chance_to_beat(guards) for guards in range(3)]


@pytest.mark.rules("CTF-14")
def test_orders_shows_each_team_its_own_present_chance_of_a_capture():
    box = play_round(dealt(4, {"Ana": [90], "Cy": [10], "Dee": [1]}), Ana="attack Cy")
    assert f"against 1 enemy on guard is {enumerated(1):.1%}." in do(box, "Ana", "orders")
    assert f"against 2 enemies on guard is {enumerated(2):.1%}." in do(box, "Dee", "orders")
    assert "is 0% while 3 enemies live" in do(dealt(5), "Ana", "orders")
