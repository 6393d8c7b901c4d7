"""Each game's pending deadline, and the watermarks that it waits for. A room's host queue has one too."""

from collections.abc import Mapping
from typing import Final, NamedTuple

from rollkeeper.durations import MINUTE, SECOND
from rollkeeper.engine.decision import Deadline
from rollkeeper.store.database import Connection
from rollkeeper.streams import room_stream

LONGEST_WAIT_FOR_AN_ADAPTER: Final = 10 * MINUTE
# A watermark that stood still for this long was an absence.
ABSENCE: Final = 5 * SECOND
# No phase is shorter, so whoever looks this often sees each deadline before it is due.
LOOK_EVERY: Final = SECOND
# For lines that wait because their own sender sent too much. With a look, it is still short of an absence.
LONGEST_WAIT_FOR_A_FLOOD: Final = 3 * SECOND
# For the clients of a gateway that was stopped to reach another.
WAIT_FOR_A_STOPPED_GATEWAY: Final = 30 * SECOND
# Whether the deadline `d` waits for an adapter.
_AWAY: Final = """EXISTS (
    SELECT FROM unnest(d.adapters) AS a (adapter) LEFT JOIN watermarks w USING (adapter)
    WHERE w.through IS NULL OR w.through < d.due_at
)"""


class Alarm(NamedTuple):
    code: str
    phase: int
    due_at: int
    # Before due_at, this is a reminder.
    now: int
    adapter_away: bool
    outage: bool

    @property
    def for_a_queue(self) -> bool:
        return self.code.startswith(room_stream(""))


async def change(connection: Connection, deadlines: Mapping[str, Deadline | None]) -> None:
    if cleared := [code for code, deadline in deadlines.items() if deadline is None]:
        await connection.execute("DELETE FROM deadlines WHERE code = ANY($1::text[])", cleared)
    if pending := [(code, *deadline) for code, deadline in deadlines.items() if deadline]:
        await connection.executemany(
            """
            INSERT INTO deadlines (code, phase, opened_at, due_at, wake_at, adapters) VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (code) DO UPDATE
            SET phase = $2, opened_at = $3, due_at = $4, wake_at = $5, adapters = $6, attempts = 0
            """,
            pending,
        )


async def claim_due(connection: Connection, limit: int) -> list[Alarm]:
    """Claim the alarms to send now. Each comes due again, a little later each time, until its row is changed."""
    # The codes are an array, because for a join Postgres may read every game's deadline.
    rows = await connection.fetch(
        f"""
        UPDATE deadlines d
        SET attempts = CASE WHEN due_at > now() THEN 0 ELSE attempts + 1 END,
            wake_at = CASE WHEN due_at > now() THEN least(due_at, now() + interval '5 s')
                           ELSE now() + least(attempts + 1, 10) * interval '2 s' END
        WHERE code = ANY(ARRAY(
            SELECT code FROM deadlines d
            WHERE wake_at <= now()
              AND (due_at > now() OR NOT {_AWAY} OR due_at + $2 * interval '1 microsecond' <= now())
              -- A queue's code is its room's stream. It waits until the room has been told of its game's end.
              AND (code NOT LIKE 'room:%' OR NOT EXISTS (
                  SELECT FROM views.rooms r JOIN views.games g ON g.code = r.code
                  WHERE r.room = substr(d.code, 6) AND r.live AND NOT g.shared))
            ORDER BY wake_at LIMIT $1 FOR UPDATE OF d SKIP LOCKED))
        RETURNING code, phase, due_at, now(), {_AWAY},
            -- A player may not have heard: an adapter was absent, or the phase has not even been announced.
            {_AWAY} OR EXISTS (SELECT FROM watermarks WHERE adapter = ANY(d.adapters) AND resumed_at > d.opened_at)
                    OR EXISTS (SELECT FROM views.games g WHERE g.code = d.code AND g.phase < d.phase)
        """,
        limit,
        LONGEST_WAIT_FOR_AN_ADAPTER,
    )
    return [Alarm(*row) for row in rows]


