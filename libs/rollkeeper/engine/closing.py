"""Closing a phase: idle players go out, then the game resolves (G-7, G-10)."""

from collections.abc import Iterable

from rollkeeper.engine.step import Step
from rollkeeper.engine.table import S, Stage
from rollkeeper.v1 import table_pb2 as pb


def close_if_all_in(step: Step[S]) -> None:
    table = step.table
    running = table.stage is Stage.PLAYING and table.paused_at is None
    if running and not step.game.waiting_for(table) and step.game.closes_early(table):
        close_phase(step, pb.PhaseClosed.CAUSE_ALL_IN)


def close_phase(step: Step[S], cause: pb.PhaseClosed.Cause.ValueType, *, outage: bool = False) -> None:
    table = step.table
    missed = step.game.missed(table)
    step.announce(pb.PhaseClosed(cause=cause))
    if missed is not None:
        excused = outage or table.phase.reopened
        limit = table.options.get("idle_limit", 0)
        idle = {seat for seat in missed if not excused and 0 < limit <= table.seat(seat).misses + 1}
        # A round that a modkill cuts short is counted for nobody.
        if idle and not remove(step, idle, pb.Modkilled.CAUSE_IDLE):
            return
        if missed - idle or any(seat.misses and not seat.modkilled for seat in step.table.seats):
            step.announce(pb.MissesCounted(seats=sorted(missed - idle), excused=excused))
    step.game.resolve(step)


def remove(step: Step[S], seats: Iterable[int], cause: pb.Modkilled.Cause.ValueType) -> bool:
    """Modkills the seats together (G-11), and says whether the phase has outlived that."""
    phase = step.table.phase.number
    step.announce(pb.Modkilled(cause=cause, seats=sorted(seats)))
    step.game.after_modkill(step)
    return not step.table.over and step.table.phase.number == phase
