"""The state of a game, and how events and orders change it."""

from collections.abc import Mapping
from typing import Final, NamedTuple, TypeAlias

from google.protobuf.message import Message as Proto
from msgspec import Struct
from msgspec.structs import replace

from rollkeeper.engine import Step, Table
from rollkeeper.games.warband.changes import changed, without_models
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import Point
from rollkeeper.games.warband.marks import Marks
from rollkeeper.games.warband.pieces import side_of
from rollkeeper.games.warband.running import Running, Sight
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
    stop: bool = False


class Attendance(NamedTuple):
    """The sides that were asked for orders this turn, that gave any, and that an outage excuses (WB-12)."""

    asked: frozenset[int] = frozenset()
    answered: frozenset[int] = frozenset()
    excused: frozenset[int] = frozenset()


class Warband(Struct, frozen=True):
    files: PinnedFiles = PinnedFiles()
    field: Field = Field()
    turn: int = 0
    order: tuple[int, ...] = ()
    step: StepKind = pb.WARBAND_STEP_UNSPECIFIED
    side: int = 0
    step_is_open: bool = False
    by_itself: bool = False
    # How many features each side has placed, and who has ever passed.
    placed: Mapping[int, int] = {}
    passed: frozenset[int] = frozenset()
    attendance: Attendance = Attendance()
    orders: StepOrders = StepOrders()
    # Standing orders, by model.
    marching: Mapping[int, Task] = {}
    firing: Mapping[int, Task] = {}
    charging: Mapping[int, Task] = {}
    # By side.
    running: Mapping[int, Running] = {}
    marks: Marks = Marks()

    def running_of(self, side: int) -> Running:
        return self.running.get(side, Running())

    def with_running(self, side: int, running: Running) -> "Warband":
        return replace(self, running={**self.running, side: running})

    def stands(self, task: Task) -> bool:
        """Say whether a task lasts from turn to turn (WB-12)."""
        return task.stands or (self.field.revised and task.verb == Verb.VERB_CHARGE and not task.model)

    def leaves_step_to_run(self) -> bool:
        """Say whether the orders of this step let it run by itself in later turns (WB-29)."""
        given = (task for task in self.orders.tasks.values() if task.verb != Verb.VERB_HOLD)
        has_orders = self.step == ASSAULT or (self.step in (MOVEMENT, SHOOTING) and bool(self.tasks()))
        return self.orders.done and not self.orders.stop and has_orders and all(map(self.stands, given))

    def tasks(self) -> dict[int, Task]:
        """Return the acting side's tasks for this step by model, standing orders included."""
        standing = {MOVEMENT: self.marching, CONSOLIDATION: self.marching, SHOOTING: self.firing}.get(self.step, {})
        if self.step == ASSAULT:
            # A fight would pin a flag carrier, so it charges only when told to in this very step.
            standing = {model: task for model, task in self.charging.items() if not self.field.carried_by(model)}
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


def run_for(table: WarbandTable) -> int:
    """Return the most turns for which standing orders run by themselves, which may be 0."""
    return table.options["run_for"] if table.play.field.revised else 0


def evolve(table: WarbandTable, event: Proto) -> Warband:
    state, seen = table.play, table.play.attendance
    match event:
        case pb.WarbandOrderDrawn():
            return replace(state, order=tuple(event.sides), turn=event.turn, attendance=Attendance())
        case pb.WarbandStepBegun():
            # Of the steps that run by themselves, only movement opens a phase.
            is_open = not event.by_itself or event.step == MOVEMENT
            state = replace(state, step=event.step, side=event.side, step_is_open=is_open, orders=StepOrders())
            return replace(state, by_itself=True) if event.by_itself else _asked(state)
        case pb.WarbandStepTakenOver():
            return _asked(state)
        case pb.WarbandHindered(side=side):
            running, causes = state.running_of(side), {(event.step, reason.cause) for reason in event.reasons}
            return state.with_running(side, running._replace(explained=running.explained | causes))
        case pb.WarbandMoved(kind=pb.WarbandMoved.KIND_MOVE) if run_for(table):
            running = state.running_of(state.side).after_moving(event, by_itself=state.by_itself)
            state = state.with_running(state.side, running)
        case table_pb2.PhaseClosed():
            seen = seen._replace(excused=seen.excused | {state.side}) if event.outage else seen
            state = replace(state, step_is_open=False, attendance=seen)
            return _after_closing(state) if state.turn and run_for(table) else state
        case table_pb2.Modkilled():
            gone = [model for model in state.field.models if state.field.seat(model) in event.seats]
            # The idle go out as a turn ends, which a modkill may have brought about with no step closed.
            is_open = state.step_is_open and event.cause != event.CAUSE_IDLE
            return replace(state, field=without_models(state.field, gone), step_is_open=is_open)
        case pb.WarbandFired() | pb.WarbandKilled():
            state = replace(state, marks=state.marks.after(event, state.field, state.turn))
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


