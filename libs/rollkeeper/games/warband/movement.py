"""Moving a squad, with dice or as a preview (WB-10, WB-12, WB-13, WB-21)."""

from collections.abc import Callable, Iterator, Mapping
from typing import Final, TypeAlias

from rollkeeper.engine import Why
from rollkeeper.games.warband import paths
from rollkeeper.games.warband.changes import after_move
from rollkeeper.games.warband.dice import d6s
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.flags import flags_passed, weapon_passed
from rollkeeper.games.warband.geometry import INCH, Path, Point, apart, inches, length_of
from rollkeeper.games.warband.pieces import FAILED_CLIMB, OFF_TABLE, OrderProblem, label, side_of
from rollkeeper.games.warband.placement import formation, problem_at
from rollkeeper.games.warband.state import CONSOLIDATION, GameStep, StepKind
from rollkeeper.games.warband.tasks import Task, Verb
from rollkeeper.v1 import warband_pb2 as pb

MOVE: Final = 6 * INCH
CONSOLIDATE: Final = 3 * INCH
# Of the places round a group's point, how many one model seeks a way to.
_MOST_PLACES_TRIED: Final = 4
_DIFFICULT = Why("move through difficult terrain", "WB-21")
_NO_NEARER: Final = OrderProblem("no_way", "can get no nearer", "WB-21", "no_nearer")

Move: TypeAlias = pb.WarbandMoved.Move
_Moved = pb.WarbandMoved


def reach_in(kind: StepKind) -> int:
    return CONSOLIDATE if kind == CONSOLIDATION else MOVE


def immobility(field: Field, model: int, kind: StepKind) -> OrderProblem | None:
    if model not in field.places:
        return OFF_TABLE
    if model in field.contacts:
        return OrderProblem("in_fight", "is in a fight, and cannot move away", "WB-26")
    if field.models[model].failed_climb:
        return FAILED_CLIMB
    if kind == CONSOLIDATION and not field.models[model].won_fight:
        return OrderProblem("cannot_move", "has not won a fight this turn", "WB-28")
    return None


def goal_of(field: Field, model: int, task: Task) -> Point | None:
    """Find where a task leads. Whoever carries the flag that it was sent for makes for home."""
    if task.flag:
        flag = field.flags[task.flag]
        return field.sides[side_of(model)].base if flag.carrier == model else flag.at
    if task.base:
        return field.sides[task.base].base
    return task.point or field.places.get(task.model or field.nearest_enemy(model))


def march(
    field: Field, tasks: Mapping[int, Task], kind: StepKind, walk: Callable[[Field, int, Path], Move]
) -> Iterator[tuple[int, Move | OrderProblem]]:
    """Yield each move, those nearest their goals first. One whose place was taken tries again after the rest."""
    distances = {}
    for model, task in tasks.items():
        if problem := unready(field, model, task, kind):
            yield model, problem
        elif goal := goal_of(field, model, task):
            distances[model] = apart(field.places[model], goal)
    waiting = sorted(distances, key=lambda model: (distances[model], model))
    for last_try in (False, True):
        blocked = []
        for model in waiting:
            way = _way(field, model, tasks[model], reach_in(kind))
            if not isinstance(way, OrderProblem):
                if way:
                    yield model, (move := walk(field, model, way))
                    field = after_move(field, move, _Moved.KIND_MOVE)
            elif last_try:
                yield model, way
            else:
                blocked.append(model)
        waiting = blocked


def unready(field: Field, model: int, task: Task, kind: StepKind) -> OrderProblem | None:
    """Say why a model cannot even set off on its task."""
    if (problem := immobility(field, model, kind)) or goal_of(field, model, task):
        return problem
    if task.model:
        return OrderProblem("bad_target", f"cannot follow {label(task.model)} off the table", "WB-21", "target_gone")
    return OrderProblem("bad_target", "has no enemy to head for", "WB-21")


