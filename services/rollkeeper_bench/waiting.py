"""The measures of games that wait on deadlines: a crowd of them, a restart, and deadlines falling due."""

import asyncio
import os
import signal
import time
from collections.abc import Sequence
from functools import partial
from typing import Final, NamedTuple

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.durations import SECOND
from rollkeeper.engine.events import decode
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.log import read_streams
from rollkeeper.v1.table_pb2 import PhaseClosed, PhaseOpened
from rollkeeper_bench.copies import WHOLE, Copier, Original, read_original
from rollkeeper_bench.load import stop_clocks, until_projected
from rollkeeper_bench.players import PLAYERS, BenchAdapter, BenchRoom
from rollkeeper_local.errors import LocalError
from rollkeeper_local.throwaway import Throwaway

_ORIGINALS: Final = 10
_LOOK_SECONDS: Final = 0.05
_PATIENCE_SECONDS: Final = 600


class Burst(NamedTuple):
    # From the first deadline until the last round's outcome is committed, and until it is in the feed.
    resolved_s: float
    announced_s: float


async def add_waiting_games(stack: Throwaway, adapter: BenchAdapter, copier: Copier, games: int) -> list[str]:
    codes = await copier.copy(await _awaiting_one_order(stack, adapter, "2d"), games, WHOLE)
    await copier.settle()
    return codes


async def time_a_restart(stack: Throwaway, adapter: BenchAdapter, code: str) -> float:
    """Time from killing every service until an order is accepted in a game that none has loaded."""
    began = time.monotonic()
    for replica in stack.replicas:
        os.kill(stack.supervisor.pid(replica.name), signal.SIGKILL)
    await BenchRoom(adapter.client, code, adapter.tally).defend(code, player=0)
    return time.monotonic() - began


async def time_a_burst(stack: Throwaway, adapter: BenchAdapter, copier: Copier, games: int, *, notice: int) -> Burst:
    """Time the resolution of many deadlines at once. The copies must be made within `notice` seconds."""
    originals = await _awaiting_one_order(stack, adapter, f"{notice}s")
    deadlines = [original.rows["deadlines"][0] for original in originals]
    for deadline in deadlines:
        # A reminder would load the game beforehand.
        deadline["wake_at"] = deadline["due_at"]
    async with stack.database.connection() as connection:
        await stop_clocks(connection, [original.code for original in originals])
        codes = await copier.copy(originals, games, WHOLE)
        first, last = (pick(deadline["due_at"] for deadline in deadlines) for pick in (min, max))
        if stack.database.now() > first or last > first + SECOND:
            raise LocalError("The deadlines could not be set up in time. Run it on a quieter machine.")
        await asyncio.sleep((first - stack.database.now()) / SECOND)
        async with asyncio.timeout(_PATIENCE_SECONDS):
            # A timer that has claimed a deadline moves its wake_at by a few seconds.
            pending = "SELECT true FROM deadlines WHERE wake_at < now() + interval '20 s' AND due_at <= $1 LIMIT 1"
            while await connection.fetchval(pending, last):  # noqa: ASYNC110
                await asyncio.sleep(_LOOK_SECONDS)
        resolved_at = stack.database.now()
        await stop_clocks(connection, codes)
        await until_projected(stack.database)
        burst = Burst((resolved_at - first) / SECOND, (stack.database.now() - first) / SECOND)
        if (closed := await _count_closed(connection, codes)) != games:
            raise LocalError(f"{games:,} deadlines fell due, but the log has {closed:,} closed rounds.")
    return burst


async def worst_lateness_ms(stack: Throwaway, adapter: BenchAdapter, rounds: int) -> float:
    """Measure the longest delay from a deadline to its round's closing, in one game with silent players."""
    room = adapter.room()
    code = await room.open(f"round_time=2s idle_limit=0 max_rounds={rounds}")
    await room.until_over()
    streams = await stack.database.run(partial(read_streams, first_versions={game_stream(code): 1}))
    events = [decode(entry.data) for entry in streams[game_stream(code)]]
    due = [each.body.due_at_us for each in events if isinstance(each.body, PhaseOpened) and each.body.number]
    closed = [each.at for each in events if isinstance(each.body, PhaseClosed)]
    return max(at - due_at for due_at, at in zip(due, closed, strict=True)) / 1000


async def _awaiting_one_order(stack: Throwaway, adapter: BenchAdapter, round_time: str) -> list[Original]:
    rooms = [adapter.room() for _ in range(_ORIGINALS)]
    codes = await asyncio.gather(*(room.open(f"round_time={round_time}") for room in rooms))
    await asyncio.gather(*(room.answer_prompts(PLAYERS - 1) for room in rooms))
    await until_projected(stack.database)
    return [await stack.database.run(partial(read_original, code=code)) for code in codes]


async def _count_closed(connection: Connection, codes: Sequence[str]) -> int:
    query = "SELECT count(DISTINCT stream) FROM events WHERE stream = ANY($1::text[]) AND type = $2"
    return int(await connection.fetchval(query, [*map(game_stream, codes)], PhaseClosed.DESCRIPTOR.full_name))
