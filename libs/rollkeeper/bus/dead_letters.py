"""Listing, retrying and discarding dead letters. Their content is never shown."""

import contextlib
import hashlib
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any, Final, NamedTuple, cast

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractIncomingMessage
from google.protobuf.message import DecodeError

from rollkeeper.bus.connection import connect
from rollkeeper.bus.topology import WRITERS, Topology
from rollkeeper.durations import SECOND
from rollkeeper.v1.bus_pb2 import CommandBatch

AT_A_TIME: Final = 50


class DeadLetter(NamedTuple):
    id: str
    # The service that it was for, and which of its queues. Empty if the broker does not say.
    service: str
    queue: int
    at: int | None
    size: int
    # None if it is not a batch of commands.
    commands: int | None

    @property
    def can_retry(self) -> bool:
        return bool(self.service) and self.commands is not None


async def look(topology: Topology) -> tuple[list[DeadLetter], int]:
    """Return the first few dead letters, and the total."""
    async with _borrowed(topology) as (_, messages, count):
        return sorted(map(_described, messages), key=lambda letter: (letter.at or 0, letter.id)), count


async def settle(topology: Topology, letter_id: str, *, retry: bool) -> bool:
    """Retry or discard a dead letter, and return whether it was found. Receipts make a repeat harmless."""
    async with _borrowed(topology) as (channel, messages, _):
        for message in messages:
            letter = _described(message)
            if letter.id == letter_id and (letter.can_retry or not retry):
                if retry:
                    queue = topology.queue_for(letter.service, letter.queue)
                    await channel.default_exchange.publish(aio_pika.Message(message.body), queue, timeout=10)
                await message.ack()
                return True
    return False


@contextlib.asynccontextmanager
async def _borrowed(topology: Topology) -> AsyncIterator[tuple[AbstractChannel, list[AbstractIncomingMessage], int]]:
    """Fetch dead letters without consuming them: what is not acknowledged is requeued on close."""
    async with await connect(topology.url) as connection:
        channel = await connection.channel(on_return_raises=True)
        queue = await topology.declare_dead_letters(channel)
        messages: list[AbstractIncomingMessage] = []
        while len(messages) < AT_A_TIME and (message := await queue.get(fail=False)):
            messages.append(message)
        yield channel, messages, max(len(messages), queue.declaration_result.message_count or 0)


def _described(message: AbstractIncomingMessage) -> DeadLetter:
    death = cast("list[dict[str, Any]]", message.headers.get("x-death") or [{}])[0]
    *_, service, index = f"..{death.get('queue', '')}".split(".")
    is_ours = service in WRITERS and index.isdecimal()
    died = death.get("time")
    at = int(died.replace(tzinfo=UTC).timestamp()) * SECOND if isinstance(died, datetime) else None
    try:
        commands = len(CommandBatch.FromString(message.body).commands)
    except DecodeError:
        commands = None
    letter_id = hashlib.sha256(message.body).hexdigest()[:12]
    return DeadLetter(
        letter_id, service if is_ours else "", int(index) if is_ours else 0, at, len(message.body), commands
    )
