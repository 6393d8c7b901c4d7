"""What needs attention, the charts, and the health of each service and adapter."""

from typing import Any, Final

from starlette.responses import Response

from rollkeeper.durations import MINUTE, SECOND
from rollkeeper.runtime import metrics
from rollkeeper.store.operations import health, heartbeats
from rollkeeper_console.operator import condition, disputes
from rollkeeper_console.operator.charts import charts_of, shown
from rollkeeper_console.operator.history import MetricHistory
from rollkeeper_console.routes import Access, Problem, Routes, Visit

MINUTES: Final = ("5", "15", "60")

routes = Routes()


@routes.get("/operator", Access.OPERATOR)
async def overview(visit: Visit) -> Response:
    return visit.page("operator/overview.html", **await _facts(visit))


@routes.get("/operator/live", Access.OPERATOR)
async def live(visit: Visit) -> Response:
    _minutes(visit)
    return visit.live("operator/overview_live.html", _facts, every=heartbeats.EVERY / SECOND)


def _minutes(visit: Visit) -> int:
    if (minutes := visit.request.query_params.get("minutes", MINUTES[0])) not in MINUTES:
        raise Problem(400, "No such span of time", "The charts cover 5, 15 or 60 minutes.")
    return int(minutes)


async def _facts(visit: Visit) -> dict[str, Any]:
    minutes, now = _minutes(visit), visit.site.database.now()
    async with visit.site.database.connection() as connection:
        beats = await heartbeats.since(connection, now - minutes * MINUTE - 2 * heartbeats.SILENT)
        adapters = await health.of_adapters(connection)
        games, overdue = await health.live_games(connection), await health.overdue_deadlines(connection)
        disputed = await disputes.open_disputes(connection)
    history = MetricHistory(beats, now, minutes * MINUTE)
    unsteady = condition.reconnecting(beats, now)
    dead = [beat.readings.get(metrics.DEAD_LETTERS.name) for beat in beats if now - beat.at < heartbeats.SILENT]
    return {
        "minutes": minutes,
        "spans": MINUTES,
        "charts": charts_of(history),
        "shown": shown,
        "services": condition.services_in(beats, now),
        "adapters": [
            (name, adapter, condition.of_adapter(adapter, is_unsteady=name in unsteady))
            for name, adapter in adapters.items()
        ],
        "games": games,
        "overdue": sum(overdue.values()),
        "dead_letters": next((values[""] for values in reversed(dead) if values), None),
        "undeliverable": sum(sum(adapter.parked.values()) for adapter in adapters.values()),
        "disputes": len(disputed),
    }
