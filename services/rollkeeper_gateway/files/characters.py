"""Listing and importing a community's characters."""

from collections.abc import Iterator, Sequence

from grpc import StatusCode

from rollkeeper.characters.files import MOST_CHARACTERS
from rollkeeper.community import Community
from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.events import unpack
from rollkeeper.engine.registry import campaigns
from rollkeeper.messages import label_of, plain, tidy
from rollkeeper.store import directory
from rollkeeper.store.adapters import Adapter
from rollkeeper.store.database import Database
from rollkeeper.store.log import community_stream
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, PutCharacters
from rollkeeper_gateway.courier import Courier
from rollkeeper_gateway.lookups import people
from rollkeeper_gateway.lookups.communities import CommunityStates
from rollkeeper_gateway.rpc import Failure
from rollkeeper_gateway.validation import is_id, require_community

_Record = pb.CharacterRecord


class CharacterFiles:
    def __init__(self, database: Database, courier: Courier, communities: CommunityStates) -> None:
        self._database = database
        self._courier = courier
        self._communities = communities

    async def records(self, adapter: Adapter, request: pb.ListCharactersRequest) -> list[_Record]:
        campaign = _require_scope(adapter, request.community, request.campaign)
        async with self._database.connection() as connection:
            state = await self._communities.load(connection, request.community)
            owners = {each.owner for each in state.characters.values()}
            accounts = await directory.accounts_of(connection, adapter.platform, owners)
        return sorted(_records(state, campaign, accounts), key=lambda record: record.name.casefold())

    async def put(self, adapter: Adapter, request: pb.ImportCharactersRequest) -> Sequence[pb.CharacterFault]:
        campaign, records = _require_scope(adapter, request.community, request.campaign), request.characters
        if len(records) > MOST_CHARACTERS:
            raise Failure(StatusCode.INVALID_ARGUMENT, f"Import at most {MOST_CHARACTERS:,} characters at a time.")
        if unowned := [index for index, record in enumerate(records) if not is_id(record.owner)]:
            return [pb.CharacterFault(index=n, field="owner", message="Give the owner's account.") for n in unowned]

        async with self._database.connection() as connection:
            owners = await people.owners(connection, adapter, request.community, {record.owner for record in records})
        putting = PutCharacters(campaign=campaign.id, check_only=request.check_only)
        for record in records:
            put = putting.puts.add(record=record, owner=owners[record.owner])
            put.record.name, put.record.faction, put.record.owner = tidy(record.name), tidy(record.faction), ""
        # It needs no receipt, since a character that is already as given is left alone.
        stream = community_stream(request.community)
        outcome = await self._courier.send_unsigned("lobby", stream, Command(put_characters=putting))
        if outcome.reply.status != pb.STATUS_ACCEPTED and not outcome.faults:
            raise Failure(StatusCode.UNAVAILABLE, plain(outcome.reply.message.spans, 0))
        return outcome.faults


def _require_scope(adapter: Adapter, community: str, campaign: str) -> Campaign:
    require_community(adapter, community)
    if campaign not in campaigns():
        raise Failure(StatusCode.NOT_FOUND, f"There is no such campaign. Try: {', '.join(campaigns())}.")
    return campaigns()[campaign]


def _records(state: Community, campaign: Campaign, accounts: dict[str, str]) -> Iterator[_Record]:
    """The sheet in use or, for a character that has never been approved, the one that is pending."""
    for each in state.characters.values():
        character = each.approved or each.latest
        approval = _Record.STATUS_WAIVED if each.waived else _Record.STATUS_APPROVED
        if each.campaign == campaign.id:
            yield _Record(
                name=state.name(each),
                owner=accounts.get(each.owner, ""),
                faction=label_of(character.faction, state.labels),
                status=approval if each.approved else _Record.STATUS_PENDING,
                fields=campaign.write_sheet(unpack(character.sheet)),
            )
