"""Checking that a command is allowed, running its handler, and sending on whatever that gives."""

from contextlib import nullcontext

from rollkeeper.commands.declaration import Activity, ChatCommand, Invocation, Send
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
from rollkeeper_gateway.lookups.context import RequestContext


class Dispatcher:
    def __init__(
        self, database: Database, client: CommandClient, boards: Boards, questions: Turns, facts: FactSource
    ) -> None:
        self._database = database
        self._client = client
        self._boards = boards
        self._questions = questions
        self._facts = facts

    async def answer(self, context: RequestContext) -> Reply:
        command, origin = context.line.declaration, context.origin
        if refusal := refusal_of(command.activity, origin.admin, origin.permissions):
            reply = await self._refuse(command, context, refusal)
        else:
            try:
                action = await self._handle(command, context)
            except Refusal as refused:
                action = await self._refuse(command, context, refused.reply())
            reply = await self._client.deliver(context, action) if isinstance(action, Send) else action
        await self._client.fill_in(reply.message)
        if reply.message.board:
            drawn = await self._boards.draw(reply.message.board, BOARD_FORMAT_TEXT)
            reply.message.spans.insert(0, Span(board_text=drawn.decode()))
        return reply

    async def _handle(self, command: ChatCommand, context: RequestContext) -> Reply | Send:
        adapter, request, line, origin, _ = context
        if command.who == "staff" and not request.staff:
            raise Refusal("not_staff", "Only staff can use ", typed(command.verb), ".")
        if command.room == "needs" and not origin.room:
            raise Refusal("no_room", "Say ", typed(command.verb), " in the room that it is for.")
        sender = Sender()
        sender.CopyFrom(origin.sender)
        sender.staff = request.staff
        given = line.argument, line.code, request, adapter.platform, sender, origin.room, self._database.now()
        is_costly = command.activity is Activity.READ or command.who == "staff"
        async with self._questions.turn(request.community) if is_costly else nullcontext():
            return await self._facts.run(
                lambda facts: command.handler(Invocation(command, *given, context.game, facts)), self._database.run
            )

    async def _refuse(self, command: ChatCommand, context: RequestContext, refusal: Reply) -> Reply:
        """Return the refusal, unless a copy of this request was answered before a sanction or the game's end."""
        first = None if command.activity is Activity.READ else await self._client.first_answer(context)
        return first.reply if first else refusal
