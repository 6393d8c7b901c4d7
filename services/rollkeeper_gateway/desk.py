"""Taking requests in batches, and seeing each through to its reply."""

import asyncio
import time
from collections.abc import Coroutine, Sequence
from functools import partial
from typing import Any, Final

import asyncpg
from opentelemetry.trace import Span, SpanKind

from rollkeeper.bus.sender import DISK_FULL, retry_later
from rollkeeper.chat import grammar, manual
from rollkeeper.chat.grammar import Line
from rollkeeper.chat.lobby_grammar import WALLET_QUESTIONS, WALLET_VERBS
from rollkeeper.chat.office_grammar import confirms_forgetting
from rollkeeper.chat.office_reports import FAREWELL
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Blanks, spans
from rollkeeper.runtime import figures
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.tracing import start_span, traceparent
from rollkeeper.store import words
from rollkeeper.store.adapters import Adapter
from rollkeeper.store.database import OUTAGES, Connection, Database
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.message_pb2 import Message
from rollkeeper.v1.office_pb2 import ROLE_STAFF
from rollkeeper_gateway import admission, bars
from rollkeeper_gateway.disk import Disk
from rollkeeper_gateway.dispatch import Case, Dispatcher
from rollkeeper_gateway.house_rules import House, HouseRules
from rollkeeper_gateway.league import LeagueDesk
from rollkeeper_gateway.locator import Locator
from rollkeeper_gateway.office import OfficeDesk
from rollkeeper_gateway.senders import Senders

_TOO_FAST: Final = retry_later("too_fast", "You are sending too fast. Wait a moment.")
_NO_DATABASE: Final = retry_later("unavailable", "The referee's database is not answering just now.")
_IGNORED: Final = pb.Reply(status=pb.STATUS_IGNORED)
_BROKEN: Final = Refusal("failed", "Something broke on my side. The operator's log has it.")
_COUNTED: Final = {pb.STATUS_ACCEPTED: "accepted", pb.STATUS_REFUSED: "refused", pb.STATUS_RETRY: "retry"}
_ANSWERED_IN_PRIVATE: Final = WALLET_VERBS | WALLET_QUESTIONS | {"link", "forget", "modlog", "roles"}
_SAID_ALOUD: Final = " Careful: you typed that in the room, where everyone could read it. Send it to me in private."


