"""Listing and importing a leaderboard."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from grpc import StatusCode

from rollkeeper.community.league_state import League, Season
from rollkeeper.community.people import BOTS
from rollkeeper.community.seasons.files import COUNTS, MOST_ROWS, POINTS, key_of
from rollkeeper.community.seasons.importing import ImportPlan, ImportRow, SeasonSnapshot, plan_import, tell_import
from rollkeeper.community.seasons.leaderboard import seasons_named
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.reader import Name
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import echo, plain, spans, tidy
from rollkeeper.runtime.turns import Turns, paced
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.directory import accounts as directory
from rollkeeper.store.directory import holders, imported_names
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.store.eventlog import words
from rollkeeper.store.read_models import leaderboards, leagues, results, totals
from rollkeeper.streams import league_stream
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.league_pb2 import LeagueCommand, StagedImport
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_gateway.command_client import IMPORT_SECONDS, CommandClient
from rollkeeper_gateway.files.accounts import AccountId, Platforms, people_behind, platform_seen_by, platforms_for
from rollkeeper_gateway.rpc import Failure
from rollkeeper_gateway.validation import is_id, require_community

_NUMBERS: Final = {"points": POINTS, "wins": COUNTS, "games": COUNTS}


class PointsFiles:
    def __init__(
        self, database: Database, client: CommandClient, states: leagues.LeagueStates, admin_states: AdminStates
    ) -> None:
        self._database = database
        self._client = client
        self._states = states
        self._admin_states = admin_states
        self._turns = Turns(2)

    async def records(self, adapter: Adapter, request: pb.ListPointsRequest) -> list[pb.PointsRecord]:
        async with self._turns.turn(request.community), self._database.connection() as connection:
            league, seasons = await self._find(connection, adapter, request.community, request.season)
            admin = await self._admin_states.of(connection, request.community)
            if not (chosen := await results.category_in(connection, request.community, admin, request.top)):
                cure = "Give hosts, a game, or the theme of a game that has finished."
                raise Failure(StatusCode.NOT_FOUND, f"There is no leaderboard of {echo(request.top)}. {cure}")
            everyone = leaderboards.ALL_ROWS
            table, _, _ = await leaderboards.excerpt(
                connection, self._states, league, seasons, chosen.category, everyone
            )
            accounts = await holders.an_account_each(
                connection, [each.holder for each in table], platform_seen_by(adapter)
            )
        records = []
        async for rank, holder, name, (points, wins, games), _ in paced(table):
            records.append(pb.PointsRecord(rank=rank, name=name, points=points, wins=wins, games=games))
            records[-1].platform, records[-1].account = accounts.get(holder, ("", ""))
        return records

    async def put(self, adapter: Adapter, request: pb.ImportPointsRequest) -> pb.ImportPointsResponse:
        if len(request.records) > MOST_ROWS:
            raise Failure(StatusCode.INVALID_ARGUMENT, f"Import at most {MOST_ROWS:,} players at a time.")
        # One turn for all of it, so that a community's imports do not conflict with each other.
        async with self._turns.turn(request.community):
            async with self._database.connection() as connection:
                league, (season, *others) = await self._find(connection, adapter, request.community, request.season)
                if others:
                    raise Failure(StatusCode.INVALID_ARGUMENT, "Points are imported into one season. Name it.")
                if faults := await _check(request, await platforms_for(connection, adapter, request.community)):
                    return pb.ImportPointsResponse(faults=faults)
                rows = await _rows(connection, request)
                snapshot = partial(_snapshot, connection, league.community, season, rows)
                before = await totals.read_consistently(connection, self._states, league.community, snapshot)
            # In a thread, so that the gateway answers others meanwhile.
            plan, names = await asyncio.to_thread(_plan, before, rows)
            if plan.staged and not request.check_only:
                await self._apply(league, plan.staged, names)
        summary = Message(spans=spans(tell_import(plan, season, len(request.records), done=not request.check_only)))
        await self._database.run(partial(words.fill_in, messages=[summary]))
        return pb.ImportPointsResponse(summary=plain(summary.spans, 0))

    async def _apply(self, league: League, staged: StagedImport, names: Sequence[Name]) -> None:
        """Stage an import, and have the lobby append it. Until then nothing cites what is staged, and it expires."""
        stream, event = league_stream(league.community), staged.imported
        asked = LeagueCommand.ApplyImport(
            id=directory.new_id(), imports_seen=league.imports, season=event.season, digest=event.digest
        )
        async with self._database.connection() as connection:
            await imported_names.stage(connection, league.community, asked.id, staged.SerializeToString(), names)
        command = Command(league=LeagueCommand(apply_import=asked))
        reply = (await self._client.send_unsigned("lobby", stream, command, IMPORT_SECONDS)).reply
        if reply.status != pb.STATUS_ACCEPTED:
            raise Failure(StatusCode.UNAVAILABLE, plain(reply.message.spans, 0))
        # Now, so that the next `top` does not wait for it.
        async with self._database.connection() as connection:
            await totals.catch_up(connection, self._states, league.community)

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


async def _check(request: pb.ImportPointsRequest, platforms: Platforms) -> list[pb.PointsFault]:
    """Put each record's name and account in their standard form, and return the faults."""
    seen: set[tuple[str, str]] = set()
    faults: list[pb.PointsFault] = []
    async for index, record in paced(enumerate(request.records)):
        record.name = tidy(record.name)[:LONGEST_NAME].strip()
        if record.account:
            record.platform, record.account = platforms.account(record.platform, record.account)
        faults += (pb.PointsFault(index=index, field=f, message=m) for f, m in _mistakes(record, platforms, seen))
        seen.add(key_of(record))
    return faults


