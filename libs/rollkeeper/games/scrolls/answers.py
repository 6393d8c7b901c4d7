"""How an order was understood (G-5)."""

from google.protobuf.message import Message as Proto

from rollkeeper.games.scrolls.actions import left_over, making_way
from rollkeeper.games.scrolls.areas import obstacle
from rollkeeper.games.scrolls.artifacts import Effect
from rollkeeper.games.scrolls.grammar import spell
from rollkeeper.games.scrolls.grid import Cell, drift
from rollkeeper.games.scrolls.landing import DEFENCE_BONUS
from rollkeeper.games.scrolls.orders import after_own
from rollkeeper.games.scrolls.plans import Action, Movement, action_in, movement_in
from rollkeeper.games.scrolls.spells import prepare
from rollkeeper.games.scrolls.state import ACTION, ScrollsTable, usable
from rollkeeper.games.scrolls.wording import effect_of
from rollkeeper.messages import Words, code, listed, player, players
from rollkeeper.v1 import scrolls_pb2 as pb


def acknowledge(table: ScrollsTable, seat: int, order: Proto) -> Words:
    if isinstance(order, pb.ScrollsStart):
        return f"You start at {Cell.of(order.cell)}."
    state, action, movement = table.play, action_in(order), movement_in(order)
    told: list[Words] = ["Your order: ", spell(order), "."]
    if action:
        told += [_use(table, seat, action) if action.verb == "use" else ""]
        told += [" You keep ", listed(kept), "."] if (kept := left_over(state.players[seat], action)) else []
    if movement:
        told += [_movement(table, seat, action, movement)]
    elif seat in state.movements:
        told += [_earlier_movement(table, seat, action)]
    if not action and table.phase.name == ACTION and usable(table, seat) and seat not in state.actions:
        told += [" I still need your action: ", code("use"), ", ", code("keep"), " or ", code("hold"), "."]
    return told


def _use(table: ScrollsTable, seat: int, use: Action) -> Words:
    state, own = table.play, table.play.players[seat]
    artifact = state.catalogue[use.artifact]
    effect = f" {artifact.name}: {effect_of(table.options, artifact, own.stats.power)}."
    if artifact.is_equipment:
        old = making_way(table.options, own, artifact)
        return [effect, f" Your {old.name} makes way." if old else ""]
    cast = prepare(table, seat, use)
    timing = f" Its timing is {cast.timing}, and the highest goes first."
    if artifact.effect not in (Effect.DAMAGE, Effect.PUSH):
        return [effect, timing]
    caught = [other for other, cell in state.cells().items() if cell in cast.area]
    rivals = players(other for other in caught if other != seat)
    wall = obstacle(state.location, artifact, cast.origin, use.aim)
    stop = f" It stops at {wall}, which is blocked." if wall else ""
    warning = " Warning: it covers you." if seat in caught else ""
    return [effect, stop, " It covers ", rivals or "no rival", ".", warning, timing]


def _earlier_movement(table: ScrollsTable, seat: int, action: Action | None) -> Words:
    """Warn of a move that may have counted on a blink, or on Speed, that the new action gives up."""
    movement, mover = table.play.movements[seat], after_own(table, seat, action)
    if movement.to and not mover.can_move_to(movement.to):
        return [" Warning: your ", code(str(movement)), f" cannot be made from {mover.cell} now. Send another move."]
    return [" Your ", code(str(movement)), " stands."]


def _movement(table: ScrollsTable, seat: int, action: Action | None, movement: Movement) -> Words:
    state, mover = table.play, after_own(table, seat, action)
    end = movement.to or mover.cell
    landings = drift(state.location, state.lying, state.next_wind)
    told: list[Words] = (
        [] if movement.to else [f" You stay at {end}, at Strength {mover.stats.strength + DEFENCE_BONUS}."]
    )
    for there in (state.lying[cell] for cell, lands in landings.items() if lands == end):
        warning = f" Warning: {there.name} will be there, for {there.amount} damage."
        told += [warning if there.is_danger else f" {there.name} will be there."]
    for other in (other for other, cell in state.cells().items() if cell == end and other != seat):
        told += [" If ", player(other), " stays there, you face off."]
    return told
