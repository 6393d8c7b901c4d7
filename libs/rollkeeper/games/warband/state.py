"""The state of a game, and how events and orders change it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from dataclasses import field as default
from typing import Final, NamedTuple, TypeAlias

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Step, Table
from rollkeeper.games.warband.changes import changed, without_models
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import Point
from rollkeeper.games.warband.pieces import side_of
from rollkeeper.games.warband.tasks import Task, Verb, grouped, models_in
from rollkeeper.v1 import table_pb2
from rollkeeper.v1 import warband_pb2 as pb

StepKind: TypeAlias = pb.WarbandStep.ValueType
ARMIES: Final = pb.WARBAND_STEP_ARMIES
TERRAIN: Final = pb.WARBAND_STEP_TERRAIN
DEPLOYMENT: Final = pb.WARBAND_STEP_DEPLOYMENT
MOVEMENT: Final = pb.WARBAND_STEP_MOVEMENT
SHOOTING: Final = pb.WARBAND_STEP_SHOOTING
ASSAULT: Final = pb.WARBAND_STEP_ASSAULT
CONSOLIDATION: Final = pb.WARBAND_STEP_CONSOLIDATION


def name_of(step: StepKind) -> str:
    return pb.WarbandStep.Name(step).removeprefix("WARBAND_STEP_").lower()


class PinnedFiles(NamedTuple):
    """The data files that the game opened with, serialised."""

    terrain: bytes = b""
    layouts: bytes = b""
    squads: bytes = b""
    position: bytes = b""

    def house_squads(self) -> list[pb.WarbandArmy]:
        return list(pb.WarbandSquads.FromString(self.squads).squads)


class ArmyChoice(NamedTuple):
    """A house squad's number, or a player's own army."""

    squad: int = 0
    army: bytes = b""


class Placing(NamedTuple):
    """An order to place terrain. With no terrain, it is a pass."""

    terrain: str = ""
    at: Point = Point(0, 0)
    turned: bool = False


class StepOrders(NamedTuple):
    """The orders given in the current step."""

    armies: Mapping[int, ArmyChoice] = {}
    placing: Placing | None = None
    # By model.
    spots: Mapping[int, Task] = {}
    tasks: Mapping[int, Task] = {}
    done: bool = False


class Attendance(NamedTuple):
    """The sides that were asked for orders this turn, that gave any, and that an outage excuses (WB-12)."""

    asked: frozenset[int] = frozenset()
    answered: frozenset[int] = frozenset()
    excused: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class Warband:
    files: PinnedFiles = PinnedFiles()  # noqa: RUF009
    field: Field = default(default_factory=Field)
    turn: int = 0
    order: tuple[int, ...] = ()
    step: StepKind = pb.WARBAND_STEP_UNSPECIFIED
    side: int = 0
    step_is_open: bool = False
    # How many features each side has placed, and who has ever passed.
    placed: Mapping[int, int] = default(default_factory=dict)
    passed: frozenset[int] = frozenset()
    attendance: Attendance = Attendance()  # noqa: RUF009
    orders: StepOrders = StepOrders()  # noqa: RUF009
    # Standing orders, by model.
    marching: Mapping[int, Task] = default(default_factory=dict)
    firing: Mapping[int, Task] = default(default_factory=dict)

    def tasks(self) -> dict[int, Task]:
        """Return the acting side's tasks for this step by model, standing orders included."""
        standing = {MOVEMENT: self.marching, CONSOLIDATION: self.marching, SHOOTING: self.firing}.get(self.step, {})
        tasks = {**standing, **self.orders.tasks}
        return {m: tasks[m] for m in sorted(tasks) if side_of(m) == self.side and tasks[m].verb != Verb.VERB_HOLD}

    def told(self) -> list[pb.WarbandTask]:
        """List the side's places and tasks, as orders."""
        return [*grouped(self.orders.spots), *grouped(self.tasks())]


WarbandTable: TypeAlias = Table[Warband]
GameStep: TypeAlias = Step[Warband]

_FILES: Final = (pb.WarbandTerrain, pb.WarbandLayouts, pb.WarbandSquads, pb.WarbandPosition)


def live_sides(table: WarbandTable) -> list[int]:
    return [side for side, each in table.play.field.sides.items() if not table.seat(each.seat).modkilled]


def evolve(table: WarbandTable, event: Proto) -> Warband:
    state, seen = table.play, table.play.attendance
    match event:
        case pb.WarbandOrderDrawn():
            return replace(state, order=tuple(event.sides), turn=event.turn, attendance=Attendance())
        case pb.WarbandStepBegun():
            seen = seen._replace(asked=seen.asked | {event.side})
            return replace(
                state, step=event.step, side=event.side, step_is_open=True, orders=StepOrders(), attendance=seen
            )
        case table_pb2.PhaseClosed():
            seen = seen._replace(excused=seen.excused | {state.side}) if event.outage else seen
            return replace(state, step_is_open=False, attendance=seen)
        case table_pb2.Modkilled():
            gone = [model for model in state.field.models if state.field.seat(model) in event.seats]
            # The idle go out as a turn ends, which a modkill may have brought about with no step closed.
            is_open = state.step_is_open and event.cause != event.CAUSE_IDLE
            return replace(state, field=without_models(state.field, gone), step_is_open=is_open)
        case pb.WarbandPassed():
            return replace(state, passed=state.passed | {event.side})
        case pb.WarbandPlaced(side=side):
            state = replace(state, placed={**state.placed, side: state.placed.get(side, 0) + 1})
        case _ if type(event) in _FILES:
            files = (
                event.SerializeToString() if type(event) is kind else old
                for kind, old in zip(_FILES, state.files, strict=True)
            )
            return replace(state, files=PinnedFiles(*files))
    field = changed(state.field, event, pickups=bool(table.options.get("pickups")))
    return state if field is state.field else replace(state, field=field)


def take_order(table: WarbandTable, seat: int, order: Proto) -> Warband:
    state, side = table.play, table.play.field.side_at(seat)
    state = replace(state, attendance=state.attendance._replace(answered=state.attendance.answered | {side}))
    orders = state.orders
    match order:
        case pb.WarbandChooseSquad():
            orders = orders._replace(armies={**orders.armies, side: ArmyChoice(order.number)})
        case pb.WarbandChooseArmy():
            orders = orders._replace(armies={**orders.armies, side: ArmyChoice(army=order.army.SerializeToString())})
        case pb.WarbandPlace():
            orders = orders._replace(placing=Placing(order.terrain, Point.of(order.at), order.turned))
        case pb.WarbandPass():
            orders = orders._replace(placing=Placing())
        case pb.WarbandTasks():
            for task in order.tasks:
                state = _take_task(state, task)
            orders = state.orders._replace(done=orders.done or order.done)
    return replace(state, orders=orders)


def _take_task(state: Warband, given: pb.WarbandTask) -> Warband:
    models = models_in(state.field, state.side, given)
    task, orders = Task.of(given, len(models)), state.orders
    told = dict.fromkeys(models, task)
    if task.verb == Verb.VERB_DEPLOY:
        return replace(state, orders=orders._replace(spots={**orders.spots, **told}))

    def standing(before: Mapping[int, Task]) -> dict[int, Task]:
        return {**before, **told} if task.stands else {m: old for m, old in before.items() if m not in told}

    if state.step == SHOOTING:
        state = replace(state, firing=standing(state.firing))
    elif state.step == MOVEMENT or task.stands:
        state = replace(state, marching=standing(state.marching))
    return replace(state, orders=orders._replace(tasks={**orders.tasks, **told}))
