"""The keys with which a scenario draws its position."""

import re

import pytest

from tests.unit.games.warband.support import AFAR, drawn, result


def test_a_map_has_a_mark_for_each_inch_and_a_feature_covers_all_its_marks():
    box = drawn("R1 . w .\n. . . w", origin="10,5", terrain={"w": "woods"}, B1=AFAR)
    assert result(box)["models"] == {"R1": "10,5", "B1": "47,1"}
    assert [side / 254 for side in box.table.play.field.features[0].area] == [11.5, 4.5, 13.5, 6.5]


@pytest.mark.parametrize(
    ("picture", "keys", "words"),
    [
        ("R1 ? B1", {}, "The map has '?'"),
        ("R1", {}, "Blue needs models"),
        ("R2 . B1", {}, "numbered from 1"),
        ("R1 . B1 G1", {}, "'G1' is no model of these players"),
        ("R1 . R1 B1", {}, "R1 is on the map twice"),
        ("R1 . B1", {"step": "dancing"}, "Use one of: movement, shooting, assault."),
        ("R1 . B1", {"origin": "here"}, "is not a point"),
        ("R1 . B1", {"origin": 5}, "Expected `str`"),
        ("R1 x B1", {"terrain": {"x": "lava"}}, "[table] terrain has 'lava'"),
        ("R1 . B1", {"R1": {"track": "4+"}}, "R1 needs one place"),
        ("R1 . B1", {"R1": {"level": 1}}, "R1 has no floor"),
        ("R1 . B1", {"R2": {"at": "20,15"}}, "would overlap"),
        ("R1 . B1", {"R1": {"bs": 99}}, "[models] of Red"),
        ("R1 . B1", {"flags": {"green": "R1"}}, "Use one of: red, blue."),
        ("R1 . B1", {"flags": {"red": "R2"}}, "R2, which is not on the table"),
        ("R1 . B1", {"flags": {"red": "99,1"}}, "red flag off the table"),
    ],
)
def test_a_position_that_cannot_be_is_refused_with_the_cause(picture, keys, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        drawn(picture, **keys)
