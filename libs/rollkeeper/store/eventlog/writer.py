"""Deciding and committing batches of commands, exactly once each."""

import asyncio
import time
from collections.abc import Sequence
from itertools import count
from typing import Final, Generic

import asyncpg
from cachetools import LRUCache
from opentelemetry.trace import SpanKind

from rollkeeper.bus.sender import DISK_FULL
from rollkeeper.durations import SECOND
from rollkeeper.engine.decision import Decision
from rollkeeper.engine.refusal import Refusal
from rollkeeper.runtime import metrics
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import backoff
from rollkeeper.runtime.tracing import Attributes, start_span, traceparent
from rollkeeper.store.database import OUTAGES, Connection, Database, describe
from rollkeeper.store.eventlog import receipts
from rollkeeper.store.eventlog.batch import Batch
from rollkeeper.store.eventlog.decider import FAILED, Decider, S, Stream
from rollkeeper.store.eventlog.log import PAID, REMOVING, VOIDED, Fenced, Head, Log, read_heads, restored_at
from rollkeeper.store.eventlog.wakeups import Notifier
from rollkeeper.v1.bus_pb2 import Command, Outcome
from rollkeeper.v1.gateway_pb2 import STATUS_RETRY
from rollkeeper.v1.table_pb2 import TableCommand

_TOO_OLD: Final = Refusal("too_old", "That was sent over a week ago, so I can't tell if it was done. Send it anew.")
# Adapters hear again what was said since the backup, which was meant for phases that have been undone.
_UNDONE: Final = Refusal("too_old", "I was restored from a backup after you sent that. Send it anew if it still holds.")
# A clash on a receipt or a game code is gone after deciding again. One that stays is a bug.
_MOST_CLASHES: Final = 5
_FULL_DISK_SECONDS: Final = 1
_TOO_YOUNG_TO_REPEAT: Final = SECOND // 2


