"""Reading what a stack has used: CPU, memory and disk."""

import os
import platform
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

import psutil

from rollkeeper.store.database import Connection
from rollkeeper_local.supervisor import Supervisor
from rollkeeper_local.throwaway import Throwaway

SERVERS: Final = ("postgres", "rabbitmq")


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
    """With its children, both those that run and those that have ended."""
    parent, used = psutil.Process(supervisor.pid(name)), 0.0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            used += sum(process.cpu_times()[:4])
    return used


def cpu_seconds(stack: Throwaway) -> dict[str, float]:
    """Used so far by each service and server, and by the players, who are this process."""
    used = {replica.service: cpu_seconds_of(stack.supervisor, replica.name) for replica in stack.replicas}
    return used | {name: cpu_seconds_of(stack.supervisor, name) for name in SERVERS} | {"players": own_cpu_seconds()}


def resident_mb(supervisor: Supervisor, name: str) -> float:
    return psutil.Process(supervisor.pid(name)).memory_info().rss / 1e6


async def stored_bytes(connection: Connection) -> dict[str, int]:
    """With their indexes."""
    query = """
        SELECT CASE WHEN schemaname = 'views' THEN 'read_models'
                    WHEN relname IN ('receipts', 'feed_messages') THEN 'kept_for_a_week'
                    ELSE 'log' END,
               sum(pg_total_relation_size(relid))::bigint
        FROM pg_stat_user_tables GROUP BY 1
    """
    return {row[0]: row[1] for row in await connection.fetch(query)}
