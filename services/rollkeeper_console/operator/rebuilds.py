"""Asking for a rebuild of the read models, and following it."""

import re
from functools import partial
from typing import Any

from starlette.responses import Response

from rollkeeper.store.operations import rebuilds
from rollkeeper_console.routes import Access, Routes, Visit

routes = Routes()


@routes.get("/operator/rebuilds", Access.OPERATOR)
async def listed(visit: Visit) -> Response:
    return visit.page("operator/rebuilds.html", **await _facts(visit))


@routes.get("/operator/rebuilds/live", Access.OPERATOR)
async def live(visit: Visit) -> Response:
    return visit.live("operator/rebuilds_live.html", _facts)


@routes.post("/operator/rebuilds", Access.OPERATOR)
async def ask(visit: Visit) -> Response:
    """Request a rebuild, unless one is under way or has been requested since the page was drawn."""
    seen = visit.form.get("latest", "")
    await visit.site.database.run(
        partial(rebuilds.ask, latest_seen=int(seen) if re.fullmatch("[0-9]{1,9}", seen) else None)
    )
    return visit.go_to("/operator/rebuilds")


async def _facts(visit: Visit) -> dict[str, Any]:
    return {"rebuilds": await visit.site.database.run(partial(rebuilds.latest, limit=10))}
