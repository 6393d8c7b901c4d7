"""A battle in words."""

from collections.abc import Callable, Mapping
from typing import Final, TypeAlias

from google.protobuf.message import Message as Proto

from rollkeeper.engine.wording import are
from rollkeeper.games.schemes.battle.evolve import OUTCOMES
from rollkeeper.games.schemes.battle.grammar import spell_aim
from rollkeeper.games.schemes.battle.openings import OPENINGS, cost_of, spell_item
from rollkeeper.games.schemes.battle.pieces import Action, Item, Offer
from rollkeeper.games.schemes.battle.state import Battle
from rollkeeper.games.schemes.powers import Role
from rollkeeper.messages import Words, code, joined, lines, listed, player, players
from rollkeeper.v1 import schemes_pb2 as pb

SideName: TypeAlias = Callable[[int], Words]

_LAPSES: Final[Mapping[int, str]] = {
    pb.SchemesOpeningLapsed.CAUSE_USER_LEFT: "they have left the battle",
    pb.SchemesOpeningLapsed.CAUSE_UNUSABLE: "it can no longer be used",
    pb.SchemesOpeningLapsed.CAUSE_TOO_COSTLY: "their side can no longer pay",
}
_ENDINGS: Final[Mapping[int, str]] = {
    pb.SchemesBattleEnded.CAUSE_ADVANTAGE: "by reaching 100",
    pb.SchemesBattleEnded.CAUSE_OVERWHELMED: "by OVERWHELM",
    pb.SchemesBattleEnded.CAUSE_LAST_SIDE: "with no other side present",
    pb.SchemesBattleEnded.CAUSE_STALLED: "after three rounds without a change",
    pb.SchemesBattleEnded.CAUSE_MAX_ROUNDS: "as the last round ends",
}


def narrate(battle: Battle, event: Proto, side_name: SideName, title: str) -> Words:
    """`title` is what the battle is called, such as `Front 2`."""
    match event:
        case pb.SchemesArrivalAsked():
            when: Words = (
                ["once everyone present has said ", code("ACCEPT")]
                if event.needs_acceptance
                else "when this round has resolved"
            )
            return [
                player(event.fighter.seat),
                f" will join {title} for ",
                side_name(event.fighter.side),
                " ",
                when,
                ". (SC-14)",
            ]
        case pb.SchemesArrivalsAccepted():
            return [player(event.seat), " accepts ", players(battle.arriving), "."]
        case pb.SchemesRoundClosed():
            return [f"In {title}:", [" ", are(list(event.idle), "sends", "send"), " no action."] if event.idle else ""]
        case pb.SchemesOpeningResolved():
            paid = f"takes {event.offer.opening} for {event.cost}: "
            return [player(event.offer.seat), " ", paid, _effect(event), f". ({OPENINGS[event.offer.opening].rule})"]
        case pb.SchemesOpeningLapsed():
            return [player(event.offer.seat), f"'s {event.offer.opening} lapses: {_LAPSES[event.cause]}. (SC-26)"]
        case pb.SchemesPowerResolved():
            return _power(battle, event, side_name)
        case pb.SchemesArrived():
            return [player(event.fighter.seat), " arrives for ", side_name(event.fighter.side), "."]
        case pb.SchemesRoundEnded():
            offers = (tell_offer(battle, Offer.of(offer)) for offer in event.offers)
            return lines([tell_advantage(battle.advantage, side_name), *offers])
        case pb.SchemesBattleEnded():
            outcome: Words = ["won by ", side_name(event.winner)] if event.winner else "drawn"
            ending: Words = [f" {title.capitalize()} is ", outcome, f", {_ENDINGS[event.cause]}. (SC-15)"]
            return [tell_advantage(battle.advantage, side_name), ending]
    return ()


def tell_advantage(advantage: Mapping[int, int], side_name: SideName) -> Words:
    return ["Advantage: ", joined(([side_name(side), f" {score}"] for side, score in advantage.items()), ", "), "."]


def tell_offer(battle: Battle, offer: Offer) -> Words:
    on: Words = [" on ", player(offer.target), f"'s {offer.power}" if offer.power else ""] if offer.target else ""
    how: Words = [f" for {cost_of(battle, offer)}: ", code(OPENINGS[offer.opening].usage)]
    return [player(offer.seat), f" may take {offer.opening}", on, how, "."]


def _power(battle: Battle, event: pb.SchemesPowerResolved, side_name: SideName) -> Words:
    action, fighter = Action.of(event.action), battle.fighters[event.seat]
    if event.taken_away:
        why: Words = ", since that power has been taken away (SC-27)"
    elif event.target_left:
        why = [", since ", player(action.target), " has left (SC-27)"]
    else:
        why = [", suppressed by ", listed([_suppressor(action, each) for each in event.suppressors]) or "nothing"]
    total = battle.advantage[fighter.side] + event.gain
    captured = " (captured, SC-32)" if fighter.captured_by else ""
    gain: Words = [f"+{event.gain}{captured} for ", side_name(fighter.side), f", now {total}."]
    grant: Words = [" ", are(list(event.granted), "gains", "gain"), f" immunity to {action.grants} {event.level}."]
    used: Words = [player(event.seat), f" uses {action.type} {event.level} ", spell_aim(action)]
    return [used, f": {OUTCOMES[event.outcome]}", why, ". ", gain, grant if event.granted else ""]


def _suppressor(action: Action, by: pb.SchemesSuppressor) -> Words:
    what = f"{by.type} {by.level}"
    match by.rule:
        case "SC-18":
            return [player(by.seat), f"'s immunity to {what}"]
        case "SC-22":
            return [f"the immunity to {what} that ", player(by.seat), " granted"]
        case "SC-20":
            return [player(by.seat), f"'s {what} shielding ", player(action.target)]
    role = Role.MANEUVER if by.rule == "SC-24" else Role.INTERFERENCE
    return [player(by.seat), f"'s {role.name.lower()}, {what}"]


def _effect(event: pb.SchemesOpeningResolved) -> Words:
    target = player(event.target)
    effects: Mapping[str, Words] = {
        "BANISH": [target, " is sent from the battle"],
        "CAPTURE": [target, "'s powers gain no advantage from now on"],
        "DEFY": "INJURE, CAPTURE and DISABLE are lifted, unless from an enemy immune to Enhancement",
        "DISABLE": [target, f"'s {event.offer.power} is locked"],
        "FLEE": "they leave the battle",
        "INJURE": [target, "'s powers suppress nothing from now on"],
        "NEGATE": ["INJURE, CAPTURE and DISABLE are lifted from ", target],
        "OVERWHELM": "their side wins",
        "REGROUP": "every other side's advantage is halved",
        "SURPRISE": "their side goes first in each role from now on",
    }
    lost = f"the {spell_item(Item.of(event.item))}" if event.HasField("item") else "nothing"
    return effects.get(event.offer.opening) or [target, f" loses {lost}"]
