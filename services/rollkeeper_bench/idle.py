"""What `rollkeeper up` uses while nobody plays: the servers, every service, the console, the bots and itself."""

import asyncio
import tempfile
import time
from pathlib import Path
from typing import Final, NamedTuple

from rollkeeper.runtime.settings import Settings
from rollkeeper_bench.meters import SERVERS, cpu_seconds_of, own_cpu_seconds, resident_mb
from rollkeeper_local.home import Home
from rollkeeper_local.output import note
from rollkeeper_local.ports import LOOPBACK
from rollkeeper_local.services import SERVICES
from rollkeeper_local.stack import start_stack, supervised

# RabbitMQ is busy for a while after it has started.
_SETTLE_SECONDS: Final = 20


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
