"""Listing and importing a leaderboard."""

from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Final

from grpc import StatusCode

from rollkeeper.chat.intake import BOTS
from rollkeeper.community.league.files import COUNTS, MOST_ROWS, POINTS, key_of
from rollkeeper.community.league.scores import seasons_named
from rollkeeper.community.league.state import League, Season
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import echo, plain, tidy
from rollkeeper.runtime.turns import Turns, paced
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.directory import accounts as directory
from rollkeeper.store.directory import holders
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.read_models import leagues
from rollkeeper.streams import league_stream
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.league_pb2 import LeagueCommand
from rollkeeper_gateway.command_client import IMPORT_SECONDS, CommandClient
from rollkeeper_gateway.files.accounts import Account, Platforms, people_behind, platform_seen_by, platforms_for
from rollkeeper_gateway.rpc import Failure
from rollkeeper_gateway.validation import is_id, require_community

_NUMBERS: Final = {"points": POINTS, "wins": COUNTS, "games": COUNTS}


class PointsFiles:
    def __init__(self, database: Database, client: CommandClient, states: leagues.LeagueStates) -> None:
        self._database = database
        self._client = client
        self._states = states
        self._turns = Turns(2)

    async def records(self, adapter: Adapter, request: pb.ListPointsRequest) -> list[pb.PointsRecord]:
        async with self._turns.turn(request.community), self._database.connection() as connection:
            league, seasons = await self._find(connection, adapter, request.community, request.season)
            table = await leagues.leaderboard(connection, league, seasons)
            accounts = await holders.an_account_each(
                connection, [each.holder for each in table], platform_seen_by(adapter)
            )
        records = []
        async for rank, holder, name, (points, wins, games) in paced(table):
            records.append(pb.PointsRecord(rank=rank, name=name, points=points, wins=wins, games=games))
            records[-1].platform, records[-1].account = accounts.get(holder, ("", ""))
        return records

    async def put(self, adapter: Adapter, request: pb.ImportPointsRequest) -> pb.ImportPointsResponse:
        if len(request.records) > MOST_ROWS:
            raise Failure(StatusCode.INVALID_ARGUMENT, f"Import at most {MOST_ROWS:,} players at a time.")
        async with self._turns.turn(request.community), self._database.connection() as connection:
            _, seasons = await self._find(connection, adapter, request.community, request.season)
            if len(seasons) > 1:
                raise Failure(StatusCode.INVALID_ARGUMENT, "Points are imported into one season. Name it.")
            platforms = await platforms_for(connection, adapter, request.community)
            async for record in paced(request.records):
                record.name = tidy(record.name)[:LONGEST_NAME].strip()
                if record.account:
                    record.platform, record.account = platforms.account(record.platform, record.account)
            if faults := [fault async for fault in _faults(request.records, platforms)]:
                return pb.ImportPointsResponse(faults=faults)
            rows = await _rows(connection, request)
        importing = LeagueCommand.Import(season=seasons[0].number, rows=rows, check_only=request.check_only)
        command = Command(league=LeagueCommand(import_points=importing))
        stream = league_stream(request.community)
        # So that the lobby takes others' commands between one community's imports.
        async with self._turns.turn(request.community):
            reply = (await self._client.send_unsigned("lobby", stream, command, IMPORT_SECONDS)).reply
        await self._client.fill_in(reply.message)
        if reply.status != pb.STATUS_ACCEPTED:
            raise Failure(StatusCode.UNAVAILABLE, plain(reply.message.spans, 0))
        return pb.ImportPointsResponse(summary=plain(reply.message.spans, 0))

    async def _find(
        self, connection: Connection, adapter: Adapter, community: str, season: str
    ) -> tuple[League, Sequence[Season]]:
        require_community(adapter, community)
        if adapter.platform == BOTS:
            raise Failure(StatusCode.PERMISSION_DENIED, "This token speaks only for bots.")
        league = await self._states.of(connection, community)
        try:
            return league, seasons_named(league, await leagues.season_labels(connection, league), season)
        except Refusal:
            cure = "In chat, `season` lists them, and `season new NAME` begins one."
            raise Failure(StatusCode.NOT_FOUND, f"There is no season {echo(season)}. {cure}") from None


async def _faults(records: Sequence[pb.PointsRecord], platforms: Platforms) -> AsyncIterator[pb.PointsFault]:
    seen: set[tuple[str, str]] = set()
    async for index, record in paced(enumerate(records)):
        for field, message in _mistakes(record, platforms, seen):
            yield pb.PointsFault(index=index, field=field, message=message)
        seen.add(key_of(record))


def _mistakes(record: pb.PointsRecord, platforms: Platforms, seen: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    field = "account" if record.account else "name"
    if not is_id(getattr(record, field)):
        yield field, "Give the player's name, or their account."
    elif key_of(record) in seen:
        yield field, "That player is given twice. Keep one."
    if record.account:
        yield from platforms.mistakes(Account(record.platform, record.account), "account")
    for field, numbers in _NUMBERS.items():
        if getattr(record, field) not in numbers:
            yield field, f"Give a number from {numbers[0]:,} to {numbers[-1]:,}."


async def _rows(connection: Connection, request: pb.ImportPointsRequest) -> list[LeagueCommand.Import.Row]:
    called = {
        Account(record.platform, record.account): record.name or tidy(record.account)[:LONGEST_NAME]
        async for record in paced(request.records)
        if record.account
    }
    people = await people_behind(connection, request.community, called, enrol=not request.check_only)
    # Someone whom the file gives by account is not also the bearer of a bare name in it.
    listed = set(people.values())
    names = [fold(record.name) async for record in paced(request.records) if not record.account]
    bearers = await holders.bearers(connection, request.community, names)

    def row(record: pb.PointsRecord) -> LeagueCommand.Import.Row:
        numbers = {field.name: value for field, value in record.ListFields() if field.name in _NUMBERS}
        if record.account:
            person = people.get(Account(record.platform, record.account)) or directory.new_id()
            return LeagueCommand.Import.Row(person=person, **numbers)
        found = [
            each.person
            for each in bearers.get(fold(record.name), [])
            if not record.platform or record.platform in each.platforms
        ]
        person = found[0] if len(found) == 1 and found[0] not in listed else ""
        return LeagueCommand.Import.Row(person=person, name=record.name, **numbers)

    return [row(record) async for record in paced(request.records)]
