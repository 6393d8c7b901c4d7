"""Checking the lobby's commands, wallets and reservations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from rollkeeper.engine.events import decode
from rollkeeper.messages import counted
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.log import PAID
from rollkeeper.store.read_models.communities import Communities, games_holding
from rollkeeper.streams import community_stream, member_stream
from rollkeeper.v1 import lobby_pb2 as pb
from rollkeeper.v1.table_pb2 import Paid
from rollkeeper_drill.checks.commands import check_once
from rollkeeper_drill.checks.evidence import Evidence
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_drill.record import ClientLog, SentCommand

_COUNTED = ("DefaultsSet", "CharacterWritten", "CharacterApproved")


def check_hosting(sent: Sequence[SentCommand], evidence: Evidence, findings: Findings) -> None:
    hosted = {body.open.code: body for _, body in evidence.lobby if isinstance(body, pb.GameHosted)}
    for each in sent:
        codes = {answer.reply.game for answer in each.answers if not answer.reply.code}
        check_once(each, sum(code in hosted and code in evidence.games for code in codes), findings)
    unanswered = {each.request.account for each in sent if not each.answers}
    for code in hosted.keys() - {answer.reply.game for each in sent for answer in each.answers}:
        may_be_unheard_of = evidence.addresses.get(hosted[code].open.host.id) in unanswered
        findings.expect(Check.DUPLICATED, may_be_unheard_of, f"{code} was hosted, and no answer names it.")


def check_counts(sent: Iterable[SentCommand], evidence: Evidence, findings: Findings) -> None:
    """Compare the lobby's events with its commands by count, since they do not say which caused them."""
    logged = Counter((stored.stream, body.DESCRIPTOR.name) for stored, body in evidence.lobby)
    alike = defaultdict(list)
    for each in (each for each in sent if each.effect in _COUNTED):
        alike[community_stream(each.request.community), each.effect].append(each)
    for key, commands in alike.items():
        left = logged[key]
        for each in (each for each in commands if each.acknowledged):
            check_once(each, int(left > 0), findings)
            left -= 1
        for _ in range(left - sum(not each.answers for each in commands)):
            findings.expect(Check.DUPLICATED, False, f"{key[0]} has a {key[1]} more than was acknowledged.")


def check_payouts(record: ClientLog, evidence: Evidence, findings: Findings) -> None:
    owed: Counter[tuple[str, str, int]] = Counter()
    for code, events in evidence.games.items():
        for paid in (decode(stored.data).body for stored in events if stored.type == PAID):
            assert isinstance(paid, Paid)
            owed.update((code, member_stream(share.person.id), share.coins) for share in paid.shares)
    credited = Counter(
        (body.code, stored.stream, body.coins)
        for stored, body in evidence.lobby
        if isinstance(body, pb.WinningsCredited)
    )
    accounts = {member_stream(person): account for person, account in evidence.addresses.items()}
    balances: Counter[str] = Counter()
    for share in owed | credited:
        code, stream, coins = share
        balances[accounts[stream]] += coins * bool(owed[share])
        what = f"{code} owes {accounts[stream]} {coins} coins {owed[share]} times, and paid {credited[share]} times."
        findings.expect(Check.PAYOUTS, owed[share] == credited[share] == 1, what)
    for account in balances.keys() | record.wallets.keys():
        told, won = record.wallets.get(account, "nothing"), counted(balances[account], "coin")
        if f" {won}." not in told:
            findings.expect(Check.PAYOUTS, False, f"{account} has won {won}, and is told: {told}")


async def check_characters(connection: Connection, sent: Iterable[SentCommand], findings: Findings) -> None:
    """Check that, with every game over, each character exists and is free to enter another."""
    made = [each.request for each in sent if each.effect == "CharacterWritten" and each.acknowledged]
    load = partial(Communities().load, connection)
    for request in made:
        community = (await load(community_stream(request.community))).state
        character = next((each for each in community.characters.values() if community.name(each) == request.name), None)
        if character is None:
            findings.expect(Check.CHARACTERS, False, f"The character of {request.account} is gone.")
            continue
        unsettled = [code for code, entries in character.reserved.items() if entries]
        held = unsettled + await games_holding(connection, character)
        findings.expect(Check.CHARACTERS, not held, f"{request.name} is still reserved for {', '.join(held)}.")


async def is_settled(connection: Connection) -> bool:
    """Whether the lobby has passed on every entry and every payout."""
    query = """
        SELECT NOT EXISTS (SELECT FROM pending_entries) AND NOT EXISTS (
            SELECT FROM events e JOIN checkpoints c USING (log, partition)
            WHERE e.type = $1 AND c.reader = 'payouts' AND c.position < e.position)
    """
    return bool(await connection.fetchval(query, PAID))