def _mistakes(record: pb.PointsRecord, platforms: Platforms, seen: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    field = "account" if record.account else "name"
    if not is_id(getattr(record, field)):
        yield field, "Give the player's name, or their account."
    elif key_of(record) in seen:
        yield field, "That player is given twice. Keep one."
    if record.account:
        yield from platforms.mistakes(AccountId(record.platform, record.account), "account")
    for field, numbers in _NUMBERS.items():
        if getattr(record, field) not in numbers:
            yield field, f"Give a number from {numbers[0]:,} to {numbers[-1]:,}."


async def _rows(connection: Connection, request: pb.ImportPointsRequest) -> list[ImportRow]:
    called = {
        AccountId(record.platform, record.account): record.name or tidy(record.account)[:LONGEST_NAME]
        async for record in paced(request.records)
        if record.account
    }
    people = await people_behind(connection, request.community, called, enrol=not request.check_only)
    # Someone whom the file gives by account is not also the bearer of a bare name in it.
    listed = set(people.values())
    names = [fold(record.name) async for record in paced(request.records) if not record.account]
    bearers = await holders.bearers(connection, request.community, names)

    def row(record: pb.PointsRecord) -> ImportRow:
        numbers = {field.name: value for field, value in record.ListFields() if field.name in _NUMBERS}
        if record.account:
            person = people.get(AccountId(record.platform, record.account)) or directory.new_id()
            return ImportRow(person=person, **numbers)
        found = [
            each.person
            for each in bearers.get(fold(record.name), [])
            if not record.platform or record.platform in each.platforms
        ]
        person = found[0] if len(found) == 1 and found[0] not in listed else ""
        return ImportRow(person=person, name=record.name, **numbers)

    return [row(record) async for record in paced(request.records)]


async def _snapshot(
    connection: Connection, community: str, season: Season, rows: Sequence[ImportRow]
) -> SeasonSnapshot:
    names = await imported_names.find(connection, community, [fold(row.name) async for row in paced(rows) if row.name])
    held = {*(row.person for row in rows), *(name.person or name.id for name in names.values())}
    links = await holders.links_of(connection, held)
    return SeasonSnapshot(
        season, await totals.of_holders(connection, season.number, {*held, *links.values()}), names, links
    )


def _plan(before: SeasonSnapshot, rows: Sequence[ImportRow]) -> tuple[ImportPlan, list[Name]]:
    """Work out an import's changes, and the new names that they cite."""
    names: list[Name] = []

    def keep_name(row: ImportRow) -> str:
        names.append(Name(directory.new_id(), row.person, row.name))
        return names[-1].id

    return plan_import(before, rows, keep_name), names
