"""Answering from a league and the read models."""

import re
from collections.abc import Callable
from functools import partial

from rollkeeper.chat import dispute_reports, league_grammar
from rollkeeper.chat import league_reports as reports
from rollkeeper.chat.grammar import Line
from rollkeeper.community.league.state import League
from rollkeeper.messages import Words, lines
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts, holders
from rollkeeper.store.read_models import dispute_readings, leagues, results
from rollkeeper.store.read_models.leaderboards import Leaderboards, UnclaimedNames
from rollkeeper.v1.message_pb2 import Span
from rollkeeper_gateway.commands import league_lookups as lookups
from rollkeeper_gateway.lookups.context import RequestContext

_LOG = re.compile("log(?: ([1-9][0-9]{0,3}))?", re.IGNORECASE)


def is_question(line: Line) -> bool:
    if line.verb == "points":
        return bool(_LOG.fullmatch(line.argument))
    return line.verb in ("top", "stats", "disputes") or (line.verb in ("season", "scoring") and not line.argument)


class LeagueQuestions:
    def __init__(self, states: leagues.LeagueStates, now: Callable[[], int]) -> None:
        self._states = states
        self._now = now
        self._unclaimed = UnclaimedNames()
        self._leaderboards = Leaderboards()

    async def tell(self, connection: Connection, case: RequestContext) -> Words:
        league = await self._states.of(connection, case.request.community)
        match case.line.verb:
            case "top":
                return await self._top(connection, case, league)
            case "stats":
                return await self._stats(connection, case, league)
            case "season":
                return reports.tell_seasons(league, self._now())
            case "scoring":
                return reports.tell_scoring(league.scorings[-1])
            case "disputes":
                return await self._disputes(connection, case, league)
        page = int(case.line.argument[len("log") :] or 1)
        people = [person for action in reports.page_of_log(league, page) for person in reports.people_in(action)]
        return reports.tell_log(league, page, await accounts.names_of(connection, people), self._now())

    async def _top(self, connection: Connection, case: RequestContext, league: League) -> Words:
        labels = await leagues.season_labels(connection, league)
        game, seasons = league_grammar.read_top(case.line.argument, league, labels)
        rows, asker = range(reports.ROWS_SHOWN), case.origin.sender.person
        table = await self._leaderboards.excerpt(
            connection, league, seasons, game.id if game else "", rows=rows, person=asker
        )
        return reports.tell_top(table, league, seasons, game)

    async def _stats(self, connection: Connection, case: RequestContext, league: League) -> Words:
        typed = case.line.argument
        who = await lookups.person_named(connection, case, typed) if typed else case.origin.sender
        ids = await holders.ids_of(connection, who.person)
        spans = [[league.season], league.seasons] if len(league.seasons) > 1 else [league.seasons]
        excerpt = partial(self._leaderboards.excerpt, connection, league, person=ids[0])
        places = [reports.tell_place(await excerpt(each), each) for each in spans]
        waiting = await self._unclaimed.named(connection, league, who.name)
        return lines(
            [
                [Span(quote=who.name), ", ", lines(places)],
                reports.tell_games(await results.by_game(connection, league, ids)),
                reports.tell_dice(await results.dice_of(connection, ids)),
                *map(reports.tell_waiting, waiting),
            ]
        )

    async def _disputes(self, connection: Connection, case: RequestContext, league: League) -> Words:
        if not (case.line.argument or case.line.code):
            listed = dispute_reports.waiting_in(league.cases.values())[: reports.ROWS_SHOWN]
            await dispute_readings.note(connection, case.origin.sender.person, listed)
            return dispute_reports.tell_open(league.cases.values(), self._now())
        disputed = league.case(await lookups.game_meant(connection, case, league_grammar.read_code(case.line)[0]))
        await dispute_readings.note(connection, case.origin.sender.person, [disputed])
        people = [each.disputer.id for each in dispute_reports.shown_of(disputed)]
        people += [disputed.verdict.by] if disputed.verdict else []
        return dispute_reports.tell_case(disputed, await accounts.names_of(connection, people), self._now())
