"""What every RPC gets: authentication, parsing, and errors that say what went wrong."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any, Final

import grpc
from cachetools import TTLCache
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from rollkeeper.runtime.logs import log
from rollkeeper.store.database import OUTAGES, Database
from rollkeeper.store.directory import adapters
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1 import gateway_pb2

# How long a revoked token may go on working.
TOKEN_CACHE_SECONDS: Final = 5
_FIRST_FRAME_SECONDS: Final = 3

_Context = grpc.aio.ServicerContext[bytes, Any]


class Failure(Exception):
    def __init__(self, status: grpc.StatusCode, details: str) -> None:
        super().__init__(details)
        self.status = status


def refuse_if_set(closing: asyncio.Event) -> None:
    if closing.is_set():
        raise Failure(grpc.StatusCode.UNAVAILABLE, "This gateway is stopping. Connect again.")


def handlers(parts: Sequence[object], database: Database) -> grpc.GenericRpcHandler:
    """Serve each RPC, such as GetGame, by the method `get_game(adapter, request)` of the one part that has it."""
    service = gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"]
    tokens = _Tokens(database)
    methods = {}
    for method in service.methods:
        name = re.sub("(?<=.)([A-Z])", r"_\1", method.name).lower()
        (serve,) = (getattr(part, name) for part in parts if hasattr(part, name))
        methods[method.name] = _handler(method, serve, tokens)
    return grpc.method_handlers_generic_handler(service.full_name, methods)


class _Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: TTLCache[str, Adapter] = TTLCache(1000, TOKEN_CACHE_SECONDS)

    async def caller(self, context: _Context) -> Adapter:
        header = next((value for key, value in context.invocation_metadata() or () if key == "authorization"), "")
        token = str(header).removeprefix("Bearer ").strip()
        adapter = self._known.get(token)
        if adapter is None and token:
            async with self._database.connection() as connection:
                if adapter := await adapters.holder_of(connection, token):
                    self._known[token] = adapter
        if adapter is None:
            cause = "That token is wrong or revoked." if token else "No token was given."
            raise Failure(grpc.StatusCode.UNAUTHENTICATED, f"{cause} `rollkeeper token create` makes one.")
        return adapter


def _handler(method: MethodDescriptor, serve: Callable[..., Any], tokens: _Tokens) -> "grpc.RpcMethodHandler[Any, Any]":
    request_type = GetMessageClass(method.input_type)
    serialise = GetMessageClass(method.output_type).SerializeToString

    def parse(data: bytes) -> object:
        try:
            return request_type.FromString(data)
        except DecodeError:
            details = f"That is not a valid {method.input_type.full_name} message."
            raise Failure(grpc.StatusCode.INVALID_ARGUMENT, details) from None

    async def parse_each(frames: AsyncIterator[bytes], context: _Context) -> AsyncIterator[object]:
        async for frame in frames:
            await tokens.caller(context)
            yield parse(frame)

    async def answer(data: bytes, context: _Context) -> object:
        async with _explained(context):
            return await serve(await tokens.caller(context), parse(data))

    async def stream(data: Any, context: _Context) -> None:
        async with _explained(context):
            try:
                adapter = await tokens.caller(context)
            except Failure:
                # If a stream ends under a grpc.aio client's write, that client sees INTERNAL and not why it ended.
                if method.client_streaming:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(context.read(), _FIRST_FRAME_SECONDS)
                raise
            request = parse_each(data, context) if method.client_streaming else parse(data)
            async with aclosing(serve(adapter, request)) as responses:
                async for response in responses:
                    # A stream may outlive its token.
                    await tokens.caller(context)
                    await context.write(response)

    if method.client_streaming:
        return grpc.stream_stream_rpc_method_handler(stream, None, serialise)
    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream, None, serialise)
    return grpc.unary_unary_rpc_method_handler(answer, None, serialise)


@asynccontextmanager
async def _explained(context: _Context) -> AsyncIterator[None]:
    try:
        yield
    except Failure as failure:
        await context.abort(failure.status, str(failure))
    except OUTAGES:
        await context.abort(grpc.StatusCode.UNAVAILABLE, "The database is not answering. Try again.")
    except grpc.aio.BaseError:
        pass  # The caller has gone.
    except Exception:
        log.exception("a call failed")
        await context.abort(grpc.StatusCode.INTERNAL, "Something broke. The gateway's log has it.")
