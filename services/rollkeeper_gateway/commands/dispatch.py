"""Giving each case to the one that answers it."""

from functools import partial
from typing import Final

from rollkeeper.chat import lobby_grammar
from rollkeeper.chat.dispute_reports import tell_void
from rollkeeper.runtime.turns import Turns
from rollkeeper.store.database import Database
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.store.read_models.wardrobe import Wardrobe
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply
from rollkeeper_gateway.boards import Boards
from rollkeeper_gateway.command_client import CommandClient
from rollkeeper_gateway.commands import game_questions, login, permissions
from rollkeeper_gateway.commands.community_questions import CommunityQuestions
from rollkeeper_gateway.commands.league import LeagueCommands
from rollkeeper_gateway.commands.office import OfficeCommands
from rollkeeper_gateway.commands.play import PlayCommands
from rollkeeper_gateway.lookups.communities import CommunityStates
from rollkeeper_gateway.lookups.context import RequestContext

_SHOW_A_RESULT: Final = ("status", "pl", "board")


class Dispatcher:
    def __init__(
        self,
        database: Database,
        client: CommandClient,
        communities: CommunityStates,
        leagues: LeagueStates,
        wardrobe: Wardrobe,
        boards: Boards,
        questions: Turns,
        console_url: str,
    ) -> None:
        self._database = database
        self._boards = boards
        self._leagues = leagues
        self._console_url = console_url
        self._questions = questions
        self._office = OfficeCommands(database, client)
        self._league = LeagueCommands(database, client, leagues, wardrobe, questions, console_url)
        self._community = CommunityQuestions(database, communities, wardrobe)
        self._play = PlayCommands(database, client, communities)

    async def answer(self, case: RequestContext) -> Reply:
        reply = await self._answer(case)
        if case.line.verb in _SHOW_A_RESULT and reply.status == STATUS_ACCEPTED:
            async with self._questions.turn(case.request.community):
                league = await self._database.run(partial(self._leagues.of, community=case.request.community))
            if league.case(reply.game).void:
                reply.message.spans.add(text=f"\n{tell_void(reply.game)}")
        return reply

    async def _answer(self, case: RequestContext) -> Reply:
        _, request, line, origin, _ = case
        if refusal := permissions.against(line, origin):
            return await self._office.refuse(case, refusal)
        if self._office.takes(line):
            return await self._office.answer(case)
        if self._league.takes(line):
            return await self._league.answer(case)
        if line.verb == "board":
            return await self._boards.answer(case.game().code)
        if line.verb in game_questions.VERBS:
            async with self._questions.turn(request.community), self._database.connection() as connection:
                code = await game_questions.asked_about(connection, case)
                return await game_questions.answer(connection, code, line, origin.sender.person, self._console_url)
        if line.verb == "login":
            return await self._database.run(partial(login.answer, case=case, console_url=self._console_url))
        if lobby_grammar.is_question(line):
            async with self._questions.turn(request.community):
                return await self._community.answer(request.community, line, origin.sender.person)
        return await self._play.answer(case)
