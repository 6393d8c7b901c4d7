"""What follows when a step closes, or a player goes out."""

from collections.abc import Callable, Mapping
from typing import Final

from rollkeeper.games.warband import setting_up
from rollkeeper.games.warband.aiming import shoot_squad
from rollkeeper.games.warband.charges import charge_squad
from rollkeeper.games.warband.deploying import deploy_squad
from rollkeeper.games.warband.movement import move_squad
from rollkeeper.games.warband.state import (
    ARMIES,
    ASSAULT,
    CONSOLIDATION,
    DEPLOYMENT,
    MOVEMENT,
    SHOOTING,
    TERRAIN,
    Kind,
    Ruling,
    live_sides,
)
from rollkeeper.games.warband.turns import play_on

_CARRY_OUT: Final[Mapping[Kind, Callable[[Ruling], None]]] = {
    ARMIES: setting_up.muster,
    TERRAIN: setting_up.place,
    DEPLOYMENT: deploy_squad,
    MOVEMENT: move_squad,
    SHOOTING: shoot_squad,
    ASSAULT: charge_squad,
    CONSOLIDATION: move_squad,
}
_IN_SET_UP: Final[Mapping[Kind, Callable[[Ruling], None]]] = {
    ARMIES: setting_up.after_armies,
    TERRAIN: setting_up.after_placing,
    DEPLOYMENT: setting_up.after_deploying,
}


def resolve(step: Ruling) -> None:
    state = step.table.play
    if state.step == MOVEMENT and state.orders.spots:
        deploy_squad(step)
    _CARRY_OUT[state.step](step)
    _go_on(step)


def after_modkill(step: Ruling) -> None:
    state, sides = step.table.play, live_sides(step.table)
    if len(sides) <= 1:
        step.end(state.field.sides[side].seat for side in sides)
    elif state.step_is_open and state.side not in (0, *sides):
        _go_on(step)


def _go_on(step: Ruling) -> None:
    state = step.table.play
    if state.step in _IN_SET_UP:
        _IN_SET_UP[state.step](step)
    else:
        play_on(step, state.step, state.side)