class Desk:
    def __init__(
        self,
        database: Database,
        senders: Senders,
        dispatcher: Dispatcher,
        office: OfficeDesk,
        league: LeagueDesk,
        rate_limit: int,
        disk: Disk,
    ) -> None:
        self._disk = disk
        self._database = database
        self._senders = senders
        self._dispatcher = dispatcher
        self._office = office
        self._league = league
        self._rate_limit = admission.RateLimit(rate_limit)
        self._rules = HouseRules(senders)
        self._locator = Locator()
        # When each request in flight arrived, oldest first.
        self._in_flight: dict[asyncio.Future[pb.Reply], int] = {}
        figures.COMMANDS.start(*_COUNTED.values())
        figures.LATENCY.start()
        figures.IN_FLIGHT.follow(lambda: len(self._in_flight))

    def answered_through(self) -> int:
        """Every request that arrived before this time has been answered."""
        return next(iter(self._in_flight.values()), self._database.now())

    async def take(self, adapter: Adapter, requests: Sequence[pb.Request]) -> list[asyncio.Future[pb.Reply]]:
        """Looks the whole batch up at once, and sends its commands on in order."""
        arrived = time.monotonic()
        try:
            houses = await self._database.run(partial(self._rules.load, adapter=adapter, requests=requests))
            reachable = True
        except OUTAGES:
            houses, reachable = self._rules.as_last_read(requests), False
        admitted = [self._admit(adapter, request, house) for request, house in zip(requests, houses, strict=True)]
        lines = {n: line for n, line in enumerate(admitted) if isinstance(line, Line)}
        cases: dict[int, Case | pb.Reply] = {}
        failure = DISK_FULL if self._disk.is_full else _NO_DATABASE
        if lines and reachable and not self._disk.is_full:
            try:
                cases = await self._database.run(partial(self._look_up, adapter, requests, houses, lines))
            except OUTAGES as error:
                failure = _reply_to(error)
        return [
            self._start(request, cases.get(n, failure) if isinstance(outcome, Line) else outcome, arrived)
            for n, (request, outcome) in enumerate(zip(requests, admitted, strict=True))
        ]

    async def fill_in(self, connection: Connection, deliveries: Sequence[pb.Delivery]) -> None:
        """Puts in names and words, and a room's prefix."""
        blanks = Blanks()
        in_rooms = [(each.community, said) for each in deliveries if (said := blanks.add(each.message)) and each.room]
        await words.fill_blanks(connection, blanks)
        await self._rules.refresh(connection, {community for community, _ in in_rooms})
        for community, commands in in_rooms:
            admission.with_prefix(commands, self._rules.prefix(community))

    def _admit(self, adapter: Adapter, request: pb.Request, house: House) -> Line | pb.Reply:
        """The reply, where it needs nothing more looked up."""
        try:
            admission.check(adapter, request, self._database.now())
            if not house.hears(request):
                return _IGNORED
            line = self._read(adapter, request, house.office.state.prefix)
            if not isinstance(line, Line):
                return line
            house.admit(request, line)
            if line.verb in manual.VERBS:
                return pb.Reply(status=pb.STATUS_ACCEPTED, message=Message(spans=spans(manual.answer(line))))
        except Exception as error:
            return _reply_to(error)
        return line._replace(code=line.code or request.game.upper())

    def _read(self, adapter: Adapter, request: pb.Request, prefix: str) -> Line | pb.Reply:
        addressed = request.addressed = admission.is_addressed(request, prefix)
        is_long = len(request.line) >= admission.CHARACTERS_PER_COMMAND
        if is_long and not self._rate_limit.allows(adapter, request):
            return _TOO_FAST
        overheard = "" if addressed else admission.overheard(request)
        if not addressed and not overheard:
            return _IGNORED
        if not is_long and not self._rate_limit.allows(adapter, request):
            return _TOO_FAST
        if request.HasField("order"):
            return Line("", "", "", "")
        if not addressed:
            return grammar.read_line(overheard)
        return grammar.parse(grammar.with_usual_prefix(request.line, prefix))

    async def _look_up(
        self,
        adapter: Adapter,
        requests: Sequence[pb.Request],
        houses: Sequence[House],
        lines: dict[int, Line],
        connection: Connection,
    ) -> dict[int, Case | pb.Reply]:
        asked = [(requests[n], houses[n].office) for n in lines]
        found = await self._senders.origins(connection, adapter, asked, self._database.now())
        origins = {n: origin for n, origin in zip(lines, found, strict=True) if origin}
        uncoded = [origin for n, origin in origins.items() if not lines[n].code]
        known = await self._locator.locate(connection, lines.values(), uncoded)
        for n, origin in origins.items():
            # From here on, by role as well as by the adapter's word.
            requests[n].staff = origin.standing.role == ROLE_STAFF
        return {
            n: Case(adapter, requests[n], line, origins[n], known) if n in origins else _after_forgetting(line)
            for n, line in lines.items()
        }

    def _start(self, request: pb.Request, work: Case | pb.Reply, arrived: float) -> asyncio.Future[pb.Reply]:
        task = asyncio.create_task(self._see_through(request, work, arrived))
        self._in_flight[task] = self._database.now()
        task.add_done_callback(self._in_flight.pop)
        return task

    async def _see_through(self, request: pb.Request, work: Case | pb.Reply, arrived: float) -> pb.Reply:
        if isinstance(work, Case) and work.is_only_talk:
            work = _IGNORED
        span = start_span("request", SpanKind.SERVER, request.traceparent, {"rpc.system": "grpc"})
        request.traceparent = traceparent(span)
        reply = pb.Reply(id=request.id, community=request.community, account=request.account, private=request.private)
        reply.MergeFrom(await _safely(self._answer(work)) if isinstance(work, Case) else work)
        if isinstance(work, Case):
            if not request.private and work.is_secret and reply.status != pb.STATUS_RETRY:
                reply.private = True
                if reply.code not in ("not_seated", "no_game"):
                    reply.message.spans.add(text=_SAID_ALOUD)
            reply.private |= work.line.verb in _ANSWERED_IN_PRIVATE
            _report(span, work.line, reply)
        if not reply.private:
            admission.with_prefix(reply.message.spans, self._rules.prefix(request.community))
        if status := _COUNTED.get(reply.status):
            figures.COMMANDS.add(1, status)
            figures.LATENCY.observe(time.monotonic() - arrived)
        span.end()
        return reply

    async def _answer(self, case: Case) -> pb.Reply:
        if refusal := bars.against(case.line, case.origin):
            return await self._office.refuse(case, refusal)
        if self._office.takes(case.line):
            return await self._office.answer(case)
        return await (self._league if self._league.takes(case.line) else self._dispatcher).answer(case)


def _after_forgetting(line: Line) -> pb.Reply:
    """To a repeat of something that was sent before its sender was forgotten."""
    farewell = pb.Reply(status=pb.STATUS_ACCEPTED, message=Message(spans=spans(FAREWELL)), private=True, forgotten=True)
    return farewell if confirms_forgetting(line) else _IGNORED


async def _safely(answering: Coroutine[Any, Any, pb.Reply]) -> pb.Reply:
    try:
        return await answering
    except Exception as error:
        return _reply_to(error)


def _reply_to(error: Exception) -> pb.Reply:
    """Whatever goes wrong, it is one request's failure, and not its frame's."""
    if isinstance(error, Refusal):
        return error.reply()
    if isinstance(error, OUTAGES):
        return DISK_FULL if isinstance(error, asyncpg.DiskFullError) else _NO_DATABASE
    log.error("a request failed", exc_info=error)
    return _BROKEN.reply()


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
