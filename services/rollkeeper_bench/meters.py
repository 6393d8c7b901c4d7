"""Measuring what a stack uses: CPU, memory and disk, at work and while idle."""

import asyncio
import os
import platform
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final, NamedTuple

import psutil

from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import Connection
from rollkeeper_local.home import Home
from rollkeeper_local.output import note
from rollkeeper_local.ports import LOOPBACK
from rollkeeper_local.program import SERVICES
from rollkeeper_local.running import supervised
from rollkeeper_local.stack import start_stack
from rollkeeper_local.supervisor import Supervisor
from rollkeeper_local.throwaway import Throwaway

SERVERS: Final = ("postgres", "rabbitmq")
# RabbitMQ is busy for a while after it has started.
_SETTLE_SECONDS: Final = 20


def percentile(ordered: Sequence[float], rank: int) -> float:
    return ordered[min(len(ordered) * rank // 100, len(ordered) - 1)]


def machine() -> str:
    models = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
    model = next(models, platform.machine()).rpartition(": ")[2]
    memory = psutil.virtual_memory().total / 2**30
    return f"{len(os.sched_getaffinity(0))} cores of {model}, {memory:.0f} GB, Python {platform.python_version()}"


def own_cpu_seconds() -> float:
    return sum(os.times()[:2])


def cpu_seconds_of(supervisor: Supervisor, name: str) -> float:
    """Return the CPU time of a process and its children, running or ended."""
    parent, used = psutil.Process(supervisor.pid(name)), 0.0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            used += sum(process.cpu_times()[:4])
    return used


def cpu_seconds(stack: Throwaway) -> dict[str, float]:
    """Return the CPU time of each service and server, and of the players, who are this process."""
    used = {replica.service: cpu_seconds_of(stack.supervisor, replica.name) for replica in stack.replicas}
    return used | {name: cpu_seconds_of(stack.supervisor, name) for name in SERVERS} | {"players": own_cpu_seconds()}


def resident_mb(supervisor: Supervisor, name: str) -> float:
    return psutil.Process(supervisor.pid(name)).memory_info().rss / 1e6


async def stored_bytes(connection: Connection) -> dict[str, int]:
    """Return the size of each group of tables, with their indexes."""
    query = """
        SELECT CASE WHEN schemaname = 'views' THEN 'read_models'
                    WHEN relname IN ('receipts', 'feed_messages') THEN 'kept_for_a_week'
                    ELSE 'log' END,
               sum(pg_total_relation_size(relid))::bigint
        FROM pg_stat_user_tables GROUP BY 1
    """
    return {row[0]: row[1] for row in await connection.fetch(query)}


class Idle(NamedTuple):
    percent_of_a_core: dict[str, float]
    resident_mb: dict[str, float]


async def measure_idle(seconds: float, settle: float = _SETTLE_SECONDS) -> Idle:
    with tempfile.TemporaryDirectory(prefix="rollkeeper-") as folder:
        home = Home(Path(folder))
        async with supervised(home, note) as supervisor:
            # Not the usual ports, which an installation may be about to want.
            gateway, console = (f"{LOOPBACK}:{home.port(name)}" for name in ("gateway", "console"))
            await start_stack(home, supervisor, Settings(listen=gateway, console_listen=console))

            def used() -> dict[str, float]:
                return {name: cpu_seconds_of(supervisor, name) for name in (*SERVICES, *SERVERS)}

            await asyncio.sleep(settle)
            before, began = used() | {"supervisor": own_cpu_seconds()}, time.monotonic()
            await asyncio.sleep(seconds)
            after, took = {"supervisor": own_cpu_seconds()} | used(), time.monotonic() - began
            return Idle(
                {name: 100 * (after[name] - before[name]) / took for name in before},
                {name: resident_mb(supervisor, name) for name in SERVICES},
            )
