"""Running turns: drawing initiative, and opening the next step in which someone can act (WB-9, WB-12)."""

from collections.abc import Sequence
from itertools import groupby
from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Why, count_misses
from rollkeeper.games.warband.aiming import shoot_squad
from rollkeeper.games.warband.asking import inability, runs_by_itself
from rollkeeper.games.warband.charges import charge_squad
from rollkeeper.games.warband.deploying import roll_respawns
from rollkeeper.games.warband.dice import brief, d6s, total
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.fights import fight_all
from rollkeeper.games.warband.flags import has_won, nearest_to_winning
from rollkeeper.games.warband.geometry import gap
from rollkeeper.games.warband.hindrances import explain, is_surprising
from rollkeeper.games.warband.movement import MOVE, move_squad
from rollkeeper.games.warband.pieces import OFF_TABLE, OrderProblem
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
from rollkeeper.v1 import warband_pb2 as pb

_STEPS: Final = (MOVEMENT, SHOOTING, ASSAULT, CONSOLIDATION)
# How long a movement that runs by itself waits: these seconds, or this part of a longer step's time.
_LEAST_INTERLUDE: Final = 4
_INTERLUDES_IN_A_STEP: Final = 60
_INITIATIVE = Why("initiative", "WB-12")
# A pack of cards as ranks, with aces high.
_PACK: Final = [rank for rank in range(2, 15) for _ in range(4)]


def play_on(step: GameStep, kind: StepKind = MOVEMENT, after: int = 0) -> None:
    """Play on from the start of this kind of step, or from just after one side's."""
    while not _opened_a_step(step, kind, after) and not _end_turn(step):
        draw_initiative(step)
        kind, after = MOVEMENT, 0


def able(field: Field, model: int, kind: StepKind) -> bool:
    return inability(field, model, kind) is None


def carry_out(step: GameStep) -> None:
    """Carry out the orders of a turn's step, and tell their player of those that came to nothing.

    A standing order is explained only where nobody obeyed, or where the board does not show the cause.
    """
    state = step.table.play
    problems = {SHOOTING: shoot_squad, ASSAULT: charge_squad}.get(state.step, move_squad)(step)
    field, kind, tasks = state.field, state.step, state.tasks()
    # `all` and standing orders take in the dead, and those who were never going to obey.
    present = {model: problem for model, problem in problems.items() if model in field.places}
    news = {
        model: problem
        for model, problem in present.items()
        if not state.stands(tasks[model])
        or (_might_have(field, model, kind, problem) and (len(problems) == len(tasks) or is_surprising(problem)))
    }
    explain(step, kind, state.side, news)


def after_order(step: GameStep, seat: int, _order: Proto) -> None:
    """Give a step that is running by itself back to its player, if the order was theirs (WB-30)."""
    state = step.table.play
    if state.by_itself and state.field.side_at(seat) == state.side:
        step.announce(pb.WarbandStepTakenOver())
        if not state.orders.done:
            _open_phase(step, step.table.options["step_time"])


def _opened_a_step(step: GameStep, first: StepKind, after: int) -> bool:
    order = step.table.play.order
    for kind in _STEPS[_STEPS.index(first) :]:
        begun = order.index(after) + 1 if after and kind == first else 0
        if kind == CONSOLIDATION and not begun:
            fight_all(step)
        for side in (side for side in order[begun:] if side in live_sides(step.table)):
            if kind == MOVEMENT:
                _regroup_and_respawn(step, side)
            if _can_act(step, kind, side) and _waits(step, kind, side):
                return True
    return False


def _can_act(step: GameStep, kind: StepKind, side: int) -> bool:
    """Say whether any model can act. If none can, their player is told why, where they might have expected to."""
    field, problems = step.table.play.field, {}
    for model in field.on_table(side):
        if (problem := inability(field, model, kind)) is None:
            return True
        if _might_have(field, model, kind, problem):
            problems[model] = problem
    if kind == MOVEMENT and not problems:
        problems = dict.fromkeys(field.squad(side), OFF_TABLE)
    explain(step, kind, side, problems, skipped=True)
    return False


def _might_have(field: Field, model: int, kind: StepKind, problem: OrderProblem) -> bool:
    if kind == ASSAULT:
        enemy = 0 if model in field.contacts else field.nearest_enemy(model)
        return bool(enemy) and gap(field.places[model], field.places[enemy]) <= MOVE
    return field.models[model].won_fight if kind == CONSOLIDATION else problem.code != "no_weapon"


def _waits(step: GameStep, kind: StepKind, side: int) -> bool:
    """Begin a step, and say whether it opened a phase or is already over."""
    if not runs_by_itself(step.table, side, kind):
        open_step(step, kind, side)
        return True
    step.announce(pb.WarbandStepBegun(step=kind, side=side, by_itself=True))
    if kind == MOVEMENT:
        # This wait is the player's chance to step in, and keeps one command from playing turn after turn.
        full = step.table.options["step_time"]
        _open_phase(step, min(full, max(_LEAST_INTERLUDE, full // _INTERLUDES_IN_A_STEP)))
    else:
        carry_out(step)
    return kind == MOVEMENT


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
    is_judged = last and not winners and field.revised and step.table.options["nearest_wins"]
    nearest = nearest_to_winning(field, live_sides(step.table)) if is_judged else []
    step.announce(pb.WarbandTurnEnded(winners=winners, last=last, nearest=nearest))
    if winners or last:
        step.end(field.sides[side].seat for side in winners or nearest)
    return step.table.over


def open_step(step: GameStep, kind: StepKind, side: int) -> None:
    step.announce(pb.WarbandStepBegun(step=kind, side=side))
    _open_phase(step, step.table.options["step_time"])


def _open_phase(step: GameStep, seconds: int) -> None:
    step.open_phase(name_of(step.table.play.step), round_number=step.table.play.turn, seconds=seconds)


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
