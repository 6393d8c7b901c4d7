"""Taking players' requests, one by one or in a stream."""

import asyncio
from collections.abc import AsyncIterator
from typing import Final

from grpc import StatusCode

from rollkeeper import __version__
from rollkeeper.runtime.batcher import Batcher
from rollkeeper.runtime.service import race
from rollkeeper.store.database import Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.intake.admission import AdmissionControl
from rollkeeper_gateway.rpc import Failure, refuse_if_set

LARGEST_FRAME: Final = 10_000
# A stream that leaves this many replies unread is not read from either.
MOST_UNREAD: Final = 2000
_REPLIES_AT_A_TIME: Final = 1000


class Requests:
    """Once `closing` is set, streams answer what they have taken, and end."""

    def __init__(self, database: Database, admission: AdmissionControl, closing: asyncio.Event) -> None:
        self._database = database
        self._admission = admission
        self._closing = closing

    async def hello(self, adapter: Adapter, _: pb.HelloRequest) -> pb.HelloResponse:
        await self._database.run(self._database.set_clock)
        return pb.HelloResponse(
            adapter=adapter.name,
            platform=adapter.platform,
            communities=adapter.communities,
            now_us=self._database.now(),
            release=__version__,
        )

    async def send(self, adapter: Adapter, request: pb.SendRequest) -> pb.SendResponse:
        done = Batcher[pb.Reply](1)
        self._admission.take(adapter, [request.request], done.put)
        return pb.SendResponse(reply=(await done.take())[0])

    async def converse(
        self, adapter: Adapter, frames: AsyncIterator[pb.ConverseRequest]
    ) -> AsyncIterator[pb.ConverseResponse]:
        done = Batcher[pb.Reply | None](_REPLIES_AT_A_TIME)
        room_for_more = asyncio.Event()
        unanswered = 0

        async def read() -> None:
            nonlocal unanswered
            async for frame in frames:
                if len(frame.requests) > LARGEST_FRAME:
                    raise Failure(StatusCode.INVALID_ARGUMENT, f"Send at most {LARGEST_FRAME} requests a frame.")
                unanswered += len(frame.requests)
                self._admission.take(adapter, frame.requests, done.put)
                while len(done) >= MOST_UNREAD:
                    room_for_more.clear()
                    await room_for_more.wait()

        reader = asyncio.create_task(race(read(), self._closing.wait()))
        reader.add_done_callback(lambda _: done.put(None))
        try:
            while unanswered or not reader.done():
                if replies := [reply for reply in await done.take() if reply is not None]:
                    yield pb.ConverseResponse(replies=replies)
                    unanswered -= len(replies)
                    room_for_more.set()
            reader.result()
        finally:
            reader.cancel()
        refuse_if_set(self._closing)
