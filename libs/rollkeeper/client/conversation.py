"""One stream that carries all of a client's requests, in batches."""

import asyncio
from collections.abc import Callable
from typing import Final

import grpc

from rollkeeper.client.errors import ClientError, Unreachable, translate
from rollkeeper.runtime.batcher import Batcher
from rollkeeper.v1.gateway_pb2 import ConverseRequest, ConverseResponse, Reply, Request

_FRAME_BYTES: Final = 128 * 1024

Call = Callable[[], "grpc.aio.StreamStreamCall[ConverseRequest, ConverseResponse]"]


class Conversation:
    """One bidirectional stream. When it breaks, every unanswered request fails."""

    def __init__(self, open_call: Call, address: str) -> None:
        self._call = open_call()
        self._address = address
        self._outbox = Batcher[Request](_FRAME_BYTES, Request.ByteSize)
        # Two callers may be waiting for the same request.
        self._waiting: dict[tuple[str, str, str], list[asyncio.Future[Reply | ClientError]]] = {}
        self._writer = asyncio.create_task(self._write())
        self._reader = asyncio.create_task(self._read())

    @property
    def broken(self) -> bool:
        return self._reader.done()

    async def ask(self, request: Request) -> Reply:
        waiting = self._waiting.setdefault((request.community, request.account, request.id), [])
        if not waiting:
            self._outbox.put(request)
        waiting.append(asyncio.get_running_loop().create_future())
        answer = await waiting[-1]
        if isinstance(answer, ClientError):
            raise answer
        return answer

    async def close(self) -> None:
        self._call.cancel()
        await asyncio.gather(self._reader, self._writer, return_exceptions=True)

    async def _write(self) -> None:
        try:
            while True:
                await self._call.write(ConverseRequest(requests=await self._outbox.take()))
        except (grpc.aio.AioRpcError, asyncio.InvalidStateError):
            return  # The reader learns why.

    async def _read(self) -> None:
        failure: ClientError = Unreachable(f"The connection to Rollkeeper at {self._address} was closed.")
        try:
            async for frame in self._call:
                for reply in frame.replies[:]:
                    self._settle((reply.community, reply.account, reply.id), reply)
        except grpc.aio.AioRpcError as error:
            failure = translate(error, self._address)
        finally:
            self._writer.cancel()
            for key in list(self._waiting):
                self._settle(key, failure)

    def _settle(self, key: tuple[str, str, str], answer: Reply | ClientError) -> None:
        for caller in self._waiting.pop(key, ()):
            if not caller.cancelled():
                caller.set_result(answer)
