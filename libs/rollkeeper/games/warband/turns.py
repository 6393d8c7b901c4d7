"""The course of a turn, up to the next step at which someone has something to do (WB-9, WB-12)."""

from typing import Final

from rollkeeper.engine import count_misses
from rollkeeper.games.warband.aiming import Shot, aim
from rollkeeper.games.warband.charges import charge_of
from rollkeeper.games.warband.deploying import roll_respawns
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.fights import fight_all
from rollkeeper.games.warband.flags import has_won
from rollkeeper.games.warband.movement import immobility
from rollkeeper.games.warband.pieces import OrderProblem
from rollkeeper.games.warband.state import ASSAULT, CONSOLIDATION, MOVEMENT, SHOOTING, Kind, Ruling, live_sides
from rollkeeper.games.warband.steps import draw_initiative, open_step
from rollkeeper.games.warband.tasks import Task, Verb
from rollkeeper.v1 import warband_pb2 as pb

_STEPS: Final = (MOVEMENT, SHOOTING, ASSAULT, CONSOLIDATION)


def play_on(step: Ruling, kind: Kind = MOVEMENT, after: int = 0) -> None:
    """Play on from the start of this kind of step, or from just after one side's."""
    while not _opened_a_step(step, kind, after) and not _end_turn(step):
        draw_initiative(step)
        kind, after = MOVEMENT, 0


def able(field: Field, model: int, kind: Kind) -> bool:
    if kind == ASSAULT:
        return not isinstance(charge_of(field, model, 0), OrderProblem)
    if kind != SHOOTING:
        return not immobility(field, model, kind)
    # A squad's own flag carrier is the one friend worth being asked about (WB-11).
    carriers = (flag.carrier for flag in field.flags.values() if flag.carrier)
    return any(isinstance(aim(field, model, Task(Verb.VERB_SHOOT, model=at)), Shot) for at in (0, *carriers))


def _opened_a_step(step: Ruling, first: Kind, after: int) -> bool:
    order = step.table.play.order
    for kind in _STEPS[_STEPS.index(first) :]:
        begun = order.index(after) + 1 if after and kind == first else 0
        if kind == CONSOLIDATION and not begun:
            fight_all(step)
        for side in (side for side in order[begun:] if side in live_sides(step.table)):
            if kind == MOVEMENT:
                _rally(step, side)
            field = step.table.play.field
            if any(able(field, model, kind) for model in field.on_table(side)):
                open_step(step, kind, side)
                return True
    return False


def _rally(step: Ruling, side: int) -> None:
    field = step.table.play.field
    if fled := [model for model in field.squad(side) if field.models[model].falling_back]:
        step.announce(pb.WarbandRegrouped(models=fled))
    roll_respawns(step, side)


def _end_turn(step: Ruling) -> bool:
    """End the turn, and say whether that ended the game."""
    state = step.table.play
    silent = (state.attendance.asked - state.attendance.answered) & set(live_sides(step.table))
    missed = frozenset(state.field.sides[side].seat for side in silent)
    if not count_misses(step, missed, excused=bool(silent & state.attendance.excused)):
        return True
    field = step.table.play.field
    winners = [side for side in live_sides(step.table) if has_won(field, side)]
    last = state.turn >= step.table.options["max_turns"]
    step.announce(pb.WarbandTurnEnded(winners=winners, last=last))
    if winners or last:
        step.end(field.sides[side].seat for side in winners)
    return step.table.over
