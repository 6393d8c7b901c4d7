"""/metrics, /healthz and /readyz. They are served from the event loop, so a process that hangs fails its probe."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from http import HTTPStatus
from typing import Final

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.registry import Collector

from rollkeeper.runtime import health
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.metrics import BUCKETS, METRICS
from rollkeeper.runtime.settings import SetupError, host_and_port

LONGEST_REQUEST: Final = 8192
PATIENCE_SECONDS: Final = 5


@contextlib.asynccontextmanager
async def serving_probes(address: str) -> AsyncIterator[None]:
    host, port = host_and_port("metrics_listen", address)
    try:
        server = await asyncio.start_server(_answer, host.strip("[]"), port, limit=LONGEST_REQUEST)
    except (OSError, UnicodeError):
        raise SetupError(f"Cannot listen on {address}. Set ROLLKEEPER_METRICS_LISTEN to a free HOST:PORT.") from None
    log.info("serving metrics", address=f"{host}:{server.sockets[0].getsockname()[1]}")
    with contextlib.closing(server):
        yield


async def _answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    gone = (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError, asyncio.CancelledError)
    with contextlib.closing(writer), contextlib.suppress(*gone):
        async with asyncio.timeout(PATIENCE_SECONDS):
            method, _, rest = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").partition(" ")
            status, body = _page(method, rest.partition(" ")[0].partition("?")[0])
            headers = f"Content-Type: {CONTENT_TYPE_PLAIN_0_0_4}\r\nContent-Length: {len(body)}\r\nConnection: close"
            writer.write(f"HTTP/1.1 {status.value} {status.phrase}\r\n{headers}\r\n\r\n".encode())
            writer.write(b"" if method == "HEAD" else body)
            await writer.drain()


def _page(method: str, path: str) -> tuple[HTTPStatus, bytes]:
    match method, path:
        case "GET" | "HEAD", "/metrics":
            return HTTPStatus.OK, generate_latest(_Figures())
        case "GET" | "HEAD", "/healthz":
            return HTTPStatus.OK, b"alive\n"
        case "GET" | "HEAD", "/readyz":
            lacking = health.lacking()
            return HTTPStatus.SERVICE_UNAVAILABLE if lacking else HTTPStatus.OK, f"{lacking or 'ready'}\n".encode()
    return HTTPStatus.NOT_FOUND, b"GET /metrics, /healthz or /readyz.\n"


class _Figures(Collector):
    def collect(self) -> Iterator[Metric]:
        for figure in METRICS:
            if not (values := figure.read()):
                continue
            metric = Metric(figure.name.removesuffix("_total"), figure.meaning, figure.kind)
            if figure.kind == "histogram":
                for bucket in BUCKETS:
                    metric.add_sample(f"{figure.name}_bucket", {"le": bucket}, values[bucket])
                metric.add_sample(f"{figure.name}_count", {}, values["+Inf"])
                metric.add_sample(f"{figure.name}_sum", {}, values["sum"])
            else:
                for label, value in values.items():
                    metric.add_sample(figure.name, {figure.label: label} if figure.label else {}, value)
            yield metric
