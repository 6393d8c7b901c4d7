"""What a side's orders would come to, if every roll went well."""

from collections.abc import Mapping
from typing import TypeAlias

from rollkeeper.games.warband.aiming import Shot, aim
from rollkeeper.games.warband.charges import assault
from rollkeeper.games.warband.deploying import deployed
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import Point
from rollkeeper.games.warband.movement import Move, along, immobility, march
from rollkeeper.games.warband.pieces import OrderProblem
from rollkeeper.games.warband.state import ASSAULT, SHOOTING, Warband
from rollkeeper.games.warband.tasks import Verb

Prospect: TypeAlias = Point | Move | Shot | OrderProblem


def spots(state: Warband) -> Mapping[int, Point | OrderProblem]:
    found: dict[int, Point | OrderProblem] = {}
    for model, spot in deployed(state):
        if spot:
            found.setdefault(model, spot)
    return found


def prospects(state: Warband) -> Mapping[int, Prospect]:
    """Preview each model's task. One that has nothing to do, or only heads for something, may be left out."""
    field, tasks = _with_spots_taken(state), state.tasks()
    if state.step == SHOOTING:
        return {model: aim(field, model, task) for model, task in tasks.items()}
    if state.step == ASSAULT:
        return dict(assault(field, tasks, along))
    if any(task.verb == Verb.VERB_MOVE_TO for task in tasks.values()):
        return dict(march(field, tasks, state.step, along))
    return {model: problem for model in tasks if (problem := immobility(field, model, state.step))}


def _with_spots_taken(state: Warband) -> Field:
    field = state.field
    placed = (
        [(model, spot) for model, spot in deployed(state) if not isinstance(spot, OrderProblem)]
        if state.orders.spots
        else []
    )
    return field.with_models(field.models[model]._replace(at=spot) for model, spot in placed) if placed else field
