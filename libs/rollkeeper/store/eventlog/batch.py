"""Everything that one transaction will write."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from io import BytesIO
from itertools import zip_longest
from typing import Any, Final

from rollkeeper.audit.hashchain import digest_of, next_head
from rollkeeper.engine.decision import Decision
from rollkeeper.engine.events import encode
from rollkeeper.store.database import Connection, replicated
from rollkeeper.store.eventlog import deadlines, entries, tables, words
from rollkeeper.store.eventlog.decider import S, Stream, Write
from rollkeeper.store.eventlog.log import Head, Log, Stored, append, partition_of
from rollkeeper.v1.table_pb2 import TableCommand

_NONCE_BYTES: Final = 16


class Batch:
    def __init__(self, log: Log, heads: Mapping[int, Head], epoch: bytes = b"") -> None:
        self.heads: dict[int, Head] = {}
        self.events: list[Stored] = []
        self.receipts: dict[bytes, bytes] = {}
        self._log = log
        self._epoch = epoch
        self._heads_before = heads
        self._decisions: list[Decision[Any]] = []

    def add(self, name: str, stream: Stream[S], decision: Decision[S]) -> Stream[S]:
        """Add a decision, and return its stream's next state. A refusal moves the fence too, since it may be stale."""
        partition, events = partition_of(name), decision.events
        position, fence = self._moved_head(partition)
        version, head = stream.version, stream.head
        nonces = BytesIO(os.urandom(_NONCE_BYTES * len(events)))
        for event, following in zip_longest(events, events[1:]):
            # One message can give two orders.
            ends_command = following is None or type(following.body) is TableCommand
            nonce, data, kind = nonces.read(_NONCE_BYTES), encode(event), event.body.DESCRIPTOR.full_name
            position, version, head = position + 1, version + 1, next_head(head, digest_of(nonce, data))
            self.events.append(Stored(partition, position, name, version, kind, ends_command, nonce, data, head))
        self.heads[partition] = Head(position, fence)
        self._decisions.append(decision)
        return Stream(decision.state, version, head)

    def move_fence(self, name: str) -> None:
        partition = partition_of(name)
        self.heads[partition] = self._moved_head(partition)

    def _moved_head(self, partition: int) -> Head:
        before = self._heads_before[partition]
        return self.heads.get(partition) or Head(before.position, before.fence + 1)

    async def commit(self, connection: Connection) -> None:
        others = list(self._other_writes())
        # An order that leaves its round open writes nothing else, and so takes one round trip.
        async with replicated(connection), connection.transaction() if others else nullcontext():
            await append(connection, self._log, self._epoch, self.heads, self.events, self.receipts)
            for write in others:
                await write(connection)

    def _other_writes(self) -> Iterator[Write]:
        decisions = self._decisions
        if moved := {k: v for each in decisions for k, v in each.deadlines.items()}:
            yield lambda connection: deadlines.change(connection, moved)
        names = [name for each in decisions for name in each.names]
        texts = [text for each in decisions for text in each.texts]
        if names or texts:
            yield lambda connection: words.add(connection, names, texts)
        if snapshots := [snapshot for each in decisions for snapshot in each.snapshots]:
            yield lambda connection: tables.save_snapshots(connection, snapshots)
        if pending := {k: v for each in decisions for k, v in each.entries.items()}:
            yield lambda connection: entries.change(connection, pending)
        if codes := [code for each in decisions for code in each.new_codes]:
            yield lambda connection: _take_codes(connection, codes)
        yield from (write for each in decisions for write in each.writes)


async def _take_codes(connection: Connection, codes: Sequence[str]) -> None:
    await connection.execute("INSERT INTO game_codes SELECT unnest($1::text[])", codes)