def _asked(state: Warband) -> Warband:
    seen = state.attendance
    return replace(state, by_itself=False, attendance=seen._replace(asked=seen.asked | {state.side}))


def _after_closing(state: Warband) -> Warband:
    """Note whether the step that has closed may run by itself from now on (WB-29)."""
    running = state.running_of(state.side)
    if state.step == MOVEMENT:
        running = running.before_moving(by_itself=state.by_itself)
    if not state.by_itself:
        # A player who lets the clock run out may have gone, and must be asked until they answer or are modkilled.
        left = {kind: sight for kind, sight in running.left.items() if state.orders.done and kind != state.step}
        if state.leaves_step_to_run():
            left[state.step] = Sight.of(state.field, state.side, state.turn)
        running = running._replace(left=left)
    return state.with_running(state.side, running)


def take_order(table: WarbandTable, seat: int, order: Proto) -> Warband:
    state, side = table.play, table.play.field.side_at(seat)
    state = replace(state, attendance=state.attendance._replace(answered=state.attendance.answered | {side}))
    stops = isinstance(order, pb.WarbandStop) or (isinstance(order, pb.WarbandTasks) and order.stop)
    orders, running = state.orders, state.running_of(side)
    left = {} if stops else running.left
    explained = frozenset() if isinstance(order, pb.WarbandTasks) and order.tasks else running.explained
    state = state.with_running(side, running._replace(left=left, heard=state.turn, explained=explained))
    match order:
        case pb.WarbandChooseSquad():
            orders = orders._replace(armies={**orders.armies, side: ArmyChoice(order.number)})
        case pb.WarbandChooseArmy():
            orders = orders._replace(armies={**orders.armies, side: ArmyChoice(army=order.army.SerializeToString())})
        case pb.WarbandPlace():
            orders = orders._replace(placing=Placing(order.terrain, Point.of(order.at), order.turned))
        case pb.WarbandPass():
            orders = orders._replace(placing=Placing())
        case pb.WarbandStop() if side == state.side and orders.done:
            orders = orders._replace(stop=True)
        case pb.WarbandTasks():
            for task in order.tasks:
                state = _take_task(state, task)
            orders = state.orders._replace(done=orders.done or order.done, stop=orders.stop or order.stop)
    return replace(state, orders=orders)


def _take_task(state: Warband, given: pb.WarbandTask) -> Warband:
    models = models_in(state.field, state.side, given)
    task, orders = Task.of(given, len(models)), state.orders
    told = dict.fromkeys(models, task)
    if task.verb == Verb.VERB_DEPLOY:
        return replace(state, orders=orders._replace(spots={**orders.spots, **told}))

    def standing(before: Mapping[int, Task]) -> dict[int, Task]:
        return {**before, **told} if state.stands(task) else {m: old for m, old in before.items() if m not in told}

    if state.step == SHOOTING:
        state = replace(state, firing=standing(state.firing))
    elif state.step == ASSAULT:
        state = replace(state, charging=standing(state.charging))
    elif state.step == MOVEMENT or task.stands:
        state = replace(state, marching=standing(state.marching))
    return replace(state, orders=orders._replace(tasks={**orders.tasks, **told}))
