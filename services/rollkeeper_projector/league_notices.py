"""Telling people of seasons, disputes and rulings."""

from collections.abc import Sequence
from typing import NamedTuple

from rollkeeper.chat.dispute_reports import tell_ruling, tell_staff, tell_unsure_staff
from rollkeeper.chat.league_reports import tell_new_season
from rollkeeper.chat.wallet_reports import tell_reversal
from rollkeeper.community.proofs import tell_page, tell_proof
from rollkeeper.engine.composing import compose
from rollkeeper.engine.events import decode
from rollkeeper.messages import Words, named, spans
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts, holders
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.store.eventlog.log import Stored
from rollkeeper.store.eventlog.salts import find_salt
from rollkeeper.store.eventlog.tables import load_tables
from rollkeeper.store.read_models import queries, views
from rollkeeper.streams import league_stream
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.message_pb2 import PRIORITY_NOTICE, Message
from rollkeeper.v1.table_pb2 import Person

_TOLD = {
    kind.DESCRIPTOR.full_name
    for kind in (pb.SeasonStarted, pb.RollDisputed, pb.GameUpheld, pb.GameVoided, pb.WinningsReversed)
}


class _Recipient(NamedTuple):
    id: str
    adapter: str
    is_room: bool = False


async def league_notices(connection: Connection, events: Sequence[Stored], console_url: str) -> list[Outgoing]:
    told = [event for event in events if event.type in _TOLD]
    return [notice for event in told for notice in await _notices(connection, event, console_url)]


async def _notices(connection: Connection, event: Stored, console_url: str) -> list[Outgoing]:
    words: Words
    community = event.stream.removeprefix(league_stream(""))
    match body := decode(event.data).body:
        case pb.SeasonStarted() if body.room:
            words, recipients = tell_new_season(body), [_Recipient(body.room, body.adapter, is_room=True)]
        case pb.RollDisputed() if not body.repeat:
            words = tell_staff(named(body.disputer.name_id), body, await _proof(connection, body, console_url))
            staff = await accounts.staff_of(connection, community)
            unsure = [_Recipient(person, adapter) for person, adapter, is_sure in staff if not is_sure]
            sure = [_Recipient(person, adapter) for person, adapter, is_sure in staff if is_sure]
            return _to(sure, words, event, community) + _to(unsure, tell_unsure_staff(body.code), event, community)
        case pb.GameUpheld() | pb.GameVoided():
            words, recipients = tell_ruling(body), await _people(connection, body.ruling.disputers)
            recipients += [_Recipient(room.id, room.adapter, is_room=True) for room in body.ruling.rooms]
        case pb.WinningsReversed() if body.coins:
            words, recipients, community = tell_reversal(body), await _people(connection, [body.member]), body.community
        case _:
            return []
    return _to(recipients, words, event, community)


def _to(recipients: Sequence[_Recipient], words: Words, event: Stored, community: str) -> list[Outgoing]:
    message = Message(spans=spans(words), priority=PRIORITY_NOTICE).SerializeToString()
    # A feed takes one message of an event for each recipient.
    once = {each.id: each for each in recipients}.values()
    return [Outgoing(to.adapter, event.stream, event.version, 0, community, to.id, to.is_room, message) for to in once]


async def _proof(connection: Connection, disputed: pb.RollDisputed, console_url: str) -> Words:
    proof = await queries.find_proof(connection, disputed.code, disputed.roll)
    loaded = (await load_tables(connection, [disputed.code], f"{views.LIVE}.games"))[disputed.code]
    if proof is None:
        return []
    salt = await find_salt(connection, proof)
    told = [tell_proof(proof, salt.salting), tell_page(console_url, proof, loaded.table.room)]
    return list(compose(told, loaded.table).spans)


async def _people(connection: Connection, people: Sequence[Person]) -> list[_Recipient]:
    links = await holders.links_of(connection, [each.id for each in people])
    return [_Recipient(links.get(each.id, each.id), each.adapter) for each in people]
