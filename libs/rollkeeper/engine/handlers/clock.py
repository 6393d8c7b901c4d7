"""Deadlines, as the timer fires them and the host moves them (G-7, G-9, G-12)."""

from typing import Final

from rollkeeper.durations import MINUTE, SECOND, show_seconds
from rollkeeper.engine.game import Step
from rollkeeper.engine.handlers.abandonment import require_host_or_abandoned
from rollkeeper.engine.handlers.closing import close_if_all_in, close_phase
from rollkeeper.engine.handlers.guards import require_clocks, require_host, require_playing, require_this_phase
from rollkeeper.engine.handlers.signup import start_by_the_clock
from rollkeeper.engine.options import LONGEST_WAIT
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.table import S, Stage, Table
from rollkeeper.messages import command
from rollkeeper.v1 import table_pb2 as pb

# A deadline this late means that something was down.
OUTAGE_AFTER: Final = 5 * SECOND
REOPEN_AFTER: Final = MINUTE
REOPEN_FOR: Final = 2 * MINUTE

_Moved = pb.DeadlineMoved


def expire(step: Step[S], sent: pb.TableCommand) -> None:
    expiry = sent.expire
    _require_pending(step.table, sent.phase, expiry.due_at_us)
    late = step.now - expiry.due_at_us
    if late < 0:
        raise Refusal("stale", "That deadline is not due yet.")
    # An adapter that never returns must not hold the phase open for ever.
    given_up = expiry.adapter_away and step.table.phase.reopened
    if late > REOPEN_AFTER and not given_up and not step.game.fixed_clocks:
        step.announce(_Moved(cause=_Moved.CAUSE_OUTAGE, due_at_us=step.now + REOPEN_FOR))
    elif step.table.stage is Stage.SIGN_UP:
        start_by_the_clock(step)
    else:
        close_phase(step, pb.PhaseClosed.CAUSE_DEADLINE, outage=expiry.outage or late > OUTAGE_AFTER)


def remind(step: Step[S], sent: pb.TableCommand) -> None:
    _require_pending(step.table, sent.phase, sent.remind.due_at_us)
    if step.table.phase.remind_at is None:
        raise Refusal("stale", "That reminder has been given.")
    step.announce(pb.Reminded(seats=step.game.waiting_for(step.table)))


def extend(step: Step[S], sent: pb.TableCommand) -> None:
    table = step.table
    _require_the_clock(step, sent, "extend a phase")
    require_this_phase(table, sent)
    clock_reads = table.paused_at or step.now
    due_at = max(table.phase.due_at or 0, clock_reads) + sent.extend.seconds * SECOND
    if due_at - clock_reads > LONGEST_WAIT * SECOND:
        raise Refusal("too_long", f"A phase can have at most {show_seconds(LONGEST_WAIT)} left.")
    step.announce(_Moved(cause=_Moved.CAUSE_EXTENDED, due_at_us=due_at))


def close(step: Step[S], sent: pb.TableCommand) -> None:
    _require_the_clock(step, sent, "close a phase")
    require_this_phase(step.table, sent)
    _require_running(step.table)
    close_phase(step, pb.PhaseClosed.CAUSE_HOST)


def pause(step: Step[S], sent: pb.TableCommand) -> None:
    _require_the_clock(step, sent, "pause it")
    require_playing(step.table)
    _require_running(step.table)
    step.announce(pb.Paused())


def resume(step: Step[S], sent: pb.TableCommand) -> None:
    table = step.table
    require_host_or_abandoned(step.game, table, sent, "resume it", anyone=False)
    if table.paused_at is None:
        raise Refusal("not_paused", "The game is not paused.")
    left = max(0, (table.phase.due_at or 0) - table.paused_at)
    step.announce(_Moved(cause=_Moved.CAUSE_RESUMED, due_at_us=step.now + left))
    close_if_all_in(step)


def _require_the_clock(step: Step[S], sent: pb.TableCommand, to: str) -> None:
    require_clocks(step.game, to)
    if step.game.fixed_clocks:
        raise Refusal("fixed_clocks", f"This game's clocks are fixed, so nobody can {to}.", rule="G-12")
    require_host(step.table, sent, to)


def _require_running(table: Table[S]) -> None:
    if table.paused_at is not None:
        raise Refusal("paused", "The game is paused. ", command("resume"), " restarts the clock.")


def _require_pending(table: Table[S], phase: int, due_at: int) -> None:
    if (phase, due_at) != (table.phase.number, table.due_at):
        raise Refusal("stale", "That deadline has fired or moved.")
