"""Opening a step, and the draws that put sides in order."""

from collections.abc import Sequence
from itertools import groupby
from typing import Final

from rollkeeper.engine import Why
from rollkeeper.games.warband.dice import brief, d6s, total
from rollkeeper.games.warband.state import MOVEMENT, Kind, Ruling, live_sides, name_of
from rollkeeper.v1 import warband_pb2 as pb

_INITIATIVE = Why("initiative", "WB-12")
# By rank, with aces high.
_PACK: Final = [rank for rank in range(2, 15) for _ in range(4)]


def open_step(step: Ruling, kind: Kind, side: int) -> None:
    step.announce(pb.WarbandStepBegun(step=kind, side=side))
    step.open_phase(name_of(kind), round_number=step.table.play.turn, seconds=step.table.options["step_time"])


def draw_order(step: Ruling, kind: Kind, why: Why) -> None:
    sides = step.table.play.field.sides
    drawn = step.shuffle(live_sides(step.table), why, lambda side: [sides[side].seat])
    step.announce(pb.WarbandOrderDrawn(step=kind, sides=drawn))


def draw_initiative(step: Ruling) -> None:
    drawn, pack = pb.WarbandOrderDrawn(step=MOVEMENT, turn=step.table.play.turn + 1), list(_PACK)

    def score(side: int) -> int:
        seat = step.table.play.field.sides[side].seat
        if step.table.words["initiative"] == "dice":
            rolls = d6s(step, 2, _INITIATIVE, seat)
            return drawn.draws.add(side=side, rolls=rolls, score=total(rolls)).score
        pack.extend(() if len(pack) > 1 else _PACK)
        card = brief(step.roll(len(pack), _INITIATIVE, seat))
        return drawn.draws.add(side=side, rolls=[card], score=pack.pop(card.face - 1)).score

    def ranked(sides: Sequence[int]) -> list[int]:
        if len(sides) == 1:
            return list(sides)
        scores = {side: score(side) for side in sides}
        ties = groupby(sorted(sides, key=lambda side: -scores[side]), scores.get)
        return [side for _, tied in ties for side in ranked(list(tied))]

    drawn.sides.extend(ranked(live_sides(step.table)))
    step.announce(drawn)
