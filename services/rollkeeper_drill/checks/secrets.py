"""Who was handed what. Who may know a secret is worked out from the teams, without the product's own filter."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from rollkeeper.audit.bundle import VerificationError, read_bundle
from rollkeeper.engine.events import unpack
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_drill.checks.evidence import Evidence, History, Ruling
from rollkeeper_drill.checks.feeds import Heard
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_drill.play.bots import WHISPER
from rollkeeper_drill.record import Record, Sent, Sight

_WHISPERS: Final = re.compile(rf"{WHISPER}\d+")


def confidants(history: History, found: Mapping[Sent, list[Ruling]], evidence: Evidence) -> dict[str, set[str]]:
    """For each line of team talk, the accounts that may read it."""
    return {
        sent.request.line.split()[-1]: _team_of(history, rulings[0], evidence)
        for sent, rulings in found.items()
        if sent.effect == "tell_team"
    }


def check_whispers(record: Record, may_read: Mapping[str, set[str]], findings: Findings) -> None:
    """In every feed and every reply, whichever game it is about."""
    for delivery in (each for heard in record.heard.values() for each in heard):
        for whisper in _whispers_in(delivery.message):
            reader = delivery.account or delivery.room
            findings.expect(Check.SECRETS, reader in may_read.get(whisper, ()), f"{reader} was told {whisper}.")
    for sent in record.sent:
        for whisper in (each for answer in sent.answers for each in _whispers_in(answer.reply.message)):
            findings.expect(Check.SECRETS, whisper in sent.request.line, "The answer to ", sent, f", holds {whisper}.")


def check_orders(history: History, heard: Sequence[Heard], evidence: Evidence, findings: Findings) -> None:
    """A secret order that closes no phase is news to nobody outside its team, and nobody outside its audience."""
    readers = defaultdict(set)
    for adapter, delivery in heard:
        readers[evidence.told_of.get((adapter, delivery.position))].add(delivery.account or delivery.room)
    for ruling in history.rulings:
        if _is_secret(history, ruling) and len(ruling.events) == 1:
            audience = _accounts(ruling, ruling.events[0].audience.seats, evidence)
            outsiders = readers[ruling.last.version] - (audience & _team_of(history, ruling, evidence))
            findings.expect(
                Check.SECRETS, not outsiders, outsiders, f" heard of event {ruling.last.version} of {history.code}."
            )


def check_views(history: History, sights: Sequence[Sight], evidence: Evidence, findings: Findings) -> None:
    """A view is from its asker's own seat, and lists no order that only another team has given."""
    known_to: dict[tuple[int, bytes], set[int]] = defaultdict(set)
    for ruling in history.rulings:
        if ruling.command.order.seat and _is_secret(history, ruling):
            order = ruling.before.phase.number, ruling.command.order.body.SerializeToString()
            known_to[order].update(history.game.team(ruling.before, ruling.command.order.seat))
    held = {
        (evidence.addresses.get(seat.member.person), number)
        for seats in {ruling.after.seats for ruling in history.rulings}
        for number, seat in enumerate(seats, 1)
    }
    for sight in sights:
        is_own = (sight.account, sight.seat) in held if sight.seat else not sight.shows_orders
        viewer = sight.account or "A spectator"
        findings.expect(Check.SECRETS, is_own, f"{viewer} was shown seat {sight.seat} of {history.code}.")
        for given in sight.given:
            is_theirs = sight.seat in known_to.get((sight.phase, given), [sight.seat])
            findings.expect(Check.SECRETS, is_theirs, f"{viewer} was shown another team's order in {history.code}.")


def check_early_bundle(history: History, exported: bytes, findings: Findings) -> None:
    try:
        shown = {record.number for record in read_bundle(exported).events if record.event}
    except VerificationError as fault:
        findings.expect(Check.BUNDLES, False, f"{history.code}, during play: {fault}")
        return
    if history.rulings[-1].after.over and history.rulings[-1].last.version in shown:
        return
    for ruling in (each for each in history.rulings if _is_secret(history, each)):
        number = ruling.last.version - len(ruling.events) + 1
        if number < max(shown):
            findings.expect(Check.SECRETS, number not in shown, f"{history.code} exported event {number} during play.")


def _is_secret(history: History, ruling: Ruling) -> bool:
    form = history.game.form_of(unpack(ruling.command.order.body)) if ruling.command.HasField("order") else None
    return ruling.command.HasField("tell_team") or bool(form and form.is_secret)


def _team_of(history: History, ruling: Ruling, evidence: Evidence) -> set[str]:
    seat = ruling.before.seat_of(ruling.command.actor)
    return _accounts(ruling, history.game.team(ruling.before, seat), evidence)


def _accounts(ruling: Ruling, seats: Iterable[int], evidence: Evidence) -> set[str]:
    people = (ruling.before.seat(seat).member.person for seat in seats)
    return {evidence.addresses[person] for person in people if person in evidence.addresses}


def _whispers_in(message: Message) -> list[str]:
    return _WHISPERS.findall(" ".join(span.quote or span.text for span in message.spans))
