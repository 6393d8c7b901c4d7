"""Answering each request: check that its command is allowed, run its handler, and send on whatever that gives."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Final

from opentelemetry.trace import Span, SpanKind

from rollkeeper.chat.grammar import Line
from rollkeeper.commands.declaration import Activity, ChatCommand, Invocation, Send
from rollkeeper.commands.facts import Facts
from rollkeeper.community.moderation import refusal_of
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import command as typed
from rollkeeper.runtime import metrics
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.tracing import start_span, traceparent
from rollkeeper.runtime.turns import Turns
from rollkeeper.store.database import Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.facts.source import FactSource
from rollkeeper.streams import office_stream
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1 import message_pb2
from rollkeeper.v1.bus_pb2 import Sender
from rollkeeper_gateway.boards import Boards
from rollkeeper_gateway.command_client import CommandClient
from rollkeeper_gateway.intake.reading import IGNORED, BatchReader, reply_to
from rollkeeper_gateway.lookups.names import Names
from rollkeeper_gateway.lookups.room_policies import RoomPolicies, with_prefix
from rollkeeper_gateway.lookups.routing import RequestContext

_COUNTED: Final = {pb.STATUS_ACCEPTED: "accepted", pb.STATUS_REFUSED: "refused", pb.STATUS_RETRY: "retry"}
_SAID_ALOUD: Final = " Careful: you typed that in the room, where everyone could read it. Send it to me in private."


class Dispatcher:
    def __init__(
        self,
        database: Database,
        reader: BatchReader,
        policies: RoomPolicies,
        client: CommandClient,
        names: Names,
        boards: Boards,
        questions: Turns,
        facts: FactSource,
    ) -> None:
        self._database = database
        self._reader = reader
        self._policies = policies
        self._client = client
        self._names = names
        self._boards = boards
        self._questions = questions
        self._facts = facts
        # When each request in flight arrived, oldest first.
        self._in_flight: dict[asyncio.Future[pb.Reply], int] = {}
        metrics.COMMANDS.start(*_COUNTED.values())
        metrics.LATENCY.start()
        metrics.IN_FLIGHT.follow(lambda: len(self._in_flight))

    def answered_through(self) -> int:
        """Return a time before which every request that arrived has been answered."""
        return next(iter(self._in_flight.values()), self._database.now())

    async def take(self, adapter: Adapter, requests: Sequence[pb.Request]) -> list[asyncio.Future[pb.Reply]]:
        """Look the whole batch up at once, and send its commands on in order."""
        arrived = time.monotonic()
        received = await self._reader.read(adapter, requests)
        return [self._start(request, work, arrived) for request, work in zip(requests, received, strict=True)]

    def _start(self, request: pb.Request, work: RequestContext | pb.Reply, arrived: float) -> asyncio.Future[pb.Reply]:
        task = asyncio.create_task(self._reply(request, work, arrived))
        self._in_flight[task] = self._database.now()
        task.add_done_callback(self._in_flight.pop)
        return task

    async def _reply(self, request: pb.Request, work: RequestContext | pb.Reply, arrived: float) -> pb.Reply:
        if isinstance(work, RequestContext) and work.is_only_talk:
            work = IGNORED
        span = start_span("request", SpanKind.SERVER, request.traceparent, {"rpc.system": "grpc"})
        request.traceparent = traceparent(span)
        reply = pb.Reply(id=request.id, community=request.community, account=request.account, private=request.private)
        try:
            reply.MergeFrom(await self._answer(work) if isinstance(work, RequestContext) else work)
        except Exception as error:
            reply.MergeFrom(reply_to(error))
        if isinstance(work, RequestContext):
            if not request.private and work.is_secret and reply.status != pb.STATUS_RETRY:
                reply.private = True
                if reply.code not in ("not_seated", "no_game"):
                    reply.message.spans.add(text=_SAID_ALOUD)
            reply.private |= not work.line.declaration.public
            _report(span, work.line, reply)
        if not reply.private:
            with_prefix(reply.message.spans, self._policies.prefix(request.community))
        if status := _COUNTED.get(reply.status):
            metrics.COMMANDS.add(1, status)
            metrics.LATENCY.observe(time.monotonic() - arrived)
        span.end()
        return reply

    async def _answer(self, context: RequestContext) -> pb.Reply:
        command, origin = context.line.declaration, context.origin
        action: pb.Reply | Send
        refusal = refusal_of(command.activity, origin.admin, origin.permissions)
        if refusal and refusal.code == "may_not_host" and command.without_role:
            command, refusal = replace(command, handler=command.without_role), None
        if refusal:
            action = await self._refuse(command, context, refusal)
        else:
            try:
                action = await self._handle(command, context)
            except Refusal as refused:
                action = await self._refuse(command, context, refused.reply())
        reply = await self._client.deliver(context, action) if isinstance(action, Send) else action
        community = context.request.community
        if isinstance(action, Send) and action.stream == office_stream(community):
            # It may have erased a name that its own reply cites.
            await self._database.run(partial(self._policies.refresh, communities=[community]))
        await self._names.fill_in(reply.message, community)
        if reply.message.board:
            drawn = await self._boards.draw(reply.message.board, pb.BOARD_FORMAT_TEXT)
            reply.message.spans.insert(0, message_pb2.Span(board_text=drawn.decode()))
        return reply

    async def _handle(self, command: ChatCommand, context: RequestContext) -> pb.Reply | Send:
        adapter, request, line, origin, _ = context
        if command.who == "staff" and not request.staff:
            raise Refusal("not_staff", "Only staff can use ", typed(command.verb), ".")
        if command.room == "needs" and not origin.room:
            raise Refusal("no_room", "Say ", typed(command.verb), " in the room that it is for.")
        sender = origin.sender
        if request.staff:
            # The origin's is cached, and shared with other requests.
            sender = Sender(staff=True)
            sender.MergeFrom(origin.sender)
        given = line.argument, line.code, request, adapter.platform, sender, origin.room, self._database.now()

        def handle(facts: Facts) -> pb.Reply | Send:
            return command.handler(Invocation(command, *given, context.game, facts))

        if command.costly or command.activity is Activity.READ or command.who == "staff":
            async with self._questions.turn(request.community):
                return await self._facts.run(handle, self._database.run)
        return await self._facts.run(handle, self._database.run)

    async def _refuse(self, command: ChatCommand, context: RequestContext, refusal: pb.Reply) -> pb.Reply:
        """Return the refusal, unless a copy of this request was answered before a sanction or the game's end."""
        first = None if command.activity is Activity.READ else await self._client.first_answer(context)
        return first.reply if first else refusal


def _report(span: Span, line: Line, reply: pb.Reply) -> None:
    """Log and trace an answered request, without an order's verb or a refusal's code, which would give it away."""
    facts = {
        "command": "order" if line.is_order else line.verb,
        "game": reply.game,
        "status": _COUNTED.get(reply.status, "ignored"),
    }
    if span.is_recording():
        span.set_attributes({f"rollkeeper.{name}": value for name, value in facts.items()})
        facts["trace_id"] = f"{span.get_span_context().trace_id:032x}"
    (log.debug if line.is_order else log.info)("answered", **facts)
