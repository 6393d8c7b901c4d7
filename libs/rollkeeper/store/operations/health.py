"""Queries about the health of the installation and its adapters."""

from typing import Final, NamedTuple

from rollkeeper.durations import MINUTE
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.checkpoints import PROJECTOR

# Longer than any platform that is polled lags behind.
_SILENT_FOR: Final = 2 * MINUTE

# A host queue's deadline is left out: it waits, by design, for the room's game to end.
_OVERDUE: Final = """
    SELECT code, due_at, ARRAY(
        SELECT adapter FROM unnest(d.adapters) AS a (adapter) LEFT JOIN watermarks w USING (adapter)
        WHERE w.through IS NULL OR w.through < d.due_at
    ) AS absent
    FROM deadlines d WHERE due_at < now() - interval '5 s' AND code NOT LIKE 'room:%'
"""


class AdapterHealth(NamedTuple):
    platform: str = ""
    # One of its replicas holds the lease.
    running: bool = False
    # The age of its watermark, if it has ever reported one.
    silent_for: int | None = None
    # Messages past its cursor, and those that it gave up on, by the reason.
    waiting: int = 0
    parked: dict[str, int] = {}  # noqa: RUF012

    @property
    def connected(self) -> bool:
        return self.silent_for is not None and self.silent_for < _SILENT_FOR


class StuckGame(NamedTuple):
    code: str
    game: str
    community: str
    quarantined: bool
    parked: bool
    # If it is overdue: since when, and the adapters that it is waiting for.
    due_at: int | None
    absent: list[str] | None


async def of_adapters(connection: Connection, also: str = "") -> dict[str, AdapterHealth]:
    """Return the health of each adapter that should be running: it reports watermarks, and has a token."""
    rows = await connection.fetch(
        """
        SELECT name, platform, EXISTS (SELECT FROM leases WHERE adapter = name AND until > now()),
            (SELECT (extract(epoch FROM now() - through) * 1e6)::bigint FROM watermarks
             WHERE adapter = name AND through > 'epoch'),
            (SELECT coalesce(sum(least(size, position - read)), 0)::bigint
             FROM (SELECT coalesce(max(position), 0) AS read FROM feed_cursors WHERE adapter = name) AS cursor
             JOIN feed_messages ON adapter = name AND position > read),
            ARRAY(SELECT (parked, sum(size)) FROM feed_messages
                  WHERE adapter = name AND parked IS NOT NULL GROUP BY parked ORDER BY parked)
        FROM adapters WHERE name = $1 OR reports_watermarks AND EXISTS (SELECT FROM tokens WHERE adapter = name)
        ORDER BY name
        """,
        also,
    )
    return {row[0]: AdapterHealth(row[1], row[2], row[3], row[4], dict(row[5])) for row in rows}


async def of_adapter(connection: Connection, adapter: str) -> AdapterHealth:
    return (await of_adapters(connection, also=adapter)).get(adapter, AdapterHealth())


async def projector_lag(connection: Connection) -> dict[str, float]:
    """Return the number of unprojected events in each log."""
    query = """
        SELECT h.log, sum(h.position - coalesce(c.position, 0))::bigint FROM heads h
        LEFT JOIN checkpoints c ON (c.reader, c.log, c.partition) = ($1, h.log, h.partition) GROUP BY h.log
    """
    return {row[0]: row[1] for row in await connection.fetch(query, PROJECTOR)}


async def overdue_deadlines(connection: Connection) -> dict[str, float]:
    """Count the overdue deadlines that wait for an adapter, and those that wait for the referee."""
    query = f"""
        WITH overdue AS MATERIALIZED ({_OVERDUE})
        SELECT count(*) FILTER (WHERE absent <> '{{}}') AS adapter, count(*) FILTER (WHERE absent = '{{}}') AS referee
        FROM overdue
    """
    return dict((await connection.fetch(query))[0].items())


async def live_games(connection: Connection) -> dict[str, float]:
    query = """
        SELECT count(*) FILTER (WHERE NOT quarantined AND NOT parked) AS sound,
            count(*) FILTER (WHERE quarantined) AS quarantined,
            count(*) FILTER (WHERE parked AND NOT quarantined) AS parked
        FROM views.games WHERE live
    """
    return dict((await connection.fetch(query))[0].items())


async def stuck_games(connection: Connection, limit: int) -> list[StuckGame]:
    """List the games that are not moving: the broken ones first, and then the longest overdue."""
    query = f"""
        SELECT code, game, community, quarantined, parked, due_at, absent
        FROM views.games LEFT JOIN ({_OVERDUE}) AS overdue USING (code)
        WHERE live AND (quarantined OR parked OR due_at IS NOT NULL)
        ORDER BY quarantined OR parked DESC, due_at, code LIMIT $1
    """
    return [StuckGame(*row) for row in await connection.fetch(query, limit)]
