"""Running a match's rounds: the starting round, the storm and the free-for-all (SS-3 to SS-5, SS-19)."""

from typing import Final

from rollkeeper.engine import Why, count_misses, only
from rollkeeper.games.scrolls import orders, weather
from rollkeeper.games.scrolls.actions import pick_up, resolve_actions
from rollkeeper.games.scrolls.landing import land
from rollkeeper.games.scrolls.player import FULL_HP, STARTING
from rollkeeper.games.scrolls.state import ACTION, MOVEMENT, START, ScrollsStep, last_round
from rollkeeper.v1 import scrolls_pb2 as pb

LOCATION: Final = Why("location", "SS-3")
STARTING_CELLS: Final = Why("starting cells", "SS-4")


def begin(step: ScrollsStep) -> None:
    table, locations = step.table, step.table.play.locations
    named = [each for each in locations if each.name == table.words["location"]]
    suited = [each for each in locations if each.fewest_players <= len(table.seats) <= each.most_players]
    location = weather.draw(step, named or suited or locations, LOCATION)[0]
    step.announce(pb.ScrollsLocationChosen(name=location.name, hp=FULL_HP, stats=STARTING.message()))
    # Only a scenario's position is already in a round.
    if table.play.round:
        _open_actions(step)
    else:
        _open(step, START)


def resolve(step: ScrollsStep) -> None:
    if step.table.phase.name == START:
        _deal_cells(step)
        _begin_round(step)
    elif step.table.phase.name == ACTION:
        resolve_actions(step)
        if not step.table.over:
            _open_movement(step)
    else:
        # The engine knows only of an outage in the phase that is closing, so it left this count to the game.
        if step.table.play.outage:
            count_misses(step, orders.silent(step.table), excused=True)
        _begin_round(step)


def _deal_cells(step: ScrollsStep) -> None:
    state = step.table.play
    if late := [seat for seat in state.standing() if not state.players[seat].cell]:
        cells = weather.draw(step, state.free_cells(), STARTING_CELLS, len(late))
        dealt = [pb.ScrollsPosition(seat=seat, cell=cell.message()) for seat, cell in zip(late, cells, strict=True)]
        step.announce(pb.ScrollsCellsDealt(positions=dealt))


def _begin_round(step: ScrollsStep) -> None:
    before = step.table.play
    number, wind = before.round + 1, before.next_wind
    step.announce(pb.ScrollsRoundBegan(round=number))
    if wind:
        weather.blow(step, wind)
    land(step, before.movements)
    if step.table.over:
        return
    if number > last_round(step.table):
        step.announce(pb.ScrollsLibrariansArrived())
        step.end([])
        return
    _end_boosts(step)
    if number == 1:
        weather.scatter(step)
    elif wind:
        weather.bring(step, wind)
    _open_actions(step)


def _end_boosts(step: ScrollsStep) -> None:
    state = step.table.play
    for seat in state.standing():
        for boost in state.players[seat].boosts:
            if boost.last_round < state.round:
                step.announce(pb.ScrollsBoostEnded(seat=seat, boost=boost.message()))


def _open_actions(step: ScrollsStep) -> None:
    if step.table.play.round < step.table.options["storm_rounds"]:
        weather.shift(step)
    pick_up(step)
    _open(step, ACTION if _is_needed(step, ACTION) else MOVEMENT)


def _open_movement(step: ScrollsStep) -> None:
    state = step.table.play
    for seat, movement in sorted(state.movements.items()):
        if movement.to and not state.players[seat].can_move_to(movement.to):
            step.record(pb.ScrollsMoveVoided(seat=seat, cell=movement.to.message()), only([seat]))
    if _is_needed(step, MOVEMENT):
        _open(step, MOVEMENT)
    else:
        count_misses(step, frozenset(), excused=False)
        _begin_round(step)


def _is_needed(step: ScrollsStep, phase: str) -> bool:
    """Say whether to open a sub-phase. One that would close as it opened is passed over (G-7)."""
    return bool(orders.awaited_in(step.table, phase)) or not step.game.closes_early(step.table)


def _open(step: ScrollsStep, phase: str) -> None:
    step.open_phase(phase, round_number=step.table.play.round, seconds=step.table.options["phase_time"])
