"""Prompts, acknowledgements, and a thread for each front of a megascheme."""

from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import SPECTATOR, Threads, within
from rollkeeper.games.schemes import prizes
from rollkeeper.games.schemes.battle import grammar
from rollkeeper.games.schemes.battle.narration import tell_offer
from rollkeeper.games.schemes.state import Scheme, SchemeTable
from rollkeeper.messages import Words, code, lines, player, players
from rollkeeper.v1 import schemes_pb2 as pb


def prompt(table: SchemeTable, viewer: int) -> Words:
    state = table.play
    if state.prizes:
        ask: Words = [f"{table.code}: winners, send me ", code("vote N"), within(table), "."]
        return lines([ask, prizes.tell_options(prizes.options(table))])
    heading = f"{table.code}, round {table.phase.round}. "
    if viewer == SPECTATOR:
        return [heading, "Send me ", code(grammar.USAGE), " in private", within(table), "."]
    if (battle := state.fighting(viewer)) is None:
        return ()
    powers, offer = battle.fighters[viewer].usable_powers, battle.offer_to(viewer)
    ask = ["Send me one action", within(table), ":"] if powers else "You have no power left to use."
    return lines(
        [
            [heading, "You face ", players(battle.enemies(viewer)), ". ", ask],
            *([code(grammar.usage_of(power)), f" (level {level})"] for power, level in powers.items()),
            ["You may also ", tell_offer(battle, offer)] if offer else "",
        ]
    )


def acknowledge(table: SchemeTable, seat: int, order: Proto) -> Words:
    state = table.play
    if isinstance(order, pb.SchemesVote) and (prize := state.prize_of(seat)):
        who: Words = "You have" if seat == prize.decider else [player(prize.decider), " has"]
        return [f"You vote for option {order.option}. ", who, " the final say."]
    battle = state.fighting(seat)
    if not isinstance(order, pb.SchemesOrder) or battle is None:
        return "The spoils are set."
    offer = battle.offer_to(seat)
    opening = f" That takes {offer.opening}." if offer and order.HasField("opening") else ""
    alone = " An opening alone is no action." if not order.HasField("action") and seat not in battle.actions else ""
    return ["Your order: ", grammar.spell(order), ".", opening, alone]


def _thread_of(table: SchemeTable, event: Proto) -> str:
    return _thread(table, getattr(event, "front", 0))


def _prompts(table: SchemeTable) -> dict[str, Words]:
    return {
        thread: [
            f"{thread}, round {table.phase.round}: ",
            players(battle.present()),
            ", act in private",
            within(table),
            ".",
        ]
        for battle in table.play.battles
        if not battle.over and (thread := _thread(table, battle.front))
    }


def _thread(table: SchemeTable, front: int) -> str:
    return f"Front {front}" if front and len(table.play.battles) > 1 else ""


FRONTS: Final[Threads[Scheme]] = Threads(of=_thread_of, prompts=_prompts)