def move_squad(step: GameStep) -> dict[int, OrderProblem]:
    state = step.table.play
    moved = _Moved(kind=_Moved.KIND_CONSOLIDATION if state.step == CONSOLIDATION else _Moved.KIND_MOVE)
    tasks = state.tasks()
    problems = {model: unready(state.field, model, task, state.step) or _NO_NEARER for model, task in tasks.items()}
    able = {model: task for model, task in tasks.items() if problems[model] is _NO_NEARER}
    for model, outcome in march(state.field, able, state.step, lambda *way: rolled(step, *way)):
        if isinstance(outcome, OrderProblem):
            problems[model] = outcome
            moved.moves.add(model=model, failure=_Moved.FAILURE_NO_WAY)
        else:
            del problems[model]
            moved.moves.append(outcome)
    if moved.moves:
        step.announce(moved)
    return problems


def along(field: Field, model: int, path: Path) -> Move:
    move = Move(model=model, path=[point.message() for point in path], flags=flags_passed(field, model, path))
    if find := weapon_passed(field, model, path):
        move.find.CopyFrom(pb.WarbandFind(model=find.model, at=find.at.message()))
    return move


def rolled(step: GameStep, field: Field, model: int, path: Path, *, all_or_nothing: bool = False) -> Move:
    """Roll for the terrain, and move along as much of the path as it allows."""
    if not paths.is_difficult(field, path):
        return along(field, model, path)
    rolls = d6s(step, 2, _DIFFICULT, field.seat(model))
    allowed = max(roll.face for roll in rolls) * INCH
    if allowed >= length_of(path):
        move = along(field, model, path)
    elif paths.ends_in_a_climb(field, path, allowed):
        move = Move(model=model, failure=_Moved.FAILURE_CLIMB)
    elif not all_or_nothing and (shorter := paths.as_far_as(field, model, path, allowed)):
        move = along(field, model, shorter)
    else:
        move = Move(model=model, failure=_Moved.FAILURE_SHORT)
    move.rolls.extend(rolls)
    return move


def too_far(length: int, reach: int, where: str, rule: str, *, by_detour: bool = False) -> OrderProblem:
    how = " by the shortest way" if by_detour else ""
    return OrderProblem(
        "out_of_range", f"is {inches(length, up=True)} inches from {where}{how}, and can move {inches(reach)}", rule
    )


def _way(field: Field, model: int, task: Task, reach: int) -> Path | OrderProblem | None:
    """Find a model's path, or None if it has nowhere better to be."""
    goal, start = goal_of(field, model, task), field.places[model]
    if goal is None or goal == start:
        return None
    if task.verb == Verb.VERB_MOVE_TOWARD:
        return paths.path_toward(field, model, goal, reach)
    if task.group > 1:
        near = (spot for spot in formation(goal, task.group) if apart(start, spot) <= reach)
        free = [spot for spot in near if not problem_at(field, model, spot, carrying=bool(field.carried_by(model)))]
        for spot in free[:_MOST_PLACES_TRIED]:
            if not isinstance(way := None if spot == start else _way_to(field, model, spot, reach), OrderProblem):
                return way
    return _way_to(field, model, goal, reach)


def _way_to(field: Field, model: int, goal: Point, reach: int) -> Path | OrderProblem:
    start, rule = field.places[model], "WB-28" if reach == CONSOLIDATE else "WB-21"
    problem = problem_at(field, model, goal, carrying=True)
    if problem and problem.code == "off_table":
        return problem
    if (distance := length_of([start, start.on(goal.level), goal])) > reach:
        return too_far(distance, reach, str(goal), rule)
    if problem:
        return problem
    if (path := paths.path_to(field, model, goal, reach)) is None:
        return OrderProblem("no_way", f"has no way through to {goal}", "WB-21")
    if length_of(path) > reach:
        return too_far(length_of(path), reach, str(goal), rule, by_detour=True)
    return paths.problem_at_end(field, model, path) or path
