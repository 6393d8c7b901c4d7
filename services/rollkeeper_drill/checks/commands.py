"""Each command that was sent to a game, against that game's log."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Final

from rollkeeper.durations import SECOND
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.table_pb2 import PhaseClosed
from rollkeeper_drill.checks.evidence import History, Ruling
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_drill.cluster.brittle import BRITTLE
from rollkeeper_drill.record import Sent, Sight

# A service knows the database's time to within a round trip, which a stall can stretch. A skew is twice this.
_CLOCK_ERROR: Final = 30 * SECOND
_OUT_OF_PLAY: Final = ("late", "not_started", "game_over", "no_game")


def match(
    history: History, sent: Sequence[Sent], addresses: Mapping[str, str], findings: Findings
) -> dict[Sent, list[Ruling]]:
    """Finds each of the log's commands among those that were sent, by its sender and its stamp."""
    by_stamp = {(each.request.account, each.request.sent_at_us): each for each in sent}
    found: dict[Sent, list[Ruling]] = defaultdict(list)
    restamped = []
    for ruling in (each for each in history.rulings if each.command.actor):
        if known := by_stamp.get((addresses.get(ruling.command.actor, ""), ruling.command.sent_at_us)):
            found[known].append(ruling)
        else:
            restamped.append(ruling)
    # A resolver whose clock is a moment behind logs its own time in place of a stamp that seems to be ahead.
    for ruling in restamped:
        account = addresses.get(ruling.command.actor, "")
        alike = [each for each in sent if each.request.account == account and _could_be(each, ruling)]
        findings.expect(Check.DUPLICATED, alike, f"Nobody sent event {ruling.last.version} of {history.code}.")
        if alike:
            found[min(alike, key=lambda each: (each in found, not each.acknowledged))].append(ruling)
    return dict(found)


def _could_be(sent: Sent, ruling: Ruling) -> bool:
    command, request = ruling.command, sent.request
    # Whoever hosts a scheme enters it by the same command.
    action = "join" if sent.effect == "GameHosted" else sent.effect
    return command.sent_at_us == ruling.events[0].at < request.sent_at_us and (
        command.WhichOneof("action"),
        command.phase,
    ) == (action, request.phase)


def check_once(sent: Sent, times: int, findings: Findings) -> None:
    """`times` is how often the log has it. One that never got an answer may be there or not."""
    findings.expect(Check.DUPLICATED, times <= 1, sent, f", is in the log {times} times.")
    if sent.acknowledged:
        findings.expect(Check.LOST, times, sent, ", was acknowledged and is not in the log.")
    for _, reply in sent.answers:
        if reply.status != pb.STATUS_ACCEPTED:
            findings.expect(Check.REFUSALS, not times, sent, f", was refused ({reply.code}) and is in the log.")


def check_commands(
    history: History, sent: Sequence[Sent], found: Mapping[Sent, list[Ruling]], findings: Findings
) -> None:
    for each in sent:
        rulings = found.get(each, [])
        if each.effect == "GameHosted":
            findings.expect(Check.DUPLICATED, len(rulings) <= 1, each, ", entered its game twice.")
            continue
        check_once(each, len(rulings), findings)
        for ruling in rulings:
            _check_content(each, ruling, findings)
            _check_time(each, ruling, findings)
            if each.effect == "order":
                _check_phase(each, ruling, findings)


def _check_content(sent: Sent, ruling: Ruling, findings: Findings) -> None:
    command, request = ruling.command, sent.request
    if command.WhichOneof("action") != sent.effect or (
        request.HasField("order") and request.order != command.order.body
    ):
        findings.expect(Check.LOST, False, sent, ", is in the log as something else.")


def _check_time(sent: Sent, ruling: Ruling, findings: Findings) -> None:
    at = ruling.events[0].at
    off = max(sent.request.sent_at_us - at, at - sent.answers[0].at if sent.answers else 0)
    findings.expect(Check.CLOCKS, off < _CLOCK_ERROR, sent, f", is logged at a time {off // SECOND} s out.")


def _check_phase(sent: Sent, ruling: Ruling, findings: Findings) -> None:
    phase, request = ruling.before.phase, sent.request
    # An order from staff belongs to no phase.
    if ruling.command.order.seat:
        in_time = phase.number == request.phase if request.phase else request.sent_at_us >= phase.opened_at
        findings.expect(Check.WRONG_PHASE, in_time, sent, f", counted in phase {phase.number}.")
        if due_at := ruling.before.due_at:
            findings.expect(Check.DEADLINES, ruling.command.sent_at_us <= due_at, sent, ", counted after the deadline.")


def check_refusals(history: History, sent: Sequence[Sent], sights: Sequence[Sight], findings: Findings) -> None:
    """A stale writer shows itself by refusing an order for a phase that is seen to be open afterwards."""
    last_seen_open = {sight.phase: sight.asked_at for sight in sorted(sights) if sight.stage == pb.STAGE_PLAYING}
    timed_out = {
        ruling.before.phase.number: ruling.before.phase.due_at or 0
        for ruling in history.rulings
        if any(isinstance(e.body, PhaseClosed) and e.body.cause == PhaseClosed.CAUSE_DEADLINE for e in ruling.events)
    }
    # Each phase's first, since one that reopens has refused what was sent in between.
    due = {ruling.after.phase.number: ruling.after.due_at for ruling in history.rulings[::-1] if ruling.after.due_at}
    for each in (each for each in sent if each.effect == "order" and each.request.phase and each.answers):
        phase, (at, reply) = each.request.phase, each.answers[0]
        too_late = reply.code in _OUT_OF_PLAY and each.request.sent_at_us <= due.get(phase, each.request.sent_at_us)
        if too_late:
            was_open = last_seen_open.get(phase, 0) > at
            findings.expect(Check.REFUSALS, not was_open, each, f", was refused ({reply.code}) in an open phase.")
        if each.watermarked and each.request.sent_at_us < timed_out.get(phase, 0):
            findings.expect(Check.DEADLINES, not too_late, each, ", was in time, but the deadline did not wait.")


def check_failures(sent: Sent, game: str, findings: Findings) -> None:
    """Only a broken game's broken command may fail, and it must."""
    for _, reply in sent.answers:
        if (game, sent.effect) == (BRITTLE.id, "close"):
            findings.expect(Check.REFUSALS, reply.code, sent, ", was accepted although its rules raised.")
        elif reply.code == "failed":
            findings.expect(Check.REFUSALS, False, sent, ", failed.")
