"""Spoils, and a megascheme's prizes (SC-8, SC-56)."""

from collections import Counter
from collections.abc import Mapping
from typing import Final

from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.step import Step
from rollkeeper.games.schemes import kinds
from rollkeeper.games.schemes.state import Prize, Scheme, SchemeTable
from rollkeeper.messages import Words, kept
from rollkeeper.v1 import schemes_pb2 as pb

Offered, _Chosen = pb.SchemesPrizeOffered, pb.SchemesPrizeChosen

# For each size: what it is called, the community's list that replaces ours, and ours.
PRIZES: Final[Mapping[int, tuple[str, str, tuple[str, ...]]]] = {
    Offered.SIZE_SPOILS: (
        "the spoils",
        "spoils",
        (
            "Renown: the city hears your side of the story",
            "Leverage: a loser owes you a favour",
            "A trophy from the scene",
        ),
    ),
    Offered.SIZE_GREAT: (
        "the great prize",
        "great_prizes",
        ("Your goal, achieved for good", "A stronghold in the city", "A rival's best-kept secret"),
    ),
    Offered.SIZE_SMALL: (
        "a smaller prize",
        "small_prizes",
        ("A part of your goal", "A safe house", "A useful contact"),
    ),
}


def options(table: SchemeTable, size: int) -> list[Words]:
    _, list_name, ours = PRIZES[size]
    written = table.play.spoils or table.lists.get(list_name)
    return [kept(text) for text in written] if written else list(ours)


def conclude(step: Step[Scheme]) -> None:
    """Once every battle is over."""
    state, has_prizes = step.table.play, kinds.kind_of(step.table).has_prizes
    if len(state.battles) > 1:
        won = Counter(battle.winner for battle in state.battles)
        step.announce(pb.SchemesTallied(scores=[pb.SchemesScore(side=s, score=won[s]) for s in state.standing()]))
        leaders = [side for side in state.standing() if won[side] == max(won[s] for s in state.standing())]
        for side in leaders:
            _offer(step, side, Offered.SIZE_GREAT if len(leaders) == 1 else Offered.SIZE_SMALL, state.members(side))
    elif winner := state.battles[0].winner:
        if not has_prizes:
            step.end(state.battles[0].present(winner))
            return
        _offer(step, winner, Offered.SIZE_SPOILS, state.battles[0].present(winner))
    if step.table.play.prizes:
        step.open_phase("spoils", round_number=0, seconds=kinds.seconds(step.table, kinds.PRIZE_HOURS))
    else:
        step.end([])


def _offer(step: Step[Scheme], side: int, size: pb.SchemesPrizeOffered.Size.ValueType, winners: list[int]) -> None:
    # The first of the side has the final say, even from outside the battle, unless they are out for good.
    members = [seat for seat in step.table.play.members(side) if seat not in step.table.modkilled]
    if members:
        step.announce(Offered(side=side, size=size, decider=members[0], winners=sorted(set(winners) & set(members))))


def check_vote(table: SchemeTable, seat: int, option: int) -> Prize:
    prize = table.play.prize_of(seat)
    if prize is None:
        raise Refusal("illegal_order", "Only the winners vote, once the battle is over.", rule="SC-8")
    if not 1 <= option <= (most := len(options(table, prize.size))):
        raise Refusal("illegal_order", f"Vote for a number from 1 to {most}.", rule="SC-8")
    return prize


def award(step: Step[Scheme]) -> None:
    state = step.table.play
    for prize in state.prizes:
        votes = Counter(state.votes[seat] for seat in prize.winners if seat in state.votes)
        if prize.decider in state.votes:
            step.announce(_Chosen(side=prize.side, option=state.votes[prize.decider], by=_Chosen.BY_DECIDER))
        elif votes:
            favourite = min(votes, key=lambda option: (-votes[option], option))
            step.announce(_Chosen(side=prize.side, option=favourite, by=_Chosen.BY_VOTE))
        else:
            step.announce(_Chosen(side=prize.side, option=1, by=_Chosen.BY_DEFAULT))
    step.end(seat for prize in state.prizes for seat in prize.winners)
