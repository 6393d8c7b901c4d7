"""A task, which is one model's part of an order, and its conversion to and from messages."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import Point
from rollkeeper.games.warband.pieces import model_id, number_of
from rollkeeper.v1 import warband_pb2 as pb

Verb = pb.WarbandTask


class Task(NamedTuple):
    verb: pb.WarbandTask.Verb.ValueType
    # At most one of these four. With none, the nearest enemy is meant.
    point: Point | None = None
    model: int = 0
    flag: int = 0
    base: int = 0
    weapon: int = 0
    once: bool = False
    # How many were told together, and so gather round the point.
    group: int = 1

    @staticmethod
    def of(task: pb.WarbandTask, group: int) -> "Task":
        point = Point.of(task.point) if task.HasField("point") else None
        return Task(task.verb, point, task.model, task.flag, task.base, task.weapon, task.once, group if point else 1)

    @property
    def stands(self) -> bool:
        """Whether it lasts from turn to turn (WB-12)."""
        return self.verb == Verb.VERB_MOVE_TOWARD or (self.verb == Verb.VERB_SHOOT and not self.model)

    def is_like(self, other: "Task") -> bool:
        """Say whether the two differ at most in how many were told."""
        return self[:-1] == other[:-1]

    def message(self, models: list[int]) -> pb.WarbandTask:
        task = pb.WarbandTask(verb=self.verb, models=sorted(map(number_of, models)), weapon=self.weapon, once=self.once)
        if self.point:
            task.point.CopyFrom(self.point.message())
        for aim in ("model", "flag", "base"):
            if value := getattr(self, aim):
                setattr(task, aim, value)
        return task


def models_in(field: Field, side: int, task: pb.WarbandTask) -> list[int]:
    return [model_id(side, number) for number in task.models] or field.squad(side)


def grouped(tasks: Mapping[int, Task]) -> Iterator[pb.WarbandTask]:
    """Yield one message for all the models that have the same task."""
    for task in dict.fromkeys(tasks[model] for model in sorted(tasks)):
        yield task.message([model for model in tasks if tasks[model] == task])
