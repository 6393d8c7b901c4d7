"""Whatever a board offers to be clicked is an order that the rules accept."""

import copy
from collections import Counter
from random import Random

import pytest

from rollkeeper.dice.keyed import KeyedDice
from rollkeeper.engine import options
from rollkeeper.engine.registry import games
from rollkeeper.engine.view import view_for
from rollkeeper.messages import plain
from rollkeeper.scenario.sandbox import Sandbox
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED


def moments(game, players, most):
    """A game of bots, stopped before each of their moves."""
    random = Random(1)
    box = Sandbox(game, options.pin(game.options, (), ()), KeyedDice(b"clicks", "clicks", random.randbytes, 32))
    for name in players:
        box.say(name, "join")
    box.start()
    for _ in range(most):
        if awaited := game.waiting_for(box.table):
            view = view_for(game, box.table, awaited[0])
            yield box, players[view.seat - 1], game.board.clicks(view)
            for order in game.bot(view, random):
                box.order(view.seat, order)
        elif not box.table.over:
            box.run_out_the_clock()


def tried(box, who, line):
    trial = copy.copy(box)
    trial.events = []
    return trial.say(who, line)


@pytest.mark.parametrize(
    ("game", "players", "verbs"),
    [
        ("scrolls", ["Ana", "Bo", "Cy", "Dee"], {"start", "move", "defend", "use"}),
        ("warband", ["Ana", "Bo"], {"place", "deploy", "move", "shoot", "charge"}),
    ],
)
def test_every_target_is_accepted_and_every_zone_is_understood(game, players, verbs):
    random, accepted = Random(2), Counter()
    for box, who, clicks in moments(games()[game], players, 70):
        if clicks is None:
            continue
        tool = random.choice(clicks.tools)
        for target in random.sample(tool.targets, min(len(tool.targets), 2)):
            x, y = target.box.middle
            assert 0 < x < clicks.frame.width
            assert 0 < y < clicks.frame.height
            reply = tried(box, who, target.line)
            assert reply.status == STATUS_ACCEPTED, (target.line, plain(reply.message.spans, 0))
            accepted[target.line.split()[0]] += 1
        for zone in tool.zones:
            x, y = (
                round((at - edge) / clicks.unit.width) for at, edge in zip(zone.box.middle, clicks.unit, strict=False)
            )
            reply = tried(box, who, zone.line.format(x=x, y=y + 5))
            # Something may be in the way, but only a rule can refuse it, never the grammar.
            assert reply.status == STATUS_ACCEPTED or reply.rule, plain(reply.message.spans, 0)
            accepted[zone.line.split()[0]] += reply.status == STATUS_ACCEPTED
    assert set(+accepted) == verbs
