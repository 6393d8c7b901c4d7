"""Warning a player, before they say `done`, of what their orders will cost or fail to do (WB-31)."""

from collections.abc import Iterator, Mapping
from typing import Final

from msgspec.structs import replace

from rollkeeper.games.warband.aiming import RAPID_RANGE, Shot, friends_under, worth
from rollkeeper.games.warband.asking import interruptions
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import gap
from rollkeeper.games.warband.movement import MOVE, Move, immobility
from rollkeeper.games.warband.pieces import OrderProblem, label, labels
from rollkeeper.games.warband.preview import Prediction, predict_tasks, tell_problems
from rollkeeper.games.warband.state import ASSAULT, MOVEMENT, SHOOTING, Warband, WarbandTable, name_of, run_for
from rollkeeper.games.warband.tasks import Task, Verb
from rollkeeper.games.warband.turns import able
from rollkeeper.messages import Words, code, counted, joined, lines
from rollkeeper.v1.warband_pb2 import WarbandWeapon as Weapon

_IDLE: Final = {MOVEMENT: "moves", SHOOTING: "fires", ASSAULT: "charges"}
# The causes for which a model that the prompt calls ready would not obey its standing order.
_UNFORESEEN: Final = ("friend_in_the_way", "target_gone")


def cautions(state: Warband, predictions: Mapping[int, Prediction | None]) -> Words:
    """Word the warnings about the models whose tasks are predicted."""
    field = state.field
    tasks = {model: task for model, task in state.tasks().items() if model in predictions}
    if state.step == SHOOTING:
        shots = {model: shot for model, shot in predictions.items() if isinstance(shot, Shot)}
        return joined([*_of_targets(field, tasks, shots), *_of_lost_charges(field, shots)], " ")
    if state.step == ASSAULT:
        pinned = [model for model in tasks if field.carried_by(model) and isinstance(predictions[model], Move)]
        return f"{labels(pinned)} cannot run on with the flag once in a fight." if pinned else ""
    moving = [m for m in tasks if not (immobility(field, m, state.step) or isinstance(predictions[m], OrderProblem))]
    return joined(list(_of_moving(field, moving)), " ") if state.step == MOVEMENT else ""


def before_orders(table: WarbandTable) -> Words:
    """Word, for a prompt, what stopped the standing orders and what to beware of in carrying them out."""
    state = table.play
    stopped = "; ".join(interruptions(table, state.side, state.step))
    predictions = predict_tasks(state)
    if state.step == SHOOTING and not predictions:
        suggested = dict.fromkeys(state.field.on_table(state.side), Task(Verb.VERB_SHOOT))
        predictions = predict_tasks(state := replace(state, firing=suggested))
    problems = {m: p for m, p in predictions.items() if isinstance(p, OrderProblem) and p.cause in _UNFORESEEN}
    told = [tell_problems(problems), cautions(state, {**dict.fromkeys(state.tasks()), **predictions})]
    return lines([f"Your standing orders have stopped: {stopped}." if stopped else "", joined(filter(None, told), " ")])


def after_done(table: WarbandTable, state: Warband) -> Words:
    """Word what `done` leads to, given the state with that order taken."""
    idle = state.step in _IDLE and not state.tasks() and not state.orders.spots
    told = f"Done, and nobody {_IDLE[state.step]}." if idle else "Done."
    if not (limit := run_for(table)) or not state.leaves_step_to_run() or table.play.by_itself:
        return told
    if state.step in state.running_of(state.side).left:
        return told
    runs = f"You will not be asked for {name_of(state.step)} again until something happens"
    most = f", or for {counted(limit, 'turn')}" if state.step == MOVEMENT or idle else ""
    return [f"{told} {runs}{most}. Say ", code("stop"), " at any time to take over."]


def _of_targets(field: Field, tasks: Mapping[int, Task], shots: Mapping[int, Shot]) -> Iterator[Words]:
    named = [tasks[model].model for model in shots if tasks[model].model]
    if shared := sorted({target for target in named if named.count(target) > 1}):
        them = labels(shared) if len(shared) == 1 else "a target"
        yield [f"Once {them} is dead, the rest who aim at it will not fire; ", code("nearest"), " would move on."]
    if (nearest := [shot.target for m, shot in shots.items() if not tasks[m].model]) and len(set(nearest)) < len(
        nearest
    ):
        yield "As each target falls, the rest turn to the next nearest, if it is in range."
    for model, shot in shots.items():
        if friends := friends_under(field, model, shot):
            yield f"Careful: {label(model)}'s shot can kill your own {labels(friends)}."
    if harmless := [model for model, shot in shots.items() if not worth(field, model, shot)]:
        yield f"{labels(harmless)} cannot wound so tough a target."


def _of_lost_charges(field: Field, shots: Mapping[int, Shot]) -> Iterator[Words]:
    near = (model for model in shots if _nearest_gap(field, model) <= MOVE)
    chargers = [model for model in near if able(field, model, ASSAULT)]
    if lost := [model for model in chargers if not shots[model].may_charge]:
        pistol = any(shots[model].weapon.type == Weapon.TYPE_PISTOL for model in lost)
        once: Words = [", and so does a pistol fired ", code("once")] if pistol else ""
        yield [f"{labels(lost)} cannot charge after firing. ", code("hold"), " keeps the charge", once, "."]
    far = [m for m in chargers if m not in lost and gap(field.places[m], field.places[shots[m].target]) > MOVE]
    if far:
        yield f"{labels(far)} may then charge only the same target, which is too far."


def _of_moving(field: Field, moving: list[int]) -> Iterator[Words]:
    if heavy := [m for m in moving if any(gun.type == Weapon.TYPE_HEAVY for gun in field.weapons(m))]:
        yield f"{labels(heavy)} cannot fire a heavy weapon after moving."
    rapid = {m: gun.range for m in moving for gun in field.weapons(m) if gun.type == Weapon.TYPE_RAPID_FIRE}
    if hurried := [m for m, reach in rapid.items() if RAPID_RANGE < _nearest_gap(field, m) <= reach]:
        yield f"After moving, {labels(hurried)} can fire only 12 inches."


def _nearest_gap(field: Field, model: int) -> int:
    enemy = field.nearest_enemy(model)
    return gap(field.places[model], field.places[enemy]) if enemy else field.width + field.depth
