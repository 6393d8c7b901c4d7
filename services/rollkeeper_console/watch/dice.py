"""The pages of dice statistics."""

from starlette.responses import Response

from rollkeeper_console import luck
from rollkeeper_console.routes import Access, Routes, Visit

routes = Routes()


@routes.get("/c/{community}/dice", Access.SPECTATOR)
async def of_community(visit: Visit) -> Response:
    report = await visit.site.luck.report(visit.site.database, visit.community, luck.OF_COMMUNITY, visit.community)
    return visit.page("watch/dice.html", luck=report, game=None)


@routes.get("/games/{code}/dice", Access.SPECTATOR)
async def of_game(visit: Visit) -> Response:
    report = await visit.site.luck.report(visit.site.database, visit.community, luck.OF_GAME, visit.game.code)
    return visit.page("watch/dice.html", luck=report, game=visit.game)
