"""Taking a command to the lobby or the resolver, and bringing its answer back."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.bus.sender import ANSWER_SECONDS, UNAVAILABLE, Sender
from rollkeeper.commands.codes import entry_id
from rollkeeper.commands.declaration import Listing, Send
from rollkeeper.durations import MINUTE
from rollkeeper.runtime.batcher import BatchLoader
from rollkeeper.store.database import OUTAGES, Database
from rollkeeper.store.eventlog import receipts
from rollkeeper.store.eventlog.log import Log, partition_of
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.store.read_models import queries
from rollkeeper.streams import room_stream
from rollkeeper.v1.bus_pb2 import Command, Outcome
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply
from rollkeeper_gateway.lookups import people
from rollkeeper_gateway.lookups.routing import RequestContext

# A whole import is one command. A client waits a little longer for it.
IMPORT_SECONDS: Final = 100
_ROUTABLE_SECONDS: Final = 3


class CommandClient:
    def __init__(self, database: Database, sender: Sender, projected: Wakeups) -> None:
        self._database = database
        self._sender = sender
        self._projected = projected
        self._listings = BatchLoader(self._read_listings)

    async def deliver(self, context: RequestContext, send: Send) -> Reply:
        """Send a handler's command, and hold the reply until the sender's next line would find what it did."""
        to_a_game, room = send.stream.startswith(game_stream("")), context.origin.room
        if send.then and send.step:
            # A repeat of a line that has had its last answer must open nothing.
            if first := await self.first_answer(context):
                return first.reply
            done = await self.deliver(context, send._replace(then=None))
            return await self.deliver(context, send.then(done.game)) if done.status == STATUS_ACCEPTED else done
        if send.then:
            opened = (await self.send_unsigned("lobby", send.stream, send.command)).reply
            if opened.status != STATUS_ACCEPTED:
                return opened
            listed = await self._until_listed(opened.game, lambda _: True)
            return await self.deliver(context, send.then(opened.game)) if listed else UNAVAILABLE
        outcome = await self._send(context, "resolver" if to_a_game else "lobby", send)
        reply, version = outcome.reply, outcome.version if to_a_game else 0
        if send.is_entry and reply.status == STATUS_ACCEPTED:
            entered = await self._entry_answer(context)
            # A game that its host's character fails to enter has been hosted all the same.
            reply, version = reply if send.command.HasField("host_game") else entered.reply, entered.version
        takes_room = send.stream == room_stream(room)
        waits = send.must_be_listed or takes_room or (version and not context.line.is_play)
        if waits and reply.status == STATUS_ACCEPTED and reply.game:
            listed = await self._until_listed(
                reply.game, lambda game: game.is_in(room) if takes_room else game.version >= version
            )
            # The adapter sends it again, and the repeat finds the receipt.
            if not listed and send.must_be_listed and self._database.now() < context.request.sent_at_us + MINUTE:
                return UNAVAILABLE
        return reply

    async def _entry_answer(self, context: RequestContext) -> Outcome:
        """Wait for the receipt with the game's answer to an entry, which the lobby passes on."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                # Even a refusal is followed by an event, the lobby's record that the entry is settled.
                found = await self._projected.until(partial(self.receipt, context, entry_id(context.request.id)))
                assert found
                return found
        return Outcome(reply=UNAVAILABLE)

    async def receipt(self, context: RequestContext, command_id: str) -> Outcome | None:
        keys = receipts.keys_of(context.origin.sender, command_id)
        answered = await self._database.run(partial(receipts.find_replicated, keys=keys))
        return next((receipts.restore_words(answer, context.line.text) for answer in answered), None)

    async def first_answer(self, context: RequestContext) -> Outcome | None:
        """Return the stored reply if this request is a duplicate."""
        if answered := await self.receipt(context, entry_id(context.request.id)):
            return answered
        outcome = await self.receipt(context, context.request.id)
        # The lobby has only reserved the character, and the game may yet turn it away.
        if outcome and outcome.reply.status == STATUS_ACCEPTED and context.line.is_entry:
            return await self._entry_answer(context)
        return outcome

    async def _send(self, context: RequestContext, service: Log, send: Send) -> Outcome:
        (adapter, request, line, origin, _), command = context, send.command
        if request.mentions:
            async with self._database.connection() as connection:
                command.mentions.extend(await people.mentioned(connection, adapter, request))
        command.sender.CopyFrom(origin.sender)
        command.sender.staff = request.staff
        command.id = f"{request.id}\0{send.step}" if send.step else request.id
        command.sent_at_us, command.phase = request.sent_at_us, request.phase
        command.line, command.message_id, command.traceparent = line.text, request.message_id, request.traceparent
        return await self.send_unsigned(service, send.stream, command)

    async def send_unsigned(
        self, service: Log, stream: str, command: Command, seconds: float = ANSWER_SECONDS
    ) -> Outcome:
        """Send a command with no sender. It gets no receipt, so it must be idempotent by state."""
        command.stream = stream
        return await self._sender.send(service, partition_of(stream), command, seconds=seconds)

    async def _until_listed(self, code: str, is_ready: Callable[[Listing], bool]) -> bool:
        """Wait briefly for the read models to list a game as ready, and return whether they do."""

        async def projected() -> bool:
            listing = (await self._listings.ask(code)).get(code)
            return listing is not None and is_ready(listing)

        with contextlib.suppress(*OUTAGES):
            async with asyncio.timeout(_ROUTABLE_SECONDS):
                return await self._projected.until(projected)
        return False

    async def _read_listings(self, codes: Sequence[str]) -> dict[str, Listing]:
        return await self._database.run(partial(queries.find_games, codes=set(codes)))
