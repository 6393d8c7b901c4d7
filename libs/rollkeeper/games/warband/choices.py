"""Listing the orders to offer as buttons, and those that a seat has given. Many more can be typed."""

from collections.abc import Iterator
from typing import Final

from google.protobuf.message import Message as Proto
from msgspec.structs import replace

from rollkeeper.games.warband import terrain
from rollkeeper.games.warband.armies import unpacked
from rollkeeper.games.warband.carriers import escorts, runners
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.flags import is_on_base
from rollkeeper.games.warband.geometry import INCH, Point
from rollkeeper.games.warband.pieces import TerrainFeature, opponent_of
from rollkeeper.games.warband.state import (
    ARMIES,
    ASSAULT,
    DEPLOYMENT,
    MOVEMENT,
    SHOOTING,
    TERRAIN,
    Warband,
    WarbandTable,
    run_for,
)
from rollkeeper.games.warband.tasks import Task, Verb
from rollkeeper.games.warband.turns import able
from rollkeeper.messages import label_of
from rollkeeper.v1 import warband_pb2 as pb

# Inches from the table's centre. Each is next to its opposite, so that two features in a row balance.
_SITES: Final = [(x * s, y * s) for x, y in ((6, 6), (-6, 7), (0, 13), (8, 0), (12, 13), (-12, 13)) for s in (1, -1)]
_MOST_TYPES_OFFERED: Final = 8


def choices(table: WarbandTable, seat: int) -> list[Proto]:
    state, side = table.play, table.play.field.side_at(seat)
    if state.step == ARMIES:
        return _squads(state)
    if side != state.side:
        return [pb.WarbandStop()] if state.running_of(side).left else []
    if state.by_itself:
        return [pb.WarbandStop()]
    if state.step == TERRAIN:
        return [*_placings(state), pb.WarbandPass()]
    would_run = run_for(table) and replace(state, orders=state.orders._replace(done=True)).leaves_step_to_run()
    once = [pb.WarbandTasks(done=True, stop=True)] if would_run else []
    return [*(pb.WarbandTasks(tasks=[task]) for task in suggested(state)), *once, pb.WarbandTasks(done=True)]


def given(table: WarbandTable, seat: int) -> list[Proto]:
    state, side = table.play, table.play.field.side_at(seat)
    if choice := state.orders.armies.get(side):
        return [_squads(state)[choice.squad - 1] if choice.squad else pb.WarbandChooseArmy(army=unpacked(choice.army))]
    if side != state.side:
        return []
    if placing := state.orders.placing:
        place = pb.WarbandPlace(terrain=placing.terrain, at=placing.at.message(), turned=placing.turned)
        return [place if placing.terrain else pb.WarbandPass()]
    tasks = state.told()
    return [pb.WarbandTasks(tasks=tasks, done=state.orders.done)] if tasks or state.orders.done else []


def _squads(state: Warband) -> list[Proto]:
    numbered = enumerate(state.files.house_squads(), 1)
    return [pb.WarbandChooseSquad(number=number, name=label_of(squad.name_id, {})) for number, squad in numbered]


def _placings(state: Warband) -> Iterator[pb.WarbandPlace]:
    field = state.field
    sites = [
        Point(field.width // 2 // INCH * INCH + x * INCH, field.depth // 2 // INCH * INCH + y * INCH) for x, y in _SITES
    ]
    for kind in list(terrain.types_in(state.files).values())[:_MOST_TYPES_OFFERED]:
        free = (at for at in sites if not terrain.misplacement(field, TerrainFeature.placed(kind, at, turned=False)))
        if site := next(free, None):
            yield pb.WarbandPlace(terrain=kind.name, at=site.message())


def suggested(state: Warband) -> Iterator[pb.WarbandTask]:
    """Yield the tasks that need no point or target to be picked, the likeliest first."""
    field, side = state.field, state.side
    if state.step == DEPLOYMENT:
        yield Verb(verb=Verb.VERB_DEPLOY)
        return
    if state.step == SHOOTING:
        yield Verb(verb=Verb.VERB_SHOOT)
    elif state.step == MOVEMENT:
        yield from _goals(field, side)
    # A modkill may have taken away everyone in reach.
    elif state.step == ASSAULT and any(able(field, model, ASSAULT) for model in field.on_table(side)):
        yield Verb(verb=Verb.VERB_CHARGE)
    yield Verb(verb=Verb.VERB_HOLD)


def _goals(field: Field, side: int) -> Iterator[pb.WarbandTask]:
    """Offer carriers the way home, and the rest whatever is left to do."""
    toward, busy, rest = Task(Verb.VERB_MOVE_TOWARD), runners(field, side), escorts(field, side)
    if busy:
        yield toward._replace(base=side).message(busy)
    if rest or not busy:
        for flag in (opponent_of(side), side):
            if not is_on_base(field, flag, side):
                yield toward._replace(flag=flag).message(rest)
        yield toward.message(rest)
