"""Seeing each request through to its reply."""

import asyncio
import time
from collections.abc import Sequence
from typing import Final

from opentelemetry.trace import Span, SpanKind

from rollkeeper.chat.grammar import Line
from rollkeeper.runtime import metrics
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.tracing import start_span, traceparent
from rollkeeper.store.database import Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.dispatch import Dispatcher
from rollkeeper_gateway.intake.reading import BatchReader
from rollkeeper_gateway.intake.replies import IGNORED, reply_to
from rollkeeper_gateway.lookups.context import RequestContext
from rollkeeper_gateway.lookups.room_policies import RoomPolicies, with_prefix

_COUNTED: Final = {pb.STATUS_ACCEPTED: "accepted", pb.STATUS_REFUSED: "refused", pb.STATUS_RETRY: "retry"}
_SAID_ALOUD: Final = " Careful: you typed that in the room, where everyone could read it. Send it to me in private."


class Replier:
    def __init__(self, database: Database, reader: BatchReader, policies: RoomPolicies, dispatcher: Dispatcher) -> None:
        self._database = database
        self._reader = reader
        self._policies = policies
        self._dispatcher = dispatcher
        # When each request in flight arrived, oldest first.
        self._in_flight: dict[asyncio.Future[pb.Reply], int] = {}
        metrics.COMMANDS.start(*_COUNTED.values())
        metrics.LATENCY.start()
        metrics.IN_FLIGHT.follow(lambda: len(self._in_flight))

    def answered_through(self) -> int:
        """Every request that arrived before this time has been answered."""
        return next(iter(self._in_flight.values()), self._database.now())

    async def take(self, adapter: Adapter, requests: Sequence[pb.Request]) -> list[asyncio.Future[pb.Reply]]:
        """Looks the whole batch up at once, and sends its commands on in order."""
        arrived = time.monotonic()
        received = await self._reader.read(adapter, requests)
        return [self._start(request, work, arrived) for request, work in zip(requests, received, strict=True)]

    def _start(self, request: pb.Request, work: RequestContext | pb.Reply, arrived: float) -> asyncio.Future[pb.Reply]:
        task = asyncio.create_task(self._see_through(request, work, arrived))
        self._in_flight[task] = self._database.now()
        task.add_done_callback(self._in_flight.pop)
        return task

    async def _see_through(self, request: pb.Request, work: RequestContext | pb.Reply, arrived: float) -> pb.Reply:
        if isinstance(work, RequestContext) and work.is_only_talk:
            work = IGNORED
        span = start_span("request", SpanKind.SERVER, request.traceparent, {"rpc.system": "grpc"})
        request.traceparent = traceparent(span)
        reply = pb.Reply(id=request.id, community=request.community, account=request.account, private=request.private)
        reply.MergeFrom(await self._answer(work) if isinstance(work, RequestContext) else work)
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

    async def _answer(self, case: RequestContext) -> pb.Reply:
        try:
            return await self._dispatcher.answer(case)
        except Exception as error:
            return reply_to(error)


def _report(span: Span, line: Line, reply: pb.Reply) -> None:
    """An order's verb, and why it was refused, would both tell what it was."""
    facts = {
        "command": "order" if line.is_order else line.verb,
        "game": reply.game,
        "status": _COUNTED.get(reply.status, "ignored"),
    }
    if span.is_recording():
        span.set_attributes({f"rollkeeper.{name}": value for name, value in facts.items()})
        facts["trace_id"] = f"{span.get_span_context().trace_id:032x}"
    (log.debug if line.is_order else log.info)("answered", **facts)
