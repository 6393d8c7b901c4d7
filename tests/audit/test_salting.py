"""Wherever a salt holds no luck from a player, or none that can be checked, people are told."""

from rollkeeper.scenario.sandbox import HOST
from tests.audit.support import SIGNER
from tests.rules.support import do, opened, told


def test_the_room_is_told_of_joins_that_add_no_luck_and_once_how_to_add_some():
    box = opened("hunger-games", signer=SIGNER)
    do(box, "Ana", "join")
    assert "Ana joins, adding no luck. 1 player. To add luck, say `join any words` as you join." in told(box)
    do(box, "Bo", "join")
    assert "Bo joins, adding no luck. 2 players." in told(box)
    assert "any words" not in told(box)
    do(box, HOST, "start")
    assert "No player has added luck, which leaves the salt" in told(box)


def test_one_joiners_words_are_luck_enough():
    box = opened("hunger-games", signer=SIGNER)
    do(box, "Ana", "join")
    do(box, "Bo", "join old socks")
    assert "Bo joins, adding luck" in told(box)
    do(box, HOST, "start")
    assert "The players' luck gives the salt" in told(box)
