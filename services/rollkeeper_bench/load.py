"""The main measure: many games at once through the public client, counted against the log."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Final, NamedTuple

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.client import Client
from rollkeeper.engine.events import decode
from rollkeeper.runtime.service import race
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.eventlog import checkpoints
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.v1.table_pb2 import TableCommand
from rollkeeper_bench.meters import cpu_seconds, percentile
from rollkeeper_bench.players import BenchAdapter, Measurements, Timed
from rollkeeper_local.errors import LocalError
from rollkeeper_local.output import note
from rollkeeper_local.throwaway import Throwaway, throwaway_stack

# The limiter runs, but these players type far faster than people do.
_RATE_LIMIT: Final = 10_000
_LOOK_SECONDS: Final = 0.05


class Load(NamedTuple):
    orders_per_s: float
    p50_ms: float
    p99_ms: float
    # From sending a round's last order until its result has come in the feed.
    result_p50_ms: float
    # The worst of each.
    projector_lag_s: float
    feed_lag_s: float
    # Fewer than the games, some of which are signing up or awaiting their prompts.
    mean_in_flight: float
    # By process. The players are this one.
    cpu_us_per_order: dict[str, float]
    # The rest cover the warm-up too.
    orders_in_log: int
    events: int
    deliveries: int
    games_opened: int
    games_ended: int


@asynccontextmanager
async def bench_stack() -> AsyncIterator[Throwaway]:
    async with throwaway_stack(Settings(rate_limit=_RATE_LIMIT), note) as stack:
        await stack.start_services()
        yield stack


@asynccontextmanager
async def open_adapter(stack: Throwaway) -> AsyncIterator[BenchAdapter]:
    """Connect a new adapter and read its feed, so that one stack can take several measures."""
    name = f"bench-{uuid.uuid4().hex[:8]}"
    token = await stack.token(Adapter(name, "bench", None, reports_watermarks=False))
    async with Client(stack.gateways[0], token) as client:
        adapter = BenchAdapter(client, name)
        try:
            async with asyncio.TaskGroup() as tasks:
                reading = tasks.create_task(adapter.read_feed())
                yield adapter
                reading.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None


async def run_load(stack: Throwaway, *, games: int, seconds: float, warm_up: float) -> Load:
    stopping = asyncio.Event()
    lags: list[Timed] = []
    marks: list[tuple[float, dict[str, float]]] = []

    async def measure(tally: Measurements) -> None:
        # On a busy machine, opening the first game can outlast a short measure.
        while not tally.orders:  # noqa: ASYNC110
            await asyncio.sleep(_LOOK_SECONDS)
        for wait in (warm_up, seconds):
            await asyncio.sleep(wait)
            marks.append((time.monotonic(), cpu_seconds(stack)))
        stopping.set()
        await asyncio.Future()

    async with open_adapter(stack) as adapter:
        playing = asyncio.gather(*(adapter.room().play(stopping) for _ in range(games)))
        await race(playing, measure(adapter.tally), _watch_projector(stack.database, lags))

    tally = adapter.tally
    await stack.database.run(partial(stop_clocks, codes=tally.codes))
    orders_in_log, events = await stack.database.run(partial(_count_in_log, codes=tally.codes))
    if orders_in_log != len(tally.orders):
        raise LocalError(f"{len(tally.orders):,} orders were accepted, but the log has {orders_in_log:,}.")
    (began, cpu_before), (ended, cpu_after) = marks
    measured = [each for each in tally.orders if began < each.ended_at <= ended]
    waits = sorted(each.seconds for each in measured)
    results = sorted(each.seconds for each in tally.rounds if each.ended_at > began)
    if not results or not waits:
        raise LocalError(f"No round was played in {seconds} s. Run it on a quieter machine.")
    return Load(
        orders_per_s=len(waits) / (ended - began),
        p50_ms=1000 * percentile(waits, 50),
        p99_ms=1000 * percentile(waits, 99),
        result_p50_ms=1000 * percentile(results, 50),
        projector_lag_s=max((each.seconds for each in lags if each.ended_at > began), default=0),
        feed_lag_s=results[-1],
        mean_in_flight=sum(min(each.seconds, each.ended_at - began) for each in measured) / (ended - began),
        cpu_us_per_order={name: 1e6 * (cpu_after[name] - used) / len(waits) for name, used in cpu_before.items()},
        orders_in_log=orders_in_log,
        events=events,
        deliveries=tally.deliveries,
        games_opened=len(tally.codes),
        games_ended=tally.games_ended,
    )


async def until_projected(database: Database) -> None:
    """Wait until the projector has reached the log's current end."""
    ends = await database.run(checkpoints.ends)
    has_reached = partial(checkpoints.has_reached, reader=checkpoints.PROJECTOR, wanted=ends)
    await Wakeups(database, "projector", _LOOK_SECONDS).until(partial(database.run, has_reached))


async def stop_clocks(connection: Connection, codes: Sequence[str]) -> None:
    """Delete these games' deadlines, so that they do not fall due during another measure."""
    await connection.execute("DELETE FROM deadlines WHERE code = ANY($1::text[])", codes)


async def _watch_projector(database: Database, lags: list[Timed]) -> None:
    while True:
        began = time.monotonic()
        await until_projected(database)
        lags.append(Timed(now := time.monotonic(), now - began))
        await asyncio.sleep(0.25)


async def _count_in_log(connection: Connection, codes: Sequence[str]) -> tuple[int, int]:
    """Count these games' orders, and all their events."""
    query = "SELECT CASE WHEN type = $2 THEN data END FROM events WHERE stream = ANY($1::text[])"
    rows = await connection.fetch(query, [game_stream(code) for code in codes], TableCommand.DESCRIPTOR.full_name)
    commands = (decode(data).body for (data,) in rows if data)
    return sum(isinstance(each, TableCommand) and each.HasField("order") for each in commands), len(rows)
