"""Checking what each adapter received against the log, narrated again from its start."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise, zip_longest

from rollkeeper.engine.text.narration import narrate
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.store.operations.epochs import POSITIONS_A_SECOND
from rollkeeper.v1.gateway_pb2 import Delivery
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_drill.checks.evidence import Evidence, GameLog
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_projector.addressing import addressed

# An adapter's name, and what it was handed.
Heard = tuple[str, Delivery]


def check_positions(adapter: str, heard: Sequence[Delivery], evidence: Evidence, findings: Findings) -> None:
    stored = sorted(position for name, position in evidence.told_of if name == adapter)
    for last, following in pairwise([0, *stored]):
        # No epoch follows another within a tenth of a second.
        if 1 < following - last < POSITIONS_A_SECOND // 10:
            findings.expect(Check.FEEDS, False, f"The feed of {adapter} has nothing between {last} and {following}.")
    pairs = zip_longest(stored, (delivery.position for delivery in heard))
    due, came = next(((due, came) for due, came in pairs if due != came), (0, 0))
    findings.expect(Check.FEEDS, due == came, f"{adapter} heard message {came} where {due} was due.")


def check_told(history: GameLog, heard: Sequence[Heard], addresses: Mapping[str, str], findings: Findings) -> None:
    due = [
        _as_due(message, addresses)
        for _, events, last, before, after in history.commits
        for message in addressed(
            history.game, after, events[0], last.version, narrate(history.game, before, events, last.head)[0]
        )
    ]
    for number, (expected, came) in enumerate(zip_longest(due, map(_as_heard, heard)), 1):
        findings.expect(
            Check.FEEDS, expected == came, f"Message {number} of {history.code} was ", came, ", not ", expected
        )
        if expected != came:
            return


def check_notices(
    due: Iterable[Outgoing], heard: Iterable[Heard], addresses: Mapping[str, str], findings: Findings
) -> None:
    """Check that each of the lobby's notices arrived as often as it was due, in any order."""
    came = Counter(map(_as_heard, heard))
    for notice, times in Counter(_as_due(message, addresses) for message in due).items():
        findings.expect(Check.FEEDS, came[notice] == times, notice, f" came {came[notice]} times, not {times}.")


def _as_due(message: Outgoing, addresses: Mapping[str, str]) -> Hashable:
    return message.adapter, addresses.get(message.recipient), _gist(Message.FromString(message.message))


def _as_heard(heard: Heard) -> Hashable:
    adapter, delivery = heard
    return adapter, delivery.room or delivery.account, _gist(delivery.message)


def _gist(message: Message) -> str:
    """Return a message's text without what the gateway fills in: names, people's words and the prefix."""
    return "".join(
        span.text or span.code or span.player.name_id or str(span.die.face or span.time_left_until_us or "_")
        for span in message.spans
    )
