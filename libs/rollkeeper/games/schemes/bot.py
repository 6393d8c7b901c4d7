"""A bot that chooses orders from one seat's view."""

from random import Random
from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import unpack
from rollkeeper.games.schemes.powers import GAINS, ROLES, Role
from rollkeeper.v1 import schemes_pb2 as pb
from rollkeeper.v1.gateway_pb2 import GameView

# An enemy with a maneuver is taken to use it this often, which blunts an aggression.
_CHANCE_OF_A_MANEUVER: Final = 0.4
# What it is worth to be protected by one's own maneuver, and to spoil an enemy's power.
_BONUS: Final = {Role.MANEUVER: 3, Role.INTERFERENCE: 10}
# Above this, a side is near enough to winning that it spends nothing.
_HOME_STRETCH: Final = 60


def play(view: GameView, random: Random) -> list[Proto]:
    choices = [unpack(choice.order) for choice in view.choices]
    orders = [choice for choice in choices if isinstance(choice, pb.SchemesOrder)]
    if not orders:
        return [random.choice(choices)] if choices else []
    fronts = pb.SchemesView.FromString(view.detail.value).fronts
    front, me = next((front, each) for front in fronts for each in front.fighters if each.seat == view.seat)
    openings = [order.opening for order in orders if order.HasField("opening")]
    actions = [order.action for order in orders if order.HasField("action")]
    order = pb.SchemesOrder(
        opening=_way_to_take(openings, random) if openings and _wants_opening(front, me, random) else None,
        action=max(actions, key=lambda action: _worth(front, me, action) + random.uniform(0, 8), default=None),
    )
    return [order] if order.ListFields() else []


def _way_to_take(openings: list[pb.SchemesOpening], random: Random) -> pb.SchemesOpening:
    """Choose how to take an opening. A NEGATE is wanted only for oneself, so it names no ally."""
    return random.choice([opening for opening in openings if not opening.target] or openings)


def _worth(front: pb.SchemesView.Front, me: pb.SchemesView.Fighter, action: pb.SchemesAction) -> float:
    role = ROLES[action.type]
    level = next(item.level for item in me.items if not item.immunity and item.type == action.type)
    theirs = [i for each in front.fighters if each.seat == action.target and not action.for_ally for i in each.items]
    against = [item.level for item in theirs if item.immunity and item.type == action.type]
    maneuvers = [item.level for item in theirs if not item.immunity and ROLES[item.type] is Role.MANEUVER]

    def gain(levels: list[int]) -> int:
        return (
            0 if me.captured else GAINS[role][0 if not levels else 1 if len(levels) == 1 and levels[0] < level else 2]
        )

    blunted = gain([*against, max(maneuvers)]) if maneuvers and role is Role.AGGRESSION else gain(against)
    expected = _CHANCE_OF_A_MANEUVER * blunted + (1 - _CHANCE_OF_A_MANEUVER) * gain(against)
    return expected + (0 if me.injured else _BONUS.get(role, 0))


def _wants_opening(front: pb.SchemesView.Front, me: pb.SchemesView.Fighter, random: Random) -> bool:
    ours = next(each.score for each in front.advantage if each.side == me.side)
    theirs = max(each.score for each in front.advantage if each.side != me.side)
    match next(offer.opening for offer in front.offers if offer.seat == me.seat):
        case "OVERWHELM" | "DEFY":
            return True
        case "BANISH":
            return sum(each.side != me.side for each in front.fighters) == 1
        case "REGROUP":
            return theirs > max(ours, _HOME_STRETCH)
        case "NEGATE":
            return me.injured or me.captured
        case "CAPTURE" | "DISABLE" | "DISARM" | "INJURE":
            return ours < _HOME_STRETCH and random.random() < 0.5
    return False
