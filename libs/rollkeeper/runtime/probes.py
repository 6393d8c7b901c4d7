"""/metrics, /healthz and /readyz. They are served from the event loop, so a process that hangs fails its probe."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, Router

from rollkeeper.runtime import health
from rollkeeper.runtime.http import HttpServer, listen
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.metrics import METRICS


@contextlib.asynccontextmanager
async def serving_probes(address: str) -> AsyncIterator[None]:
    routes = [Route("/metrics", _metrics), Route("/healthz", PlainTextResponse("alive\n")), Route("/readyz", _ready)]
    server = HttpServer(Router(routes), timeout_graceful_shutdown=1)
    with listen(address, "metrics_listen") as listener:
        log.info("serving metrics", address=f"{address.rpartition(':')[0]}:{listener.getsockname()[1]}")
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await serving


async def _ready(_: Request) -> Response:
    lacking = health.lacking()
    return PlainTextResponse(f"{lacking or 'ready'}\n", 503 if lacking else 200)


async def _metrics(_: Request) -> Response:
    return Response(generate_latest(_Collector()), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Collector:
    def collect(self) -> Iterator[Metric]:
        for metric in METRICS:
            if (values := metric.read()) and metric.kind == "histogram":
                total = values.pop("sum")
                yield HistogramMetricFamily(metric.name, metric.meaning, list(values.items()), total)
            elif values:
                kind = CounterMetricFamily if metric.kind == "counter" else GaugeMetricFamily
                family = kind(metric.name, metric.meaning, labels=[metric.label] if metric.label else [])
                for label, value in values.items():
                    family.add_metric([label], value)
                yield family
