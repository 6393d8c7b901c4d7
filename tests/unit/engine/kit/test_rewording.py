"""A small game logs its words, but they are no part of its rulings."""

import pytest

from rollkeeper.audit import check_rules
from rollkeeper.audit.bundle import Unsound
from rollkeeper.audit.replay import replay
from rollkeeper.audit.verify import verify
from rollkeeper.engine.kit import Order, Orders, SmallGame, make_game
from tests.support.tables import started
from tests.unit.audit.support import SIGNER, bundle_of, in_turn
from tests.unit.engine.kit.support import play_out


class Go(Order):
    """go on"""


def version(*lines, note="", sides=100):
    class Joust(SmallGame):
        """The first two duel."""

        def play(self):
            self.ask_round(self.joust, note=note)

        def joust(self, orders: Orders[Go]):
            for line in lines:
                self.say(line)
            self.fight(*self.alive[:2], "JO-1", sides=(sides, 100), note=note)

    return make_game(Joust, id="joust", title="Joust", players=range(2, 9), rules={})


@pytest.fixture
def bundle():
    return bundle_of(play_out(started(version("The old words.", note="an old note"), signer=SIGNER)))


@pytest.mark.parametrize("lines", [(), ("New words.",), ("New words.", "And more.")])
def test_a_bundle_verifies_in_full_after_a_rewording_and_is_told_in_the_installed_words(bundle, lines, install):
    install(version(*lines, note="a new note"))
    report = verify(bundle)
    story = "\n".join(line for _, line in replay(bundle, report))
    assert (report.rules_unchecked, "old words" in story, "old note" in story) == ("", False, False)
    assert [story.count(line) for line in lines] == [3] * len(lines)
    assert story.count("(a new note)") == 3


def test_a_rewording_is_found_alike_however_the_work_is_shared(bundle, install, monkeypatch):
    install(version("New words.", note="a new note"))
    monkeypatch.setattr(check_rules, "EVENTS_IN_A_STRETCH", 3)
    assert verify(bundle, spread=in_turn).reworded == verify(bundle).reworded != {}


def test_a_changed_ruling_is_still_found_behind_changed_words(bundle, install):
    install(version("New words.", sides=99))
    with pytest.raises(Unsound, match="does not follow from the rules: they give a different DiceRolled"):
        verify(bundle)