class Writer(Generic[S]):
    def __init__(self, database: Database, name: Log, decider: Decider[S], cached_streams: int) -> None:
        self.notifier = Notifier(database)
        self._database = database
        self._name = name
        self._decider = decider
        self._restored_at = 0
        # The cache is valid until another writer advances a partition's fencing token.
        self._heads: dict[int, Head] = {}
        self._cache: LRUCache[str, Stream[S]] = LRUCache(cached_streams)
        for figure in (metrics.DECIDED, metrics.BATCHES, metrics.WRITTEN):
            figure.start()

    async def handle(self, commands: Sequence[Command]) -> list[Outcome]:
        """Decide and commit a batch. It returns once the outcomes are durable, however long Postgres is away."""
        attributes: Attributes = {"messaging.system": "rabbitmq", "messaging.batch.message_count": len(commands)}
        traced = [command for command in commands if command.traceparent]
        spans = [start_span(f"process {self._name}", SpanKind.CONSUMER, c.traceparent, attributes) for c in traced]
        for command, span in zip(traced, spans, strict=True):
            span.set_attribute("rollkeeper.stream", command.stream)
            command.traceparent = traceparent(span)
        began = time.monotonic()
        try:
            return await self._isolating_failures(commands)
        finally:
            metrics.DECIDED.add(len(commands))
            metrics.BATCHES.observe(time.monotonic() - began)
            for span in spans:
                span.end()

    async def _isolating_failures(self, commands: Sequence[Command]) -> list[Outcome]:
        try:
            return await self._database.run_with_retry(lambda connection: self._until_committed(connection, commands))
        except Exception as error:
            if (half := len(commands) // 2) > 0:
                return await self._isolating_failures(commands[:half]) + await self._isolating_failures(commands[half:])
            # Postgres quotes the failing row, so its errors get no traceback.
            trace = not isinstance(error, asyncpg.PostgresError)
            log.error("a command failed", stream=commands[0].stream, cause=describe(error), exc_info=trace)
            return [Outcome(reply=FAILED.reply())]

    async def _until_committed(self, connection: Connection, commands: Sequence[Command]) -> list[Outcome]:
        clashes, delays = count(1), backoff()
        while True:
            try:
                return await self._attempt(connection, commands)
            except BaseException as error:
                # The commit may or may not have happened. Receipts and the log will tell.
                self._heads.clear()
                self._cache.clear()
                if isinstance(error, asyncpg.DiskFullError):
                    log.error("disk full", cause=describe(error))
                    # Senders try again at once, and each try takes more space.
                    await asyncio.sleep(_FULL_DISK_SECONDS)
                    return [Outcome(reply=DISK_FULL) for _ in commands]
                clashed = isinstance(error, asyncpg.UniqueViolationError) and next(clashes) <= _MOST_CLASHES
                if not clashed and not isinstance(error, Fenced):
                    raise
                log.info("deciding again", cause=describe(error))
            await asyncio.sleep(next(delays))

    async def _attempt(self, connection: Connection, commands: Sequence[Command]) -> list[Outcome]:
        await self._database.set_clock(connection)
        # Heads first: whatever is written after this read, the fence will catch.
        if not self._heads:
            await self._database.check_connection(connection)
            self._restored_at = await restored_at(connection)
            self._heads = await read_heads(connection, self._name)
        names = {command.stream for command in commands}
        streams = {name: self._cache[name] for name in names if name in self._cache}
        if cold := names - streams.keys():
            streams |= await self._decider.load(connection, cold)
        keys = [receipts.keys_of(c.sender, c.id) if c.HasField("sender") else [] for c in commands]
        if all(map(self._is_new, commands)):
            try:
                return await self._decide_and_commit(connection, commands, keys, streams.copy(), None)
            except (*OUTAGES, Fenced):
                raise
            except Exception as error:
                # Nothing was committed, so the cache is still good. Most likely a receipt's key was taken.
                log.debug("looking for repeats", cause=describe(error))
        answered = await receipts.find(connection, [key for each in keys for key in each])
        return await self._decide_and_commit(connection, commands, keys, streams, answered)

    def _is_new(self, command: Command) -> bool:
        """Whether to skip looking for its receipt. It is too young to be a retry, and its one key is checked anyway."""
        if not command.HasField("sender"):
            return True
        return not command.sender.former and abs(self._database.now() - command.sent_at_us) < _TOO_YOUNG_TO_REPEAT

    async def _decide_and_commit(
        self,
        connection: Connection,
        commands: Sequence[Command],
        keys: Sequence[Sequence[bytes]],
        streams: dict[str, Stream[S]],
        found: dict[bytes, bytes] | None,
    ) -> list[Outcome]:
        """`found` has the commands' receipts, or is None if they were not looked for."""
        batch, outcomes, answered = Batch(self._name, self._heads, self._database.epoch), [], found or {}
        for command, own_keys in zip(commands, keys, strict=True):
            if first_answers := [answered[key] for key in own_keys if key in answered]:
                # Its commit may have reached no standby. This one waits until they have both.
                batch.move_fence(command.stream)
                outcomes.append(receipts.restore_words(first_answers[0], command.line, command.files))
                continue
            name = command.stream
            decision = await self._decide(connection, streams[name], command)
            if decision.prerequisite:
                await self._add_alongside(connection, batch, streams, decision.prerequisite)
                decision = await self._decide(connection, streams[name], command)
            for other in decision.alongside:
                await self._add_alongside(connection, batch, streams, other)
            streams[name] = batch.add(name, streams[name], decision)
            outcomes.append(
                Outcome(reply=decision.reply, version=streams[name].version, faults=decision.faults or None)
            )
            if own_keys and decision.reply.status != STATUS_RETRY:
                receipt = receipts.redact(outcomes[-1], command.line, command.files)
                answered[own_keys[0]] = batch.receipts[own_keys[0]] = receipt
            elif own_keys and found is None:
                raise LookupError("a command that must wait writes no receipt, so a repeat would go unnoticed")

        await self._commit(connection, batch, commands)
        self._heads |= batch.heads
        self._cache.update(streams)
        return outcomes

    async def _add_alongside(
        self, connection: Connection, batch: Batch, streams: dict[str, Stream[S]], command: Command
    ) -> None:
        """Add a command for another stream to the batch. The fence protects it even in another replica's partition."""
        name = command.stream
        stream = streams.get(name) or self._cache.get(name) or (await self._decider.load(connection, [name]))[name]
        streams[name] = batch.add(name, stream, await self._decide(connection, stream, command))

    async def _decide(self, connection: Connection, stream: Stream[S], command: Command) -> Decision[S]:
        now = self._database.now()
        if command.HasField("sender") and command.sent_at_us < now - receipts.KEPT_FOR:
            return Decision(stream.state, _TOO_OLD.reply())
        if command.HasField("sender") and command.sent_at_us < self._restored_at:
            reply = _UNDONE.reply()
            reply.private = True
            return Decision(stream.state, reply)
        return await self._decider.decide(connection, stream, command, now)

    async def _commit(self, connection: Connection, batch: Batch, commands: Sequence[Command]) -> None:
        attributes: Attributes = {"db.system.name": "postgresql", "db.operation.batch.size": len(commands)}
        spans = [start_span("commit", SpanKind.CLIENT, c.traceparent, attributes) for c in commands if c.traceparent]
        try:
            await batch.commit(connection)
        finally:
            for span in spans:
                span.end()
        metrics.WRITTEN.add(len(batch.events))
        if types := {event.type for event in batch.events}:
            # A command that caused nothing, such as an order that leaves its round open, is no urgent news.
            self.notifier.wake(self._name, at_once=types != {TableCommand.DESCRIPTOR.full_name})
        if types & {PAID, VOIDED}:
            self.notifier.wake("payouts")
        if not types.isdisjoint(REMOVING):
            self.notifier.wake("removals")
