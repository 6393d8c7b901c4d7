"""Closing a phase: idle players go out, then the game resolves (G-7, G-10)."""

from collections.abc import Iterable

from rollkeeper.engine.game import Step
from rollkeeper.engine.table import S, Stage
from rollkeeper.v1 import table_pb2 as pb


def close_if_all_in(step: Step[S]) -> None:
    table = step.table
    running = table.stage is Stage.PLAYING and table.paused_at is None
    if running and not step.game.waiting_for(table) and step.game.closes_early(table):
        close_phase(step, pb.PhaseClosed.CAUSE_ALL_IN)


def close_phase(step: Step[S], cause: pb.PhaseClosed.Cause.ValueType, *, outage: bool = False) -> None:
    missed, excused = step.game.missed(step.table), outage or step.table.phase.reopened
    step.announce(pb.PhaseClosed(cause=cause, outage=excused))
    if missed is None or count_misses(step, missed, excused=excused):
        step.game.resolve(step)


def count_misses(step: Step[S], missed: frozenset[int], *, excused: bool) -> bool:
    """Count a round's missed orders (G-10), and return whether the phase is still open."""
    table = step.table
    limit = table.options.get("idle_limit", 0)
    idle = {seat for seat in missed if not excused and 0 < limit <= table.seat(seat).misses + 1}
    # A round that a modkill cuts short is counted for nobody.
    if idle and not remove(step, idle, pb.Modkilled.CAUSE_IDLE):
        return False
    if missed - idle or any(seat.misses and not seat.modkilled for seat in step.table.seats):
        step.announce(pb.MissesCounted(seats=sorted(missed - idle), excused=excused))
    return True


def remove(step: Step[S], seats: Iterable[int], cause: pb.Modkilled.Cause.ValueType) -> bool:
    """Modkill the seats together (G-11), and return whether the phase is still open."""
    phase = step.table.phase.number
    step.announce(pb.Modkilled(cause=cause, seats=sorted(seats)))
    step.game.after_modkill(step)
    return not step.table.over and step.table.phase.number == phase
