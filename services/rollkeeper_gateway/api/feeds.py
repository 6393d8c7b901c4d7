"""Handing each adapter its messages."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from functools import partial
from typing import Final

from grpc import StatusCode

from rollkeeper.messages import UnfilledSpans
from rollkeeper.runtime import metrics
from rollkeeper.store.database import Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.eventlog import checkpoints, feeds
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.store.read_models import deliveries
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.lookups.names import Names
from rollkeeper_gateway.lookups.room_policies import RoomPolicies, with_prefix
from rollkeeper_gateway.rpc import Failure, refuse_if_set

_DELIVERIES_AT_A_TIME: Final = 500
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
        while True:
            if feed := await self._projected.until(partial(self._next_in_feed, adapter, through)):
                through = feed.through
                yield feed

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

    async def _next_in_feed(self, adapter: Adapter, after: int) -> pb.ReadFeedResponse | None:
        refuse_if_set(self._closing)
        async with self._database.connection() as connection:
            if not (feed := await deliveries.read(connection, adapter, after, _DELIVERIES_AT_A_TIME)):
                return None
            await self._policies.refresh(connection, {each.community for each in feed.deliveries})
        await self._fill_in(feed.deliveries[:])
        return feed

    async def _fill_in(self, deliveries: Sequence[pb.Delivery]) -> None:
        """Put in names and words, and a room's prefix."""
        unfilled: defaultdict[str, UnfilledSpans] = defaultdict(UnfilledSpans)
        for each in deliveries:
            if (commands := unfilled[each.community].add(each.message)) and each.room:
                with_prefix(commands, self._policies.prefix(each.community))
        await self._names.fill_spans(unfilled)
