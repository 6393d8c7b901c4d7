"""Every community's open disputes. Its own staff rule on them."""

from typing import Final, NamedTuple

from starlette.responses import Response

from rollkeeper.community.league_state import Dispute
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import words
from rollkeeper.store.read_models.leagues import LeagueStates, communities_with_leagues
from rollkeeper.streams import league_stream
from rollkeeper_console.routes import Access, Routes, Visit

MOST_LISTED: Final = 200

_leagues: Final = LeagueStates()

routes = Routes()


class OpenDispute(NamedTuple):
    community: str
    code: str
    dispute: Dispute


@routes.get("/operator/disputes", Access.OPERATOR)
async def listed(visit: Visit) -> Response:
    async with visit.site.database.connection() as connection:
        found = await open_disputes(connection)
        shown = found[:MOST_LISTED]
        names = await words.labels_by_id(connection, [each.dispute.disputer.name_id for each in shown])
        reasons = await words.texts_by_id(connection, [each.dispute.why for each in shown])
    return visit.page("operator/disputes.html", disputes=shown, count=len(found), names=names, reasons=reasons)


async def open_disputes(connection: Connection) -> list[OpenDispute]:
    """List every community's open disputes, the oldest first."""
    streams = {league_stream(community): community for community in await communities_with_leagues(connection)}
    found = [
        OpenDispute(streams[stream], code, dispute)
        for stream, league in (await _leagues.load_all(connection, streams)).items()
        for code, case in league.state.cases.items()
        for dispute in case.open
    ]
    return sorted(found, key=lambda each: each.dispute.at)
