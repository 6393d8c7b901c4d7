"""A room's rolls, forged by someone who can hash and sign them again."""

from copy import deepcopy

import pytest

from rollkeeper.audit.bundle import Unsound
from rollkeeper.audit.verify import verify
from rollkeeper.engine.room_dice import ROOM_DICE
from tests.support.tables import do, opened
from tests.unit.audit.support import SIGNER, bundle_of


def thrown(line):
    box = opened(ROOM_DICE, signer=SIGNER)
    do(box, "Ana", line, message_id="101")
    assert verify(bundle_of(box)).rules_unchecked == ""
    return box


def other_salt(throw, rolled):
    rolled.salt = bytes(32)


def other_message(throw, rolled):
    throw.message.digest = rolled.salt = bytes(32)


def other_modifier(throw, rolled):
    throw.modifier = 5


def other_order(throw, rolled):
    throw.options[0].id, throw.options[1].id = throw.options[1].id, throw.options[0].id


@pytest.mark.parametrize(
    ("line", "forge", "fault"),
    [
        ("roll", other_salt, "is not the one that its message gave"),
        ("roll", other_message, "is not the digest of the roller's message"),
        ("roll 2d6", other_modifier, "is not the roll or pick that its message asked for"),
        ("pick a, b", other_order, "is not the roll or pick that its message asked for"),
    ],
)
def test_a_throw_must_follow_from_its_message(line, forge, fault):
    box = thrown(line)
    events = deepcopy(box.events)
    forge(events[-2].body.throw, events[-1].body)
    with pytest.raises(Unsound, match=fault):
        verify(bundle_of(box, events))


def test_erasing_the_words_breaks_no_proof():
    box = thrown("pick a, b")
    box.texts.clear()
    assert verify(bundle_of(box)).rolls == 1
