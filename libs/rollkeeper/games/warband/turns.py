"""Running turns: drawing initiative, and opening the next step in which someone can act (WB-9, WB-12)."""

from collections.abc import Sequence
from itertools import groupby
from typing import Final

from rollkeeper.engine import Why, count_misses
from rollkeeper.games.warband.aiming import Shot, aim
from rollkeeper.games.warband.charges import charge_of
from rollkeeper.games.warband.deploying import roll_respawns
from rollkeeper.games.warband.dice import brief, d6s, total
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.fights import fight_all
from rollkeeper.games.warband.flags import has_won
from rollkeeper.games.warband.movement import immobility
from rollkeeper.games.warband.pieces import OrderProblem
from rollkeeper.games.warband.state import (
    ASSAULT,
    CONSOLIDATION,
    MOVEMENT,
    SHOOTING,
    GameStep,
    StepKind,
    live_sides,
    name_of,
)
from rollkeeper.games.warband.tasks import Task, Verb
from rollkeeper.v1 import warband_pb2 as pb

_STEPS: Final = (MOVEMENT, SHOOTING, ASSAULT, CONSOLIDATION)
_INITIATIVE = Why("initiative", "WB-12")
# A pack of cards as ranks, with aces high.
_PACK: Final = [rank for rank in range(2, 15) for _ in range(4)]


def play_on(step: GameStep, kind: StepKind = MOVEMENT, after: int = 0) -> None:
    """Play on from the start of this kind of step, or from just after one side's."""
    while not _opened_a_step(step, kind, after) and not _end_turn(step):
        draw_initiative(step)
        kind, after = MOVEMENT, 0


def able(field: Field, model: int, kind: StepKind) -> bool:
    if kind == ASSAULT:
        return not isinstance(charge_of(field, model, 0), OrderProblem)
    if kind != SHOOTING:
        return not immobility(field, model, kind)
    # A squad's own flag carrier is the one friend worth being asked about (WB-11).
    carriers = (flag.carrier for flag in field.flags.values() if flag.carrier)
    return any(isinstance(aim(field, model, Task(Verb.VERB_SHOOT, model=at)), Shot) for at in (0, *carriers))


def _opened_a_step(step: GameStep, first: StepKind, after: int) -> bool:
    order = step.table.play.order
    for kind in _STEPS[_STEPS.index(first) :]:
        begun = order.index(after) + 1 if after and kind == first else 0
        if kind == CONSOLIDATION and not begun:
            fight_all(step)
        for side in (side for side in order[begun:] if side in live_sides(step.table)):
            if kind == MOVEMENT:
                _regroup_and_respawn(step, side)
            field = step.table.play.field
            if any(able(field, model, kind) for model in field.on_table(side)):
                open_step(step, kind, side)
                return True
    return False


def _regroup_and_respawn(step: GameStep, side: int) -> None:
    field = step.table.play.field
    if fled := [model for model in field.squad(side) if field.models[model].falling_back]:
        step.announce(pb.WarbandRegrouped(models=fled))
    roll_respawns(step, side)


def _end_turn(step: GameStep) -> bool:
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


def open_step(step: GameStep, kind: StepKind, side: int) -> None:
    step.announce(pb.WarbandStepBegun(step=kind, side=side))
    step.open_phase(name_of(kind), round_number=step.table.play.turn, seconds=step.table.options["step_time"])


def draw_order(step: GameStep, kind: StepKind, why: Why) -> None:
    sides = step.table.play.field.sides
    drawn = step.shuffle(live_sides(step.table), why, lambda side: [sides[side].seat])
    step.announce(pb.WarbandOrderDrawn(step=kind, sides=drawn))


def draw_initiative(step: GameStep) -> None:
    drawn, pack = pb.WarbandOrderDrawn(step=MOVEMENT, turn=step.table.play.turn + 1), list(_PACK)

    def score(side: int) -> int:
        seat = step.table.play.field.sides[side].seat
        if step.table.words["initiative"] == "dice":
            rolls = d6s(step, 2, _INITIATIVE, seat)
            return drawn.draws.add(side=side, rolls=rolls, score=total(rolls)).score
        pack.extend(() if len(pack) > 1 else _PACK)
        card = brief(step.roll(len(pack), _INITIATIVE, seat))
        return drawn.draws.add(side=side, rolls=[card], score=pack.pop(card.face - 1)).score

    def ranked(sides: Sequence[int]) -> list[int]:
        if len(sides) == 1:
            return list(sides)
        scores = {side: score(side) for side in sides}
        ties = groupby(sorted(sides, key=lambda side: -scores[side]), scores.get)
        return [side for _, tied in ties for side in ranked(list(tied))]

    drawn.sides.extend(ranked(live_sides(step.table)))
    step.announce(drawn)
