"""Parsing a batch of requests, and looking up all that they need at once."""

import asyncio
from collections.abc import Sequence
from typing import Final, NoReturn

import asyncpg

from rollkeeper.bus.sender import DISK_FULL, retry_later
from rollkeeper.chat import grammar
from rollkeeper.chat.grammar import Line
from rollkeeper.commands.declaration import ChatCommand, Invocation
from rollkeeper.community import accounts
from rollkeeper.engine.refusal import Refusal
from rollkeeper.runtime.logs import log
from rollkeeper.store.database import OUTAGES, Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Sender
from rollkeeper.v1.office_pb2 import ROLE_STAFF
from rollkeeper_gateway import validation
from rollkeeper_gateway.disk import Disk
from rollkeeper_gateway.intake.rate_limit import CHARACTERS_PER_COMMAND, RateLimit
from rollkeeper_gateway.lookups.room_policies import RoomPolicies, RoomPolicy
from rollkeeper_gateway.lookups.routing import Locator, RequestContext, is_for_a_game
from rollkeeper_gateway.lookups.senders import Senders

TOO_FAST: Final = retry_later("too_fast", "You are sending too fast. Wait a moment.")
NO_DATABASE: Final = retry_later("unavailable", "The referee's database is not answering just now.")
IGNORED: Final = pb.Reply(status=pb.STATUS_IGNORED)
_BROKEN: Final = Refusal("failed", "Something broke on my side. The operator's log has it.")


def reply_to(error: Exception) -> pb.Reply:
    """Turn an error into a reply, so that it fails one request and not its whole frame."""
    if isinstance(error, Refusal):
        return error.reply()
    if isinstance(error, OUTAGES):
        return DISK_FULL if isinstance(error, asyncpg.DiskFullError) else NO_DATABASE
    log.error("a request failed", exc_info=error)
    return _BROKEN.reply()


class BatchReader:
    def __init__(
        self, database: Database, senders: Senders, policies: RoomPolicies, rate_limit: int, disk: Disk
    ) -> None:
        self._database = database
        self._senders = senders
        self._policies = policies
        self._rate_limit = RateLimit(rate_limit)
        self._disk = disk
        self._locator = Locator(database)

    async def read(self, adapter: Adapter, requests: Sequence[pb.Request]) -> list[RequestContext | pb.Reply]:
        """Return each request's context, or its reply if that is already known."""
        try:
            policies, reachable = await self._policies.load(adapter, requests), True
        except OUTAGES:
            policies, reachable = self._policies.as_last_read(requests), False
        admitted = []
        for request, policy in zip(requests, policies, strict=True):
            admitted.append(self._admit(adapter, request, policy))
            if len(request.line) >= CHARACTERS_PER_COMMAND:
                # A long post is slow to parse, and a forum's backlog has many.
                await asyncio.sleep(0)
        lines = {n: line for n, line in enumerate(admitted) if isinstance(line, Line)}
        contexts: dict[int, RequestContext | pb.Reply] = {}
        failure = DISK_FULL if self._disk.is_full else NO_DATABASE
        if lines and reachable and not self._disk.is_full:
            try:
                contexts = await self._look_up(adapter, requests, policies, lines)
            except OUTAGES as error:
                failure = reply_to(error)
        return [contexts.get(n, failure) if isinstance(each, Line) else each for n, each in enumerate(admitted)]

    def _admit(self, adapter: Adapter, request: pb.Request, policy: RoomPolicy) -> Line | pb.Reply:
        """Validate and parse a request. Return its reply instead if that needs no lookup."""
        try:
            validation.check(adapter, request, self._database.now())
            if not policy.hears(request):
                return IGNORED
            line = self._parse(adapter, request, policy)
            if not isinstance(line, Line):
                return line
            policy.admit(request, line)
            if line.command and line.command.static:
                return _static_reply(line.command, line, request)
        except Exception as error:
            return reply_to(error)
        return line._replace(code=line.code or request.game.upper())

    def _parse(self, adapter: Adapter, request: pb.Request, policy: RoomPolicy) -> Line | pb.Reply:
        prefix = policy.prefix
        addressed = request.addressed = _is_addressed(request, prefix)
        is_long = len(request.line) >= CHARACTERS_PER_COMMAND
        if is_long and not self._rate_limit.allows(adapter, request):
            return TOO_FAST
        overheard = "" if addressed else grammar.overheard_line(request.line, in_team_channel=request.in_team_channel)
        unheard = (
            None
            if addressed
            else grammar.unheard_command(request.line, prefix, in_team_channel=request.in_team_channel)
        )
        if not (addressed or overheard or unheard):
            return IGNORED
        if not is_long and not self._rate_limit.allows(adapter, request):
            return TOO_FAST
        if unheard:
            raise unheard
        if request.HasField("order"):
            return Line()
        if not addressed:
            return grammar.read_line(overheard)
        return policy.parse(request.line)

    async def _look_up(
        self, adapter: Adapter, requests: Sequence[pb.Request], policies: Sequence[RoomPolicy], lines: dict[int, Line]
    ) -> dict[int, RequestContext | pb.Reply]:
        asked = [(requests[n], policies[n].admin) for n in lines]
        found = await self._senders.origins(adapter, asked)
        origins = {n: origin for n, origin in zip(lines, found, strict=True) if origin}
        uncoded = [origin for n, origin in origins.items() if not lines[n].code]
        known = await self._locator.locate(lines.values(), uncoded)
        for n, origin in origins.items():
            # From here on, by role as well as by the adapter's word.
            requests[n].staff = origin.permissions.role == ROLE_STAFF
        return {
            n: _disambiguated(RequestContext(adapter, requests[n], line, origins[n], known))
            if n in origins
            else _after_forgetting(line)
            for n, line in lines.items()
        }


def _is_addressed(request: pb.Request, prefix: str) -> bool:
    needs_no_prefix = request.addressed or (request.private and not request.in_team_channel)
    return request.HasField("order") or grammar.is_addressed(request.line, private=needs_no_prefix, prefix=prefix)


def _static_reply(command: ChatCommand, line: Line, request: pb.Request) -> pb.Reply:
    def unavailable(*_: object, **__: object) -> NoReturn:
        raise TypeError(f"`{command.verb}` is static, so it cannot look anything up")

    reply = command.handler(
        Invocation(command, line.argument, "", request, "", Sender(), "", 0, unavailable, unavailable)
    )
    assert isinstance(reply, pb.Reply)
    reply.private |= not command.public
    return reply


def _disambiguated(context: RequestContext) -> RequestContext | pb.Reply:
    """Settle a verb that is both a command's and a game's, now that the sender's games are known."""
    _, request, line, origin, known = context
    if not line.is_ambiguous or is_for_a_game(request, line, origin, known):
        return context
    try:
        return context._replace(line=grammar.as_command(line))
    except Refusal as refusal:
        return refusal.reply()


def _after_forgetting(line: Line) -> pb.Reply:
    """Answer a repeat of something that was sent before its sender was forgotten."""
    return accounts.farewell() if accounts.confirms_forgetting(line.verb, line.argument) else IGNORED
