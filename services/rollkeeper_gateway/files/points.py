"""A leaderboard in bulk. Only the operator's token sees or names the accounts of every platform."""

from collections.abc import Iterator, Sequence
from importlib.metadata import entry_points
from typing import Final

from grpc import StatusCode

from rollkeeper.chat.intake import BOTS
from rollkeeper.engine.labels import LONGEST_NAME
from rollkeeper.engine.names import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.league.accounts import as_sent, lacks_its_number
from rollkeeper.league.files import COUNTS, MOST_ROWS, POINTS, key_of
from rollkeeper.league.scores import seasons_named
from rollkeeper.league.state import League, Season
from rollkeeper.messages import echo, plain, tidy
from rollkeeper.store import adapters, directory, holders, leagues
from rollkeeper.store.adapters import Adapter
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.directory import Address
from rollkeeper.store.log import league_stream
from rollkeeper.store.operator_token import OPERATOR
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.league_pb2 import LeagueCommand
from rollkeeper_gateway.courier import Courier
from rollkeeper_gateway.rpc import Failure
from rollkeeper_gateway.validation import is_id, require_community

_TERMINAL: Final = "terminal"
_NUMBERS: Final = {"points": POINTS, "wins": COUNTS, "games": COUNTS}


class PointsFiles:
    def __init__(self, database: Database, courier: Courier, states: leagues.LeagueStates) -> None:
        self._database = database
        self._courier = courier
        self._states = states

    async def records(self, adapter: Adapter, request: pb.ListPointsRequest) -> list[pb.PointsRecord]:
        async with self._database.connection() as connection:
            league, seasons = await self._find(connection, adapter, request.community, request.season)
            table = await leagues.leaderboard(connection, league, seasons)
            platform = None if adapter.platform == OPERATOR else adapter.platform
            accounts = await holders.an_account_each(connection, [each.holder for each in table], platform)
        records = []
        for rank, holder, name, (points, wins, games) in table:
            records.append(pb.PointsRecord(rank=rank, name=name, points=points, wins=wins, games=games))
            records[-1].platform, records[-1].account = accounts.get(holder, ("", ""))
        return records

    async def put(self, adapter: Adapter, request: pb.ImportPointsRequest) -> pb.ImportPointsResponse:
        if not 0 < len(request.records) <= MOST_ROWS:
            raise Failure(StatusCode.INVALID_ARGUMENT, f"Import from 1 to {MOST_ROWS:,} players at a time.")
        async with self._database.connection() as connection:
            _, seasons = await self._find(connection, adapter, request.community, request.season)
            if len(seasons) > 1:
                raise Failure(StatusCode.INVALID_ARGUMENT, "Points are imported into one season. Name it.")
            default, allowed = await _platforms(connection, adapter, request.community)
            for record in request.records:
                record.name = tidy(record.name)[:LONGEST_NAME].strip()
                record.platform = record.platform or (default if record.account else "")
                record.account = as_sent(record.platform, record.account)
            if faults := list(_faults(request.records, allowed)):
                return pb.ImportPointsResponse(faults=faults)
            rows = await _rows(connection, request)
        importing = LeagueCommand.Import(season=seasons[0].number, rows=rows, check_only=request.check_only)
        command = Command(league=LeagueCommand(import_points=importing))
        reply = (await self._courier.send_unsigned("lobby", league_stream(request.community), command)).reply
        await self._courier.fill_in(reply.message)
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


async def _platforms(connection: Connection, adapter: Adapter, community: str) -> tuple[str, set[str]]:
    """The platform of an account that names none, if only one could be meant, and all that the token may name."""
    if adapter.platform != OPERATOR:
        return adapter.platform, {adapter.platform}
    serving = {
        each.platform for each, _ in await adapters.all_adapters(connection) if community in (each.communities or ())
    }
    serving -= {OPERATOR}
    # A community may be filled before its adapters are set up.
    installed = {*entry_points(group="rollkeeper.platforms").names, _TERMINAL}
    likely = serving - {_TERMINAL} or serving
    return next(iter(likely)) if len(likely) == 1 else "", serving | installed


def _faults(records: Sequence[pb.PointsRecord], allowed: set[str]) -> Iterator[pb.PointsFault]:
    seen: set[tuple[str, str]] = set()
    for index, record in enumerate(records):
        for field, message in _mistakes(record, allowed, seen):
            yield pb.PointsFault(index=index, field=field, message=message)
        seen.add(key_of(record))


def _mistakes(record: pb.PointsRecord, allowed: set[str], seen: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    field = "account" if record.account else "name"
    if not is_id(getattr(record, field)):
        yield field, "Give the player's name, or their account."
    elif key_of(record) in seen:
        yield field, "That player is given twice. Keep one."
    if record.account and not record.platform:
        yield "account", "This community is on several platforms, or none yet. Say which one the account is on."
    elif record.account and record.platform not in allowed:
        cause = f"This token cannot name accounts on {echo(record.platform)}, only on {', '.join(sorted(allowed))}."
        yield "platform", f"{cause} Check the spelling, or leave the account out."
    elif record.account and lacks_its_number(record.platform, record.account):
        yield "account", f"An account on {record.platform} is a number. Give that, or only the player's name."
    for field, numbers in _NUMBERS.items():
        if getattr(record, field) not in numbers:
            yield field, f"Give a number from {numbers[0]:,} to {numbers[-1]:,}."


async def _rows(connection: Connection, request: pb.ImportPointsRequest) -> list[LeagueCommand.Import.Row]:
    people: dict[tuple[str, str], str] = {}
    for platform in {record.platform for record in request.records if record.account}:
        people |= await _people_on(connection, platform, request)
    # Someone whom the file gives by account is not also the bearer of a bare name in it.
    listed = set(people.values())
    names = [fold(record.name) for record in request.records if not record.account]
    bearers = await holders.bearers(connection, request.community, names)

    def row(record: pb.PointsRecord) -> LeagueCommand.Import.Row:
        numbers = {field.name: value for field, value in record.ListFields() if field.name in _NUMBERS}
        if record.account:
            return LeagueCommand.Import.Row(person=people[record.platform, record.account], **numbers)
        found = [
            each.person
            for each in bearers.get(fold(record.name), [])
            if not record.platform or record.platform in each.platforms
        ]
        person = found[0] if len(found) == 1 and found[0] not in listed else ""
        return LeagueCommand.Import.Row(person=person, name=record.name, **numbers)

    return [row(record) for record in request.records]


async def _people_on(
    connection: Connection, platform: str, request: pb.ImportPointsRequest
) -> dict[tuple[str, str], str]:
    """Whoever has never spoken finds their points waiting."""
    names = {
        r.account: r.name or tidy(r.account)[:LONGEST_NAME]
        for r in request.records
        if r.account and r.platform == platform
    }
    people = {
        each.id: each.person for each in await directory.find_accounts(connection, request.community, platform, names)
    }
    new = {Address(request.community, account): name for account, name in names.items() if account not in people}
    if request.check_only:
        people |= {address.id: directory.new_id() for address in new}
    elif new:
        people |= {address.id: person for address, person in (await directory.enrol(connection, platform, new)).items()}
    return {(platform, account): person for account, person in people.items()}
