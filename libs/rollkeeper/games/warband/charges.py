"""Planning and resolving charges (WB-23, WB-26)."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Final

from rollkeeper.games.warband import paths
from rollkeeper.games.warband.changes import after_move
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import BASE, Path, Point, apart, gap, length_of, towards
from rollkeeper.games.warband.movement import MOVE, Move, rolled, too_far
from rollkeeper.games.warband.pieces import FAILED_CLIMB, OFF_TABLE, OrderProblem, label, side_of
from rollkeeper.games.warband.placement import is_by_own_base, problem_at
from rollkeeper.games.warband.state import GameStep
from rollkeeper.games.warband.tasks import Task
from rollkeeper.v1.warband_pb2 import WarbandMoved

_TOUCHING: Final = BASE + 3
_BEARINGS: Final = [(x * i, y * j) for x, y in ((1, 0), (7, 4), (4, 7), (0, 1)) for i in (1, -1) for j in (1, -1)]
_MOST_SPOTS_TRIED: Final = 3
_MOST_TARGETS_TRIED: Final = 3


# A charge is planned to check its order, to word the answer and to carry it out. The key is all that it depends on.
@lru_cache(maxsize=256)
def charge_of(field: Field, model: int, target: int) -> tuple[int, Path] | OrderProblem:
    """Plan a charge. With no target, it is at the one that the model fired at, or the nearest in reach."""
    each = field.models[model]
    if each.at is None:
        return OFF_TABLE
    if field.is_fighting(model):
        return OrderProblem("in_fight", "is already in a fight", "WB-26")
    if each.failed_climb:
        return FAILED_CLIMB
    if each.cannot_charge:
        return OrderProblem("cannot_charge", "has fired in a way that rules out a charge", "WB-23")
    if each.fired_at and target not in (0, each.fired_at):
        return OrderProblem(
            "cannot_charge", f"fired at {label(each.fired_at)}, and may charge no other", "WB-26", "other_target"
        )
    named = target or each.fired_at
    problems = []
    for enemy in [named] if named else field.enemies_of(model)[:_MOST_TARGETS_TRIED]:
        if not isinstance(way := _way_into_contact(field, model, enemy), OrderProblem):
            return enemy, way
        problems.append(way)
    return problems[0] if problems else OrderProblem("bad_target", "has no enemy to charge", "WB-26")


def assault(
    field: Field, tasks: Mapping[int, Task], walk: Callable[[Field, int, Path], Move]
) -> Iterator[tuple[int, Move | OrderProblem]]:
    """Yield each charge, those nearest the enemy first, so that they do not block the rest."""

    def distance(model: int) -> int:
        enemy = field.nearest_enemy(model) if model in field.places else 0
        return apart(field.places[model], field.places[enemy]) if enemy else 0

    for model in sorted(tasks, key=distance):
        if isinstance(charge := charge_of(field, model, tasks[model].model), OrderProblem):
            yield model, charge
        else:
            move = walk(field, model, charge[1])
            move.target = charge[0]
            yield model, move
            field = after_move(field, move, WarbandMoved.KIND_CHARGE)


def charge_squad(step: GameStep) -> dict[int, OrderProblem]:
    state = step.table.play
    outcomes = list(assault(state.field, state.tasks(), lambda *way: rolled(step, *way, all_or_nothing=True)))
    if moves := [outcome for _, outcome in outcomes if not isinstance(outcome, OrderProblem)]:
        step.announce(WarbandMoved(kind=WarbandMoved.KIND_CHARGE, moves=moves))
    return {model: outcome for model, outcome in outcomes if isinstance(outcome, OrderProblem)}


def _way_into_contact(field: Field, model: int, target: int) -> Path | OrderProblem:
    if side_of(target) == side_of(model) or target not in field.places:
        words = f"cannot charge {label(target)}, which is not an enemy on the table"
        return OrderProblem("bad_target", words, "WB-26", "target_gone" * (target not in field.places))
    start, there = field.places[model], field.places[target]
    if gap(start, there) > MOVE:
        return too_far(gap(start, there), MOVE, label(target), "WB-26")
    bearings = dict.fromkeys([start, *(Point(there.x + 1000 * x, there.y + 1000 * y) for x, y in _BEARINGS)])
    spots = sorted((towards(there, bearing, _TOUCHING) for bearing in bearings), key=lambda spot: apart(start, spot))
    at_a_thief = field.revised and bool(field.carried_by(target))
    if not (field.carried_by(model) or at_a_thief):
        # A spot by its own flag's base will do only if it picks a flag up on the way (WB-10).
        spots.sort(key=lambda spot: is_by_own_base(field, model, spot))
    free = (spot for spot in spots if not problem_at(field, model, spot, carrying=True, charging=True))
    problem = None
    for spot in islice(free, _MOST_SPOTS_TRIED):
        if path := paths.path_to(field, model, spot, MOVE, charging=True):
            far = length_of(path) > MOVE and too_far(length_of(path), MOVE, label(target), "WB-26", by_detour=True)
            misplaced = None if at_a_thief else paths.problem_at_end(field, model, path, charging=True)
            if not (fault := far or misplaced):
                return path
            problem = problem or fault
    return problem or OrderProblem("no_way", f"has no way into contact with {label(target)}", "WB-26")
