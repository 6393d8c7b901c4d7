"""Wording orders for buttons and clicks: what each does, and which standing orders it would undo."""

from collections.abc import Collection, Iterable, Sequence

from google.protobuf.message import Message as Proto

from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.pieces import label, labels, opponent_of, side_of
from rollkeeper.games.warband.plain_words import squad_in_words, task_in_words, terrain_in_words
from rollkeeper.games.warband.state import CONSOLIDATION, DEPLOYMENT, StepOrders, Warband, WarbandTable
from rollkeeper.games.warband.tasks import Task, Verb, models_in
from rollkeeper.games.warband.terrain import types_in
from rollkeeper.pictures import Caption
from rollkeeper.v1 import warband_pb2 as pb
from rollkeeper.v1.gateway_pb2 import GameView


def state_seen(seen: pb.WarbandView) -> Warband:
    """Rebuild the state that a view shows. Standing orders count as this step's, unless aimed at the dead."""
    field = Field.of(seen.field)
    spots: dict[int, Task] = {}
    tasks: dict[int, Task] = {}
    for task in seen.tasks:
        if task.model and task.model not in field.on_table(side_of(task.model)):
            continue
        models = models_in(field, seen.side, task)
        (spots if task.verb == Verb.VERB_DEPLOY else tasks).update(dict.fromkeys(models, Task.of(task, len(models))))
    return Warband(field=field, step=seen.step, side=seen.side, orders=StepOrders(spots=spots, tasks=tasks))


def note(table: WarbandTable, _seat: int, order: Proto) -> str:
    state = table.play
    match order:
        case pb.WarbandChooseSquad():
            return squad_in_words(state.files.house_squads()[order.number - 1], briefly=True)
        case pb.WarbandPlace():
            return terrain_in_words(types_in(state.files)[order.terrain])
        case pb.WarbandTasks(stop=True):
            return "this step will not run by itself"
        case pb.WarbandTasks(tasks=[task]) if task.base:
            return "to win, the flag must reach your base"
    return ""


def caption(view: GameView, order: Proto) -> Caption:
    if isinstance(order, pb.WarbandStop):
        return Caption("Stop, and ask me again", replaces="")
    if not isinstance(order, pb.WarbandTasks):
        return Caption(replaces="")
    state = state_seen(pb.WarbandView.FromString(view.detail.value))
    tasks = [(Addressed(state, models_in(state.field, state.side, task)), Task.of(task, 1)) for task in order.tasks]
    told = [models.tell(task) for models, task in tasks]
    if order.done and order.stop:
        told.append("Done, and ask me next turn")
    elif order.done:
        told.append("Done" if told else _done(state))
    replaces = ", and ".join(filter(None, (models.undone(task) for models, task in tasks)))
    charges = (task for task in order.tasks if task.verb == Verb.VERB_CHARGE)
    chargers = [model for task in charges for model in models_in(state.field, state.side, task)]
    return Caption(". ".join(told), pinning(state.field, chargers), replaces)


def pinning(field: Field, chargers: Iterable[int]) -> str:
    """Warn of the flag carriers among models that are told to charge."""
    pinned = (label(model) for model in chargers if field.carried_by(model))
    return " ".join(f"{model} carries a flag, and cannot run on once in a fight." for model in pinned)


class Addressed:
    """Words any number of orders to the same models, which may be none for the whole squad."""

    def __init__(self, state: Warband, models: Sequence[int]) -> None:
        self._state, squad = state, state.field.squad(state.side)
        self._models = models or squad
        self._who = "Whole squad" if len(self._models) == len(squad) > 1 else labels(self._models)
        self._standing = [
            (model, old, task_in_words(old, state.side))
            for model, old in state.tasks().items()
            if model in self._models and state.stands(old)
        ]

    def tell(self, task: Task) -> str:
        return f"{self._who}: {_what(self._state, self._models, task)}"

    def undone(self, new: Task) -> str:
        """Word the standing orders that a task would replace, if any."""
        # A consolidation leaves the orders for movement alone, unless it would stand itself.
        if new.verb == Verb.VERB_DEPLOY or (self._state.step == CONSOLIDATION and not new.stands):
            return ""
        lost: dict[str, list[int]] = {}
        for model, old, what in self._standing:
            if not _is_alike(self._state, model, old, new):
                lost.setdefault(what, []).append(model)
        orders = " and ".join(f"for {labels(those)} to {what}" for what, those in lost.items())
        return orders and f"your standing order {orders}"


def _is_alike(state: Warband, model: int, old: Task, new: Task) -> bool:
    fetched = old.flag == opponent_of(state.side) and old.flag in state.field.carried_by(model)
    return old.is_like(new) or (fetched and new.base == state.side)


def _done(state: Warband) -> str:
    if state.step == DEPLOYMENT:
        return "Done: set out there" if state.orders.spots else "Done: use the usual places"
    aims = {_what(state, [model], task) for model, task in state.tasks().items()}
    if len(aims) == 1:
        return f"Done: {aims.pop()}"
    return "Done: follow my orders" if aims or state.orders.spots else "Done: skip this step"


def _what(state: Warband, models: Collection[int], task: Task) -> str:
    """Word a task. Whoever was sent for a flag, and has it, makes for home."""
    has_it = task.flag and models and all(task.flag in state.field.carried_by(model) for model in models)
    return "bring the flag home" if has_it else task_in_words(task, state.side)
