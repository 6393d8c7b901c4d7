"""What happens when a game's code changes after it has been played, and when a class cannot be used."""

from typing import Annotated, Literal

import pytest
from msgspec import defstruct

from rollkeeper.audit.replay import replay
from rollkeeper.audit.verify import verify
from rollkeeper.engine.evolve import fold
from rollkeeper.engine.kit import BadGame, Order, Orders, SmallGame, Target, Text, make_game
from rollkeeper.scenario.sandbox import HOST
from tests.support.tables import do, started
from tests.unit.audit.support import SIGNER, bundle_of
from tests.unit.engine.kit.support import order, play_out

DICE = Annotated[int, range(1, 4)]


def version(*, verb="Bid", fields=(("dice", DICE),), state=(("pot", int, 0),), ruling="settle", rules_version=1):
    kind = defstruct(verb, fields, bases=(Order,), namespace={"__doc__": "bid"})

    def settle(self, orders: Orders[kind]):
        self.eliminate(self.alive[0])

    settle.__name__ = ruling
    methods = {"__doc__": "Bid.", ruling: settle, "play": lambda self: self.ask_round(getattr(self, ruling))}
    rules = defstruct("Auction", state, bases=(SmallGame,), namespace=methods)
    return make_game(rules, id="auction", title="Auction", players=range(2, 9), rules={}, rules_version=rules_version)


BREAKING = [
    ({"verb": "Offer"}, "the order `bid` has been renamed or removed"),
    ({"fields": [("count", DICE)]}, "the order `bid` was (dice: number), and is now (count: number)"),
    ({"fields": [("dice", Literal["one"])]}, "the order `bid` was (dice: number), and is now (dice: word)"),
    ({"fields": []}, "the order `bid` was (dice: number), and is now ()"),
    ({"state": [("kitty", int, 0)]}, "the state `pot` has been renamed or removed"),
    ({"state": [("pot", list[int], [])]}, "the state `pot` was (int), and is now (list[int])"),
    ({"state": [], "rules_version": 2}, "the state `pot` has been renamed or removed"),
    ({"ruling": "rule"}, "the ruling `settle` has been renamed or removed"),
    ({"state": [("pot", int, 0), ("more", int, 0)]}, "gained the state `more` without a higher `rules_version`"),
]


@pytest.mark.parametrize(("change", "cause"), BREAKING)
def test_a_table_in_play_refuses_changed_code_with_the_cause_and_goes_on_when_it_is_undone(change, cause):
    box = started(version())
    order(box, "Ana", "bid 2")
    box.game = changed = version(**change)
    assert fold(changed, changed.new_table(), box.events) == box.table
    code, answer = order(box, "Bo", f"{changed.orders[0].verbs[0]} 1")
    assert (code, cause in answer, "`abort`" in answer) == ("game_changed", True, True)
    assert box.run_out_the_clock().code == box.say(HOST, "modkill Cy").code == "game_changed"
    assert "Waiting for" in do(box, "Ana", "status")
    box.game, box.now = version(), 1000
    do(box, HOST, "close")
    assert play_out(box).table.winners == (4,)


def test_a_table_whose_game_has_changed_can_be_aborted():
    box = started(version())
    box.game = version(verb="Offer")
    do(box, HOST, "abort")
    assert box.table.over


def test_a_table_goes_on_with_added_state_under_a_higher_rules_version():
    box = started(version())
    box.game = version(state=[("pot", int, 0), ("more", int, 7)], rules_version=2)
    assert play_out(box).table.play.state == '{"lives":{},"pot":0,"more":7}'


@pytest.mark.parametrize(("change", "cause"), [each for each in BREAKING if "rules_version" not in each[0]])
def test_a_finished_game_still_replays_and_is_not_called_unsound(change, cause, install):
    bundle = bundle_of(play_out(started(version(), signer=SIGNER)))
    install(version())
    story = list(replay(bundle, report := verify(bundle)))
    assert report.rules_unchecked == ""
    install(version(**change))
    report = verify(bundle)
    assert cause in report.rules_unchecked
    orders = [line for _, line in replay(bundle, report) if "orders: bid" in line]
    assert len(orders) == len([line for _, line in story if "orders: bid" in line]) == 9


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"fields": [("dice", int)]}, "Bid.dice cannot be typed by a player"),
        ({"fields": [("sign", Literal["two words"])]}, "Bid.sign cannot be typed by a player"),
        ({"fields": [("who", Target), ("why", Text)]}, "more than one target or text"),
        ({"fields": [("dice", Annotated[int, range(5000)])]}, "over 1000 combinations"),
        ({"verb": "Bid2"}, "cannot have the verb `bid2`"),
        ({"state": [("seen", set[str], set())]}, "Auction.seen has a type that cannot be stored"),
        ({"state": [("alive", int, 0)]}, "Auction.alive hides the kit's own"),
    ],
)
def test_a_class_that_cannot_be_used_is_refused_as_it_loads(declared, cause):
    with pytest.raises(BadGame, match=cause):
        version(**declared)
