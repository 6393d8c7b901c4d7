"""The commands that go to a community's league, or spend from a wallet."""

import asyncio
from functools import partial
from typing import Final

from rollkeeper.bus.sender import retry_later
from rollkeeper.chat import league_grammar as grammar
from rollkeeper.chat.grammar import Line
from rollkeeper.chat.lobby_grammar import WALLET_VERBS, lobby_command
from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.community import disputes, seasons
from rollkeeper.engine.text.parsing import split_verb
from rollkeeper.messages import spans
from rollkeeper.runtime.turns import Turns
from rollkeeper.store.database import Database
from rollkeeper.store.directory import holders
from rollkeeper.store.eventlog import checkpoints
from rollkeeper.store.eventlog.wakeups import wake
from rollkeeper.store.read_models import leagues
from rollkeeper.store.read_models.wardrobe import Wardrobe
from rollkeeper.streams import league_stream
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, STATUS_RETRY, Reply
from rollkeeper.v1.league_pb2 import LeagueCommand, WalletClosed
from rollkeeper.v1.message_pb2 import Message, Span
from rollkeeper_gateway.command_client import CommandClient
from rollkeeper_gateway.commands import league_lookups as lookups
from rollkeeper_gateway.commands.league_questions import LeagueQuestions, is_question
from rollkeeper_gateway.lookups.context import RequestContext

_VERBS: Final = WALLET_VERBS | {entry.verb for area in (seasons, disputes) for entry in area.FEATURE.commands}
_CATCH_UP_SECONDS: Final = 5
_BEHIND: Final = retry_later("unavailable", "The latest games are not counted yet.")


class LeagueCommands:
    def __init__(
        self,
        database: Database,
        client: CommandClient,
        states: leagues.LeagueStates,
        wardrobe: Wardrobe,
        turns: Turns,
        console_url: str,
    ) -> None:
        self._database = database
        self._client = client
        self._wardrobe = wardrobe
        self._console_url = console_url
        self._states = states
        self._turns = turns
        self._questions = LeagueQuestions(self._states, database.now)

    def takes(self, line: Line) -> bool:
        return line.verb in _VERBS

    async def answer(self, case: RequestContext) -> Reply:
        line = case.line
        if VOCABULARY[line.verb].who == "staff" and not case.request.staff:
            raise lookups.not_staff(line)
        if is_question(line):
            async with self._turns.turn(case.request.community):
                told = await self._database.run(partial(self._questions.tell, case=case))
            private = VOCABULARY[line.verb].who == "staff"
            reply = Reply(status=STATUS_ACCEPTED, message=Message(spans=spans(told)), private=private)
        else:
            reply = await self._carry_out(case)
        await self._client.fill_in(reply.message)
        return reply

    async def _carry_out(self, case: RequestContext) -> Reply:
        match case.line.verb:
            case "scoring":
                return await self._to_league(case, LeagueCommand(score=grammar.read_scoring(case.line.argument)))
            case "season":
                return await self._start_season(case)
            case "points":
                return await self._points(case)
            case "dispute":
                return await self._dispute(case)
            case "uphold" | "void":
                return await self._rule(case)
        return await self._shop(case)

    async def _start_season(self, case: RequestContext) -> Reply:
        name = grammar.read_season_name(case.line.argument)
        if case.request.staff and not await self._all_counted():
            return _BEHIND
        starting = LeagueCommand.StartSeason(name=name, room=case.origin.room if case.request.private else "")
        return await self._to_league(case, LeagueCommand(start_season=starting))

    async def _all_counted(self) -> bool:
        """So that a game that has just ended counts when the season's winners are named."""
        ends = await self._database.run(checkpoints.ends)
        counted = partial(checkpoints.has_reached, reader=checkpoints.PROJECTOR, wanted=ends)
        for _ in range(10 * _CATCH_UP_SECONDS):
            if await self._database.run(counted):
                return True
            await asyncio.sleep(0.1)
        return False

    async def _points(self, case: RequestContext) -> Reply:
        if adjustment := grammar.read_adjustment(case.line.argument):
            who = await self._database.run(partial(lookups.person_named, case=case, typed=adjustment.name))
            adjust = LeagueCommand.Adjust(person=who.person, points=adjustment.points, why=adjustment.why)
            reply = await self._to_league(case, LeagueCommand(adjust=adjust))
            if reply.status == STATUS_ACCEPTED:
                reply.message.spans.insert(0, Span(quote=who.name))
            return reply
        verb, typed = split_verb(case.line.argument)
        if verb.lower() != "claim" or not typed:
            raise grammar.points_usage()
        async with self._turns.turn(case.request.community), self._database.connection() as connection:
            league = await self._states.of(connection, case.request.community)
            claimed = await lookups.claims(connection, case, league, typed)
            await holders.hand_names_over(connection, claimed.claims)
        return await self._to_league(case, LeagueCommand(claim=claimed))

    async def _dispute(self, case: RequestContext) -> Reply:
        dispute = grammar.read_dispute(case.line)
        async with self._database.connection() as connection:
            dispute.code = await lookups.game_meant(connection, case, dispute.code)
            proof = await lookups.proof(connection, case, dispute, self._console_url)
        reply = await self._to_league(case, LeagueCommand(dispute=dispute))
        if reply.status != STATUS_RETRY:
            reply.MergeFrom(Reply(game=dispute.code, message=Message(spans=spans(["\n", list(proof.spans)]))))
        return reply

    async def _rule(self, case: RequestContext) -> Reply:
        rule = grammar.read_ruling(case.line)
        rule.code = await self._database.run(partial(lookups.game_meant, case=case, code=rule.code))
        rule.said_in = "" if case.request.private else case.origin.room
        reply = await self._to_league(case, LeagueCommand(rule=rule))
        if rule.void and reply.status == STATUS_ACCEPTED:
            await self._database.run(partial(wake, source="payouts"))
        return reply

    async def _shop(self, case: RequestContext) -> Reply:
        """A linked person spends on one stream, and only once nothing can be bought on their others."""
        command = lobby_command(case.line)
        if command.HasField("buy"):
            command.buy.community = case.request.community
        own, *former = await self._database.run(partial(self._wardrobe.open_streams, person=case.origin.sender.person))
        for stream in former:
            closing = Command(league=LeagueCommand(close_wallet=WalletClosed()))
            closed = (await self._client.send_unsigned("lobby", stream, closing)).reply
            if closed.status != STATUS_ACCEPTED:
                return closed
        return await self._send(case, own, command)

    async def _to_league(self, case: RequestContext, action: LeagueCommand) -> Reply:
        return await self._send(case, league_stream(case.request.community), Command(league=action))

    async def _send(self, case: RequestContext, stream: str, command: Command) -> Reply:
        return (await self._client.send(case, "lobby", stream, command)).reply
