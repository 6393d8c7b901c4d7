"""Which declarations make an alliance (CL-3)."""

from collections.abc import Mapping, Sequence

from rollkeeper.games.classic.state import Party


def form_parties(players: Sequence[int], declared: Mapping[int, frozenset[int]]) -> list[Party]:
    lists = {seat: declared.get(seat, frozenset([seat])) for seat in players}
    alliances = {group for group in lists.values() if len(group) > 1 and _qualifies(group, lists)}
    allied = frozenset[int]().union(*alliances)
    solos = [(seat,) for seat in players if seat not in allied]
    return sorted([*(tuple(sorted(group)) for group in alliances), *solos])


def _qualifies(group: frozenset[int], lists: Mapping[int, frozenset[int]]) -> bool:
    theirs = [lists[member] for member in group]
    everyone_named = group.union(*theirs)
    return all(group <= names for names in theirs) and 2 * theirs.count(group) > len(everyone_named)
