"""Handing each adapter its messages."""

import asyncio
import re
from collections.abc import AsyncIterator
from functools import partial
from typing import Final

from grpc import StatusCode

from rollkeeper.runtime import metrics
from rollkeeper.store.database import Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.eventlog import checkpoints, feeds
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.feed_reader import FeedReader
from rollkeeper_gateway.lookups.names import Names
from rollkeeper_gateway.lookups.room_policies import RoomPolicies
from rollkeeper_gateway.rpc import Failure, refuse_if_set

_FEED_END_SECONDS: Final = 10


class Feeds:
    def __init__(
        self, database: Database, policies: RoomPolicies, names: Names, projected: Wakeups, closing: asyncio.Event
    ) -> None:
        self._database = database
        self._policies = policies
        self._names = names
        self._projected = projected
        self._closing = closing

    async def read_feed(self, adapter: Adapter, request: pb.ReadFeedRequest) -> AsyncIterator[pb.ReadFeedResponse]:
        async with self._database.connection() as connection:
            through = await feeds.cursor_of(connection, adapter.name, request.reader)
            if through is None and (request.reader or request.skip_history):
                through = await feeds.end_of(connection, adapter.name) if request.skip_history else 0
                await feeds.move_cursor(connection, adapter.name, request.reader, through)
            through = max(through or 0, await feeds.purged_through(connection, adapter.name))
        if adapter.reports_watermarks and not request.reader:
            metrics.CONNECTIONS.add(1, adapter.name)
        yield pb.ReadFeedResponse(through=through)
        reader = FeedReader(self._database, self._policies, self._names, adapter, through)
        while True:
            waiting = self._projected.next()
            refuse_if_set(self._closing)
            if feed := await reader.read():
                yield feed
            if not reader.has_more:
                await waiting()

    async def ack_feed(self, adapter: Adapter, request: pb.AckFeedRequest) -> pb.AckFeedResponse:
        reasons = {each.position: each.reason for each in request.undeliverable}
        # A code, because the feed must hold nobody's words.
        if not all(re.fullmatch(r"\w{1,64}", reason) for reason in reasons.values()):
            raise Failure(StatusCode.INVALID_ARGUMENT, "A reason is a short code, such as private_messages_closed.")
        if max([request.through, *reasons]) >= 2**63:
            raise Failure(StatusCode.INVALID_ARGUMENT, "That is not a position in this feed.")
        async with self._database.connection() as connection:
            if reasons:
                await feeds.park(connection, adapter.name, reasons)
            await feeds.acknowledge(connection, adapter.name, request.reader, request.through)
        return pb.AckFeedResponse()

    async def get_feed_end(self, adapter: Adapter, _: pb.GetFeedEndRequest) -> pb.GetFeedEndResponse:
        ends = await self._database.run(checkpoints.ends)
        narrated = partial(checkpoints.has_reached, reader=checkpoints.PROJECTOR, wanted=ends)
        try:
            await asyncio.wait_for(self._projected.until(lambda: self._database.run(narrated)), _FEED_END_SECONDS)
        except TimeoutError:
            raise Failure(StatusCode.UNAVAILABLE, "The projector is behind. Try again.") from None
        return pb.GetFeedEndResponse(position=await self._database.run(partial(feeds.end_of, adapter=adapter.name)))
