"""Listing and importing a community's characters."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from grpc import StatusCode

from rollkeeper.commands.draft import Draft
from rollkeeper.commands.facts import loaded_facts
from rollkeeper.community.characters.files import MOST_SHEETS
from rollkeeper.community.characters.writing import write_sheets
from rollkeeper.community.state import CharacterState, Community
from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.events import unpack
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.registry import campaigns
from rollkeeper.messages import label_of, plain, tidy
from rollkeeper.runtime.turns import Turns, paced
from rollkeeper.store.database import Database
from rollkeeper.store.directory import holders
from rollkeeper.store.directory.accounts import new_id
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.read_models.communities import Communities
from rollkeeper.streams import community_stream
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, PutCharacters
from rollkeeper.v1.table_pb2 import Character
from rollkeeper_gateway.command_client import IMPORT_SECONDS, CommandClient
from rollkeeper_gateway.files.accounts import AccountId, Platforms, people_behind, platform_seen_by, platforms_for
from rollkeeper_gateway.rpc import Failure
from rollkeeper_gateway.validation import is_id, require_community

_Record = pb.CharacterRecord


class CharacterFiles:
    def __init__(self, database: Database, client: CommandClient, communities: Communities) -> None:
        self._database = database
        self._client = client
        self._communities = communities
        self._turns = Turns(2)

    async def records(self, adapter: Adapter, request: pb.ListCharactersRequest) -> list[_Record]:
        campaign = _require_scope(adapter, request.community, request.campaign)
        async with self._turns.turn(request.community), self._database.connection() as connection:
            state = await self._communities.of(connection, request.community)
            owners = {each.owner for each in state.characters.values()}
            accounts = await holders.an_account_each(connection, owners, platform_seen_by(adapter))
        records = [
            _record(state, each, campaign, AccountId(*accounts.get(each.owner, ("", ""))))
            async for each in paced(state.characters.values())
            if each.campaign == campaign.id
        ]
        return sorted(records, key=lambda record: record.name.casefold())

    async def put(self, adapter: Adapter, request: pb.ImportCharactersRequest) -> Sequence[pb.CharacterFault]:
        campaign, records = _require_scope(adapter, request.community, request.campaign), request.characters
        if len(records) > MOST_SHEETS:
            raise Failure(StatusCode.INVALID_ARGUMENT, f"Import at most {MOST_SHEETS:,} sheets at a time.")
        async with self._turns.turn(request.community), self._database.connection() as connection:
            platforms = await platforms_for(connection, adapter, request.community)
            state = await self._communities.of(connection, request.community)
        present = state.by_name()
        accounts = [platforms.account(record.platform, record.owner) for record in records]
        kept = [known.owner if (known := present.get(fold(record.name))) else "" async for record in paced(records)]
        if faults := [
            pb.CharacterFault(index=index, field=field, message=message)
            for index, (account, owner) in enumerate(zip(accounts, kept, strict=True))
            for field, message in _mistakes(account, platforms, is_owned=bool(owner))
        ]:
            return faults

        names = {account: tidy(account.id)[:LONGEST_NAME] for account in accounts if account.id}
        find = partial(people_behind, community=request.community, names=names)

        # Nobody is enrolled for a file that is refused, so it is checked with made-up ids for newcomers.
        people = {account: new_id() for account in names} | await self._database.run(partial(find, enrol=False))
        command = Command(stream=community_stream(request.community))
        command.put_characters.campaign, puts = campaign.id, command.put_characters.puts
        async for given, account, owner in paced(zip(records, accounts, kept, strict=True)):
            record = _Record(
                name=tidy(given.name), faction=tidy(given.faction), status=given.status, fields=given.fields
            )
            puts.add(record=record, owner=people.get(account, owner))
        async with self._turns.turn(request.community):
            trial = Draft(command, 0, 0, loaded_facts(()), os.urandom)
            sheets = [sheet async for sheet in paced(write_sheets(trial, state))]
            if trial.faults or request.check_only:
                return trial.faults
            people = await self._database.run(partial(find, enrol=True))
            async for put, account, sheet in paced(zip(puts, accounts, sheets, strict=True)):
                put.MergeFrom(PutCharacters.Put(owner=people.get(account, ""), sheet=sheet))
                put.record.fields.clear()
            # It needs no receipt, since a character that is already as given is left alone.
            outcome = await self._client.send_unsigned("lobby", command.stream, command, IMPORT_SECONDS)
        if outcome.reply.status != pb.STATUS_ACCEPTED and not outcome.faults:
            raise Failure(StatusCode.UNAVAILABLE, plain(outcome.reply.message.spans, 0))
        # Reading it saves a snapshot, so that no service has to fold the import again.
        await self._database.run(partial(self._communities.of, community=request.community))
        return outcome.faults


def _require_scope(adapter: Adapter, community: str, campaign: str) -> Campaign:
    require_community(adapter, community)
    if campaign not in campaigns():
        raise Failure(StatusCode.NOT_FOUND, f"There is no such campaign. Try: {', '.join(campaigns())}.")
    return campaigns()[campaign]


def _mistakes(account: AccountId, platforms: Platforms, *, is_owned: bool) -> Iterator[tuple[str, str]]:
    if is_id(account.id):
        yield from platforms.mistakes(account, "owner")
    elif account.id or not is_owned:
        yield "owner", "Give the owner's account. A new character needs one."


def _record(state: Community, lasting: CharacterState, campaign: Campaign, owner: AccountId) -> _Record:
    """Describe the sheet in use or, for a character that has never been approved, the one that is pending."""

    def sheet(character: Character, status: _Record.Status.ValueType, edit: _Record | None = None) -> _Record:
        return _Record(
            name=state.name(lasting),
            owner=owner.id,
            platform=owner.platform,
            faction=label_of(character.faction, state.labels),
            status=status,
            fields=campaign.write_sheet(unpack(character.sheet)),
            edit=edit,
        )

    if lasting.approved is None:
        return sheet(lasting.latest, _Record.STATUS_PENDING)
    edit = sheet(lasting.pending, _Record.STATUS_PENDING) if lasting.pending else None
    return sheet(lasting.approved, _Record.STATUS_WAIVED if lasting.waived else _Record.STATUS_APPROVED, edit)
