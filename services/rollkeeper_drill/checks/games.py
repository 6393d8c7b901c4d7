"""Checking a game's phases, its end and its bundle."""

from collections import Counter
from collections.abc import Sequence

from rollkeeper.audit.bundle import VerificationError, read_bundle
from rollkeeper.audit.check_rules import check_rules
from rollkeeper.audit.verify import verify
from rollkeeper.store.eventlog.log import Stored
from rollkeeper.v1.table_pb2 import Ended, PhaseClosed, PhaseOpened
from rollkeeper_drill.checks.evidence import GameLog
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_drill.cluster.brittle import BRITTLE
from rollkeeper_drill.play.bots import OVER
from rollkeeper_drill.record import SeenView


def check_phases(history: GameLog, sights: Sequence[SeenView], findings: Findings) -> None:
    code, opened, closed = history.code, [0], Counter[int]()
    for commit in history.commits:
        if commit.command.HasField("expire"):
            deadline = (commit.command.phase, commit.command.expire.due_at_us)
            is_due = (
                deadline == (commit.before.phase.number, commit.before.due_at) and commit.events[0].at >= deadline[1]
            )
            findings.expect(Check.PHASES, is_due, f"A deadline of phase {deadline[0]} of {code} fired out of turn.")
        for event in commit.events:
            if isinstance(event.body, PhaseOpened):
                opened.append(event.body.number)
            closed[opened[-1]] += isinstance(event.body, PhaseClosed)
    for expected, phase in enumerate(opened):
        findings.expect(Check.PHASES, phase == expected, f"Phase {phase} of {code} opened in place of {expected}.")
        findings.expect(Check.PHASES, closed[phase] <= 1, f"Phase {phase} of {code} resolved {closed[phase]} times.")

    first_shown: dict[int, int] = {}
    last_asked: dict[int, int] = {}
    for sight in sights:
        first_shown[sight.phase] = min(first_shown.get(sight.phase, sight.answered_at), sight.answered_at)
        last_asked[sight.phase] = max(last_asked.get(sight.phase, 0), sight.asked_at)
    for phase, at in first_shown.items():
        findings.expect(Check.PHASES, phase in opened, f"Players saw phase {phase} of {code}, which is not in the log.")
        came_back = any(earlier < phase and asked_at > at for earlier, asked_at in last_asked.items())
        findings.expect(Check.PHASES, not came_back, f"Players saw {code} go back from phase {phase}.")


def check_ending(history: GameLog, sights: Sequence[SeenView], findings: Findings) -> None:
    events = [event for commit in history.commits for event in commit.events]
    endings = [number for number, event in enumerate(events, 1) if isinstance(event.body, Ended)]
    table = history.commits[-1].after
    findings.expect(Check.ENDINGS, endings, f"{history.code} ({table.game}) is still in phase {table.phase.number}.")
    if endings and endings != [len(events)]:
        findings.expect(Check.ENDINGS, False, f"{history.code} goes on after its end, at event {endings[0]}.")
    if not endings and any(sight.stage in OVER for sight in sights):
        findings.expect(Check.ENDINGS, False, f"Players saw {history.code} end, but the log has no end.")


def check_bundle(code: str, exported: bytes | None, stored: Sequence[Stored], findings: Findings) -> None:
    findings.expect(Check.BUNDLES, not (fault := _fault_in(exported, stored)), f"{code}: {fault}")


def _fault_in(exported: bytes | None, stored: Sequence[Stored]) -> str:
    if not exported:
        return "It could not be exported."
    try:
        bundle = read_bundle(exported)
        report = verify(bundle)
        if not report.over:
            return "It stops before the game's end." if stored[-1].type == Ended.DESCRIPTOR.full_name else ""
        if report.opening.game == BRITTLE.id:
            check_rules(BRITTLE, [event for event in report.events if event])
        elif report.rules_unchecked:
            return f"Its rulings went unchecked: {report.rules_unchecked}."
    except VerificationError as fault:
        return str(fault)
    return "" if bundle.events[-1].head == stored[-1].head.hex() else "It does not end as the log does."
