"""What suppresses a power as it resolves (SC-17 to SC-24)."""

from collections.abc import Iterator, Sequence

from rollkeeper.games.schemes.battle.pieces import Action, Resolved
from rollkeeper.games.schemes.battle.state import Battle
from rollkeeper.games.schemes.powers import Role
from rollkeeper.v1.schemes_pb2 import SchemesPowerResolved, SchemesSuppressor


def suppressors(battle: Battle, seat: int, action: Action) -> list[SchemesSuppressor]:
    by_powers = [
        SchemesSuppressor(rule=rule, seat=power.seat, type=power.action.type, level=power.level)
        for power in battle.resolved
        if not battle.fighters[power.seat].injured_by and (rule := _suppresses(battle, power, seat, action))
    ]
    return [*_immunities(battle, seat, action), *by_powers]


def outcome_of(level: int, against: Sequence[SchemesSuppressor]) -> SchemesPowerResolved.Outcome.ValueType:
    if not against:
        return SchemesPowerResolved.OUTCOME_SUCCESS
    if len(against) == 1 and against[0].level < level:
        return SchemesPowerResolved.OUTCOME_PARTIAL
    return SchemesPowerResolved.OUTCOME_FAILURE


def _immunities(battle: Battle, seat: int, action: Action) -> Iterator[SchemesSuppressor]:
    if not action.enemy:
        return
    for item in battle.fighters[action.enemy].items:
        if item.immunity and item.type == action.type:
            yield SchemesSuppressor(rule="SC-18", seat=action.enemy, type=item.type, level=item.level)
    for grant in battle.grants_to(action.enemy):
        # SC-23, for which a grant from someone injured does not qualify (SC-37).
        if grant.type == action.type and not battle.is_immune(seat, grant.power, grant.level, from_the_injured=False):
            yield SchemesSuppressor(rule="SC-22", seat=grant.user, type=grant.type, level=grant.level)


def _suppresses(battle: Battle, earlier: Resolved, seat: int, action: Action) -> str:
    """The rule by which a power that has resolved suppresses this one, if there is one."""
    if earlier.action.role is Role.MANEUVER:
        protects = action.role is Role.AGGRESSION and action.enemy == earlier.seat and not earlier.taken_away
        return "SC-24" if protects else ""
    if earlier.action.role is not Role.INTERFERENCE or earlier.outcome == "failure":
        return ""
    if not earlier.action.for_ally:
        return "SC-19" if earlier.action.target == seat else ""
    shields = action.enemy == earlier.action.target and not battle.is_immune(seat, earlier.action.type, earlier.level)
    return "SC-20" if shields else ""
