"""Settling a megascheme's sides, and dividing them among fronts (SC-52 to SC-54)."""

from math import ceil
from typing import Final

from rollkeeper.engine import Step, Why
from rollkeeper.games.schemes.battle.state import MOST_ON_A_SIDE
from rollkeeper.games.schemes.state import Scheme
from rollkeeper.v1 import schemes_pb2 as pb

# The members that each side needs, by the number of sides.
_NEEDED: Final = {2: 4, 3: 4, 4: 6}
_PLACING: Final = Why("fronts", "SC-54")


def settle_sides(step: Step[Scheme]) -> None:
    while len(sizes := _sizes(step.table.play)) > 2 and not _are_enough(sizes):
        _dissolve(step, min(sizes, key=lambda side: (sizes[side], -side)))
    if not _are_enough(sizes):
        state = step.table.play
        dropped = sorted(seat for side in sizes for seat in state.members(side)[MOST_ON_A_SIDE:])
        achieving = next((side for side, size in sizes.items() if size >= _NEEDED[2]), 0)
        step.announce(pb.SchemesDowngraded(dropped=dropped, achieving_side=achieving))


def _sizes(state: Scheme) -> dict[int, int]:
    return {side: len(state.members(side)) for side in state.standing()}


def _are_enough(sizes: dict[int, int]) -> bool:
    return len(sizes) in _NEEDED and min(sizes.values()) >= _NEEDED[len(sizes)]


def _dissolve(step: Step[Scheme], side: int) -> None:
    state = step.table.play
    left = set(state.standing()) - {side}
    event = pb.SchemesSideDissolved(side=side)
    for seat in state.members(side):
        event.moves.add(seat=seat, side=next((each for each in state.entrant(seat).fallbacks if each in left), 0))
    step.announce(event)


def split(step: Step[Scheme]) -> list[list[int]]:
    """Divide the seats among the fronts."""
    state = step.table.play
    count = max(2, ceil(max(_sizes(state).values()) / MOST_ON_A_SIDE))
    by_side = [_place(step, _wished_groups(state, side, count), count) for side in state.standing()]
    return [sorted(seat for fronts in by_side for seat in fronts[front]) for front in range(count)]


def _wished_groups(state: Scheme, side: int, fronts: int) -> list[list[int]]:
    members = state.members(side)
    seat_of = {state.entrant(seat).character: seat for seat in members}
    groups = [[seat] for seat in members]
    for seat in sorted(members, key=lambda seat: state.entrant(seat).wished_at):
        for wished in (seat_of[each] for each in state.entrant(seat).teammates if each in seat_of):
            together = [member for group in groups if seat in group or wished in group for member in group]
            merged = [together, *(group for group in groups if group[0] not in together)]
            # No two groups of several fit on one front, and the side must still reach all the fronts that it can.
            fits = len(together) <= MOST_ON_A_SIDE and sum(len(group) > 1 for group in merged) <= fronts
            if fits and len(merged) >= min(len(members), fronts):
                groups = merged
    return sorted(map(sorted, groups))


def _place(step: Step[Scheme], groups: list[list[int]], count: int) -> list[list[int]]:
    """Place groups on fronts, those of several first. No front is doubled up while another is empty."""
    fronts: list[list[int]] = [[] for _ in range(count)]
    for group in sorted(step.shuffle(groups, _PLACING, lambda group: group), key=lambda group: len(group) == 1):
        empty = [front for front in fronts if not front]
        roomy = [front for front in fronts if len(front) + len(group) <= MOST_ON_A_SIDE]
        step.pick(empty or roomy, 1, _PLACING, lambda _: ())[0].extend(group)
    return fronts
