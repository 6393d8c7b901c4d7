"""Consuming a service's commands, in order and in batches, and replying once they are handled."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage, AbstractQueue
from google.protobuf.message import DecodeError

from rollkeeper.bus.connection import NodeBehind, nodes_of, stay_connected
from rollkeeper.bus.topology import Topology
from rollkeeper.runtime import watchdog
from rollkeeper.runtime.batcher import Batcher
from rollkeeper.runtime.drain import uninterrupted
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import race
from rollkeeper.v1.bus_pb2 import Command, CommandBatch, Outcome, OutcomeBatch

PREFETCH: Final = 64
LARGEST_BATCH: Final = 1000

# Gives one outcome for each command, in order.
Handle = Callable[[Sequence[Command]], Awaitable[Sequence[Outcome]]]


@dataclass(eq=False)
class _Subscription:
    queue: str
    channel: AbstractChannel
    unanswered: int = 0
    silent_seconds: int = 0


class _Delivery(NamedTuple):
    source: _Subscription
    message: AbstractIncomingMessage
    commands: Sequence[Command]


class CommandConsumer:
    """Consumes this replica's queues, and another replica's while that one has no consumer."""

    def __init__(self, topology: Topology, service: str, handle: Handle, replica: int, replicas: int) -> None:
        self.consuming = asyncio.Event()
        self._topology = topology
        self._service = service
        self._handle = handle
        self._at_work = asyncio.Lock()
        self._own = topology.queues_of(service)[replica::replicas]
        # With no other replica to cover for, it only makes sure that its own consumers are still there.
        self._look_seconds = 1 if replicas > 1 else 4

    async def run(self) -> None:
        await stay_connected(self._topology.url, self._session)

    async def between_batches(self) -> None:
        """Wait until the batch in hand, if any, has been answered."""
        async with self._at_work:
            pass

    async def _session(self, connection: AbstractConnection) -> None:
        channel = await connection.channel(publisher_confirms=False)
        await self._topology.declare(channel, self._service)
        deliveries = Batcher[_Delivery](LARGEST_BATCH, lambda each: len(each.commands))
        consumed: dict[str, _Subscription] = {}
        for queue in self._own:
            consumed[queue] = await _consume(connection, queue, deliveries)
            await (await _owners_flag(channel, queue)).consume(_ignore, no_ack=True)
        self.consuming.set()
        try:
            watching = [_until_starved(channel, consumed.values())] if len(nodes_of(self._topology.url)) > 1 else []
            await race(
                self._work(channel, deliveries), self._cover(connection, channel, deliveries, consumed), *watching
            )
        finally:
            self.consuming.clear()

    async def _work(self, replies: AbstractChannel, deliveries: Batcher[_Delivery]) -> None:
        while True:
            taken = await deliveries.take()
            async with uninterrupted(), self._at_work:
                # What came from a queue that has been handed back is its owner's again.
                if batch := [each for each in taken if not each.source.channel.is_closed]:
                    outcomes = await self._handle([command for each in batch for command in each.commands])
                    await _answer(replies, batch, outcomes)

    async def _cover(
        self,
        connection: AbstractConnection,
        probe: AbstractChannel,
        deliveries: Batcher[_Delivery],
        consumed: dict[str, _Subscription],
    ) -> None:
        while True:
            await asyncio.sleep(self._look_seconds * random.uniform(0.5, 1.5))
            for queue in self._topology.queues_of(self._service):
                consumers = (await probe.declare_queue(queue, passive=True)).declaration_result.consumer_count or 0
                is_covered = queue in consumed and queue not in self._own
                if consumers == 0 and queue in consumed:
                    raise ConnectionError(f"the broker has dropped the consumer of {queue}")
                if consumers == 0:
                    consumed[queue] = await _consume(connection, queue, deliveries)
                    log.info("covering a queue", queue=queue)
                elif is_covered and (await _owners_flag(probe, queue)).declaration_result.consumer_count:
                    async with self._at_work:
                        await consumed.pop(queue).channel.close()
                    log.info("handed a queue back", queue=queue)


async def _until_starved(channel: AbstractChannel, subscriptions: Collection[_Subscription]) -> None:
    """Send empty messages through idle queues, and raise if none comes back.

    A node delivers from its own copy of a queue. After a partition, one copy can lag for minutes while the rest work.
    """
    while True:
        for each in list(subscriptions):
            # While it owes answers, the broker may be holding the rest back.
            each.silent_seconds = 0 if each.unanswered else each.silent_seconds + 1
            if each.silent_seconds > watchdog.SILENT_SECONDS:
                raise NodeBehind(f"its node delivers nothing from {each.queue}")
            if each.silent_seconds > 1:
                await channel.default_exchange.publish(aio_pika.Message(b""), each.queue, mandatory=False)
        await asyncio.sleep(1)


async def _owners_flag(channel: AbstractChannel, queue: str) -> AbstractQueue:
    """Declare the empty queue whose consumer shows that the owner is alive. A waiting one is not counted."""
    # A classic queue lives on one node, and while that is down nobody can declare it, so no replica could start.
    # Only with a single active consumer does the broker stop counting one whose node is lost.
    arguments: dict[str, Any] = {"x-queue-type": "quorum", "x-single-active-consumer": True}
    return await channel.declare_queue(f"{queue}.owner-alive", durable=True, arguments=arguments)


async def _ignore(_: AbstractIncomingMessage) -> None:
    pass


async def _consume(connection: AbstractConnection, queue: str, deliveries: Batcher[_Delivery]) -> _Subscription:
    channel = await connection.channel(publisher_confirms=False)
    await channel.set_qos(prefetch_count=PREFETCH)
    source = _Subscription(queue, channel)

    async def receive(message: AbstractIncomingMessage) -> None:
        source.silent_seconds = 0
        if not message.body:
            await message.ack()
            return
        # Nothing is awaited before the put, which keeps the queue's order.
        try:
            deliveries.put(_Delivery(source, message, CommandBatch.FromString(message.body).commands[:]))
            source.unanswered += 1
        except DecodeError:
            log.warning("dead-lettered a message that is not a CommandBatch", queue=queue, bytes=len(message.body))
            await message.reject(requeue=False)

    await (await channel.get_queue(queue, ensure=False)).consume(receive)
    return source


async def _answer(replies: AbstractChannel, batch: Sequence[_Delivery], outcomes: Sequence[Outcome]) -> None:
    answers: defaultdict[str, OutcomeBatch] = defaultdict(OutcomeBatch)
    in_turn = iter(outcomes)
    for each in batch:
        each.source.unanswered -= 1
        for command in each.commands:
            outcome = next(in_turn)
            outcome.ticket = command.ticket
            if each.message.reply_to:
                answers[each.message.reply_to].outcomes.append(outcome)
    for reply_to, answer in answers.items():
        await replies.default_exchange.publish(aio_pika.Message(answer.SerializeToString()), reply_to, mandatory=False)
    for last in {each.source: each for each in batch}.values():
        await last.message.ack(multiple=True)
