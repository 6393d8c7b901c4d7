"""Asking for a rebuild of the read models, and following it."""

import re
from functools import partial
from typing import Final

from starlette.responses import Response

from rollkeeper.store.operations import rebuilds
from rollkeeper_console.routes import Access, Routes, Visit

_LATEST: Final = partial(rebuilds.latest, limit=10)

routes = Routes()


@routes.get("/operator/rebuilds", Access.OPERATOR)
async def listed(visit: Visit) -> Response:
    return visit.page("operator/rebuilds.html", rebuilds=await visit.site.database.run(_LATEST))


@routes.get("/operator/rebuilds/live", Access.OPERATOR)
async def live(visit: Visit) -> Response:
    async def draw(visit: Visit) -> str:
        return visit.render("operator/rebuilds_live.html", rebuilds=await visit.site.database.run(_LATEST))

    return visit.live(draw)


@routes.post("/operator/rebuilds", Access.OPERATOR)
async def ask(visit: Visit) -> Response:
    """Does nothing if another is under way, or has been asked for since the page was drawn. The page then shows it."""
    seen = visit.form.get("latest", "")
    await visit.site.database.run(
        partial(rebuilds.ask, latest_seen=int(seen) if re.fullmatch("[0-9]{1,9}", seen) else None)
    )
    return visit.go_to("/operator/rebuilds")
