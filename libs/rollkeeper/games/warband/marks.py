"""Remembering the latest shots and kills, for the board to mark."""

from typing import NamedTuple

from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import Point
from rollkeeper.v1 import warband_pb2 as pb


class Mark(NamedTuple):
    """Where a model fired from, and at what, or else where it was killed."""

    model: int
    at: Point
    target: Point | None = None

    def message(self) -> pb.WarbandMark:
        target = self.target.message() if self.target else None
        return pb.WarbandMark(model=self.model, at=self.at.message(), target=target)


class Marks(NamedTuple):
    turn: int = 0
    made: tuple[Mark, ...] = ()

    def after(self, event: pb.WarbandFired | pb.WarbandKilled, field: Field, turn: int) -> "Marks":
        """Add an event's marks, given the field before it. A turn's first mark wipes the older ones."""
        if isinstance(event, pb.WarbandFired):
            new = [Mark(event.model, field.places[event.model], field.places[event.target])]
        else:
            new = [Mark(model, field.places[model]) for model in event.models]
        return Marks(turn, (*(self.made if turn == self.turn else ()), *new))

    def shown(self, turn: int, *, is_moving: bool) -> list[pb.WarbandMark]:
        """List this turn's marks or, while squads move, the last turn's."""
        return [mark.message() for mark in self.made] if self.turn >= turn - is_moving else []
