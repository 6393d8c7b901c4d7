"""gRPC's standard health and reflection services. They take no token, and tell nothing of any game."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any, Final

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha import reflection

from rollkeeper.runtime import health
from rollkeeper.v1 import gateway_pb2

_GATEWAY: Final = gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"].full_name
_HEALTH: Final = health_pb2.DESCRIPTOR.services_by_name["Health"].full_name
_WATCH_SECONDS: Final = 0.5

_Context = grpc.aio.ServicerContext[Any, Any]


def add_introspection(server: grpc.aio.Server, closing: asyncio.Event) -> None:
    health_pb2_grpc.add_HealthServicer_to_server(_Health(closing), server)
    reflection.enable_server_reflection((_GATEWAY, _HEALTH, reflection.SERVICE_NAME), server)


class _Health:
    """Says what /readyz says. The library's own servicer never ends a Watch, which would hold up every stop."""

    def __init__(self, closing: asyncio.Event) -> None:
        self._closing = closing

    async def Check(self, request: HealthCheckRequest, context: _Context) -> HealthCheckResponse:  # noqa: N802
        response = self._health_of(request.service)
        if response.status == HealthCheckResponse.SERVICE_UNKNOWN:
            await context.abort(grpc.StatusCode.NOT_FOUND, f"Ask about {_GATEWAY}, or leave the service empty.")
        return response

    async def List(self, *_: object) -> object:  # noqa: N802
        return health_pb2.HealthListResponse(statuses={name: self._health_of(name) for name in ("", _GATEWAY)})

    async def Watch(self, request: HealthCheckRequest, _: _Context) -> AsyncIterator[HealthCheckResponse]:  # noqa: N802
        told = None
        while True:
            is_last = self._closing.is_set()
            if (response := self._health_of(request.service)) != told:
                yield (told := response)
            if is_last:
                return
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _WATCH_SECONDS)

    def _health_of(self, service: str) -> HealthCheckResponse:
        if service not in ("", _GATEWAY):
            return HealthCheckResponse(status="SERVICE_UNKNOWN")
        return HealthCheckResponse(status="NOT_SERVING" if self._closing.is_set() or health.lacking() else "SERVING")
