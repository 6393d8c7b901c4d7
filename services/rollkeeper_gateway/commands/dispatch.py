"""Giving each case to the one that answers it."""

from contextlib import nullcontext

from rollkeeper.chat import lobby_grammar
from rollkeeper.commands.declaration import Activity, ChatCommand, Handler, Invocation, Send
from rollkeeper.community.moderation import refusal_of
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import command as typed
from rollkeeper.runtime.turns import Turns
from rollkeeper.store.database import Database
from rollkeeper.store.facts.source import FactSource
from rollkeeper.v1.bus_pb2 import Sender
from rollkeeper.v1.gateway_pb2 import BOARD_FORMAT_TEXT, Reply
from rollkeeper.v1.message_pb2 import Span
from rollkeeper_gateway.boards import Boards
from rollkeeper_gateway.command_client import CommandClient
from rollkeeper_gateway.commands.community_questions import CommunityQuestions
from rollkeeper_gateway.commands.play import PlayCommands
from rollkeeper_gateway.lookups.communities import CommunityStates
from rollkeeper_gateway.lookups.context import RequestContext


class Dispatcher:
    def __init__(
        self,
        database: Database,
        client: CommandClient,
        communities: CommunityStates,
        boards: Boards,
        questions: Turns,
        facts: FactSource,
        console_url: str,
    ) -> None:
        self._database = database
        self._client = client
        self._facts = facts
        self._boards = boards
        self._console_url = console_url
        self._questions = questions
        self._community = CommunityQuestions(database, communities)
        self._play = PlayCommands(database, client, communities)

    async def _handle(self, command: ChatCommand, handler: Handler, context: RequestContext) -> Reply:
        adapter, request, line, origin, _ = context
        sender = Sender()
        sender.CopyFrom(origin.sender)
        sender.staff = request.staff
        facts_aside = line.argument, line.code, request, adapter.platform, sender, origin.room, self._database.now()
        is_costly = command.activity is Activity.READ or command.who == "staff"
        try:
            if command.who == "staff" and not request.staff:
                raise Refusal("not_staff", "Only staff can use ", typed(command.verb), ".")
            if command.room == "needs" and not origin.room:
                raise Refusal("no_room", "Say ", typed(command.verb), " in the room that it is for.")
            async with self._questions.turn(request.community) if is_costly else nullcontext():
                action = await self._facts.run(
                    lambda facts: handler(Invocation(command, *facts_aside, context.game, facts)), self._database.run
                )
        except Refusal as refusal:
            # Things may have changed since an earlier copy of this request was accepted.
            first = None if command.activity is Activity.READ else await self._client.first_answer(context)
            action = first.reply if first else refusal.reply()
        if isinstance(action, Send):
            action = await self._client.deliver(context, action)
        await self._client.fill_in(action.message)
        if action.message.board:
            drawn = await self._boards.draw(action.message.board, BOARD_FORMAT_TEXT)
            action.message.spans.insert(0, Span(board_text=drawn.decode()))
        return action

    async def answer(self, case: RequestContext) -> Reply:
        _, request, line, origin, _ = case
        command = line.declaration
        if refusal := refusal_of(command.activity, origin.admin, origin.permissions):
            # An earlier copy of this request may have been answered before the sanction.
            reply = first.reply if (first := await self._client.first_answer(case)) else refusal
            await self._client.fill_in(reply.message)
            return reply
        if command.handler and not line.is_entry:
            return await self._handle(command, command.handler, case)
        if lobby_grammar.is_question(line):
            async with self._questions.turn(request.community):
                return await self._community.answer(request.community, line, origin.sender.person)
        return await self._play.answer(case)
