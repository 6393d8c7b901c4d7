"""Disputes and rulings: sending one as the viewer, and looking up the words that they cite."""

from collections.abc import Sequence
from typing import NamedTuple

from rollkeeper.community.league_state import Dispute, DisputeCase, StaffRuling
from rollkeeper.messages import FORGOTTEN, plain, tidy
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts
from rollkeeper.store.eventlog import words
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Request
from rollkeeper_console.routes import Visit


class Wording(NamedTuple):
    names: dict[str, str]
    texts: dict[str, str]

    def name(self, person: str) -> str:
        return self.names.get(person, FORGOTTEN)

    def text(self, text_id: str) -> str:
        return text_id and self.texts.get(text_id, FORGOTTEN)


def history(case: DisputeCase) -> list[Dispute | StaffRuling]:
    verdicts = filter(None, {case.verdict, *(each.verdict for each in case.disputes)})
    entries: list[Dispute | StaffRuling] = [*case.disputes, *verdicts]
    return sorted(entries, key=lambda each: each.at)


async def wording(connection: Connection, cases: Sequence[DisputeCase]) -> Wording:
    entries = [each for case in cases for each in history(case)]
    people = {each.disputer.id if isinstance(each, Dispute) else each.by for each in entries}
    reasons = {each.why for each in entries}
    return Wording(await accounts.names_of(connection, people), await words.texts_by_id(connection, reasons))


async def send(visit: Visit, command: str, disputes_seen: int = 0) -> str:
    """Send a command as the viewer, with the form's `why`. Return the refusal, or "" if it was accepted."""
    viewer, client = visit.viewer, visit.site.client
    request = Request(
        id=visit.form_digest().hex(),
        phase=disputes_seen,
        community=visit.community,
        account=viewer.account_in(visit.community),
        name=viewer.name,
        private=True,
        staff=viewer.is_staff_of(visit.community),
        line=tidy(f"{command} {visit.form.get('why', '')}"),
    )
    reply = await client.send(request)
    if reply.status == STATUS_ACCEPTED:
        return ""
    # The answer to a dispute goes on with the proof.
    return (
        plain(reply.message.spans, client.now()).partition("\n")[0] or "The referee is not listening to you just now."
    )