async def next_alarm(connection: Connection, after: int) -> int | None:
    instant: int | None = await connection.fetchval("SELECT min(wake_at) FROM deadlines WHERE wake_at > $1", after)
    return instant


async def next_watermark(connection: Connection, through: int, adapter: str | None) -> int:
    """Return the next watermark worth reporting: a deadline that waits for it, or else a heartbeat.

    With no adapter, it is for those that the gateway vouches for.
    """
    due_at: int | None = await connection.fetchval(
        """
        SELECT min(due_at) FROM deadlines
        WHERE wake_at BETWEEN $1::timestamptz - interval '5 s' AND $1::timestamptz + interval '5 s'
          AND due_at > $1 AND ($2::text IS NULL OR $2 = ANY(adapters))
        """,
        through,
        adapter,
    )
    routine = through + LOOK_EVERY
    return min(routine, due_at or routine)


async def raise_watermark(connection: Connection, adapter: str, through: int) -> None:
    query = _RAISE_WATERMARKS.format(through="$2", which="name = $3")
    await connection.execute(query, ABSENCE, through, adapter)


async def note_interruption(connection: Connection, adapter: str) -> None:
    query = """
        INSERT INTO watermarks VALUES ($1, 'epoch', now()) ON CONFLICT (adapter) DO UPDATE SET resumed_at = now()
    """
    await connection.execute(query, adapter)


async def report_gateway(
    connection: Connection, gateway: str, through: int, turned_away: list[str], slowed: list[str]
) -> None:
    """Record what one gateway can vouch for. If it falls silent, the others wait for it as for an adapter."""
    query = f"""
        {_HURRIED} INSERT INTO gateway_watermarks
        SELECT $1, $2, $3, $4, now(), now() + $5 * interval '1 microsecond' FROM hurried
        ON CONFLICT (gateway) DO UPDATE
        SET through = $2, turned_away = $3, slowed = $4, seen_at = now(), until = excluded.until
    """
    await connection.execute(query, gateway, through, turned_away, slowed, LONGEST_WAIT_FOR_AN_ADAPTER)


async def retire_gateway(connection: Connection, gateway: str) -> None:
    query = "UPDATE gateway_watermarks SET until = now() + $2 * interval '1 microsecond' WHERE gateway = $1"
    await connection.execute(query, gateway, WAIT_FOR_A_STOPPED_GATEWAY)


async def vouch(connection: Connection, started_at: int) -> None:
    """Raise the watermark of each adapter that does not report its own, as far as every gateway allows.

    The caller takes the place of any gateway that has been silent since before it started.
    """
    replaced = f"{_HURRIED} DELETE FROM gateway_watermarks USING hurried WHERE until < now() OR seen_at < $1"
    await connection.execute(replaced, started_at)
    query = _RAISE_WATERMARKS.format(
        through="""(SELECT min(through - (name = ANY(slowed))::int * $2::int * interval '1 microsecond')
                    FROM gateway_watermarks)""",
        which="NOT reports_watermarks AND NOT EXISTS (SELECT FROM gateway_watermarks WHERE name = ANY(turned_away))",
    )
    await connection.execute(query, ABSENCE, LONGEST_WAIT_FOR_A_FLOOD)


# A watermark lost in a crash is only reported again, so nothing here waits for the disk.
_HURRIED: Final = "WITH hurried AS (SELECT set_config('synchronous_commit', 'off', true))"
_RAISE_WATERMARKS: Final = f"""
    {_HURRIED} INSERT INTO watermarks AS w (adapter, through)
    SELECT name, least({{through}}, now()) FROM adapters, hurried WHERE {{which}} ORDER BY name
    ON CONFLICT (adapter) DO UPDATE
    SET through = excluded.through,
        resumed_at = CASE WHEN excluded.through > w.through + $1 * interval '1 microsecond'
                          THEN excluded.through ELSE w.resumed_at END
    WHERE excluded.through > w.through
"""
