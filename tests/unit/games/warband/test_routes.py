"""Logged games depend on every route, and on which searches give up."""

from hashlib import sha256
from random import Random

from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import INCH, Point, Rect
from rollkeeper.games.warband.paths import path_to, path_toward
from rollkeeper.games.warband.pieces import Model, TerrainFeature

ROCKS = TerrainFeature(Rect(22 * INCH, 21 * INCH, 26 * INCH, 27 * INCH), "rocks", 0, 0, False, True, True, False)


def crowd(random: Random) -> Field:
    """Four squads, jammed against a rock. Rows and columns make many routes equally long."""
    table = Field.empty(48 * INCH, 48 * INCH, [1, 2, 3, 4])
    spots = random.sample([Point(x * 260, y * 260) for x in range(8, 21) for y in range(12, 34)], 60)
    models = {(n := 101 + index // 15 * 100 + index % 15): Model(n, at) for index, at in enumerate(sorted(spots))}
    return Field(table.width, table.depth, table.sides, (ROCKS,), models, table.flags)


def digest_of_paths() -> str:
    random, paths = Random(0), []
    for field in (crowd(random), crowd(random)):
        for model, at in field.places.items():
            near = Point(at.x + random.randrange(-900, 900), at.y + random.randrange(-900, 900))
            paths.append(path_toward(field, model, field.sides[2].base, 6 * INCH))
            paths.append(path_to(field, model, near, 6 * INCH, charging=True))
    return sha256(str([[(at.x, at.y) for at in path or ()] for path in paths]).encode()).hexdigest()[:16]


def test_paths_through_a_crowd_are_those_that_release_1_0_0_found():
    assert digest_of_paths() == "839c94dad27a73fc"
