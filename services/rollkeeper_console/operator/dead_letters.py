"""Commands that the broker set aside, and messages that an adapter could not deliver."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from functools import partial
from typing import Any, Final

from starlette.responses import Response

from rollkeeper.bus import dead_letters
from rollkeeper.bus.connection import BROKER_ERRORS
from rollkeeper.bus.topology import Topology
from rollkeeper.runtime.logs import log
from rollkeeper.store.eventlog import feeds
from rollkeeper.store.eventlog.wakeups import wake
from rollkeeper.store.operations.installation import require_installation
from rollkeeper_console.routes import Access, Problem, Routes, Visit

_PAGE: Final = "/operator/dead-letters"
_ALREADY: Final = f"{_PAGE}?done=already"
# Whoever is looking holds the letters, so that another would see none.
_looking: Final = asyncio.Lock()

routes = Routes()


@routes.get(_PAGE, Access.OPERATOR)
async def listed(visit: Visit) -> Response:
    facts: dict[str, Any] = {"parked": await visit.site.database.run(feeds.parked), "fault": ""}
    try:
        async with _broker(visit) as topology:
            facts["letters"], facts["count"] = await dead_letters.look(topology)
    except Problem as problem:
        facts["fault"] = f"{problem.title}. {problem.advice}"
    return visit.page("operator/dead_letters.html", done=visit.request.query_params.get("done"), **facts)


@routes.post(f"{_PAGE}/retry", Access.OPERATOR)
async def retry(visit: Visit) -> Response:
    return await _settle(visit, retry=True)


@routes.post(f"{_PAGE}/discard", Access.OPERATOR)
async def discard(visit: Visit) -> Response:
    return await _settle(visit, retry=False)


@routes.post(f"{_PAGE}/redeliver", Access.OPERATOR)
async def redeliver(visit: Visit) -> Response:
    adapter, reason = visit.form.get("adapter", ""), visit.form.get("reason", "")
    if not await visit.site.database.run(partial(feeds.post_again, adapter=adapter, reason=reason)):
        return visit.go_to(_ALREADY)
    await visit.site.database.run(partial(wake, source="projector"))
    return visit.go_to(f"{_PAGE}?done=redelivered")


async def _settle(visit: Visit, *, retry: bool) -> Response:
    async with _broker(visit) as topology:
        if not await dead_letters.settle(topology, visit.form.get("letter", ""), retry=retry):
            return visit.go_to(_ALREADY)
    done = "retried" if retry else "discarded"
    log.info(f"{done} a dead letter", letter=visit.form["letter"])
    return visit.go_to(f"{_PAGE}?done={done}")


@contextlib.asynccontextmanager
async def _broker(visit: Visit) -> AsyncIterator[Topology]:
    if not visit.site.settings.broker_url:
        raise Problem(503, "The console cannot reach the broker", "Give it `ROLLKEEPER_BROKER_URL`.")
    installation = await visit.site.database.run(require_installation)
    try:
        async with asyncio.timeout(30), _looking:
            yield Topology.of(visit.site.settings, installation.id)
    except BROKER_ERRORS:
        raise Problem(503, "The broker is not answering", "Check that RabbitMQ is running, then reload.") from None
