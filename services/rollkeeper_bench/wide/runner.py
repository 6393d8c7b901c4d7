"""Filling an installation, starting it afresh, and playing the script on it."""

import asyncio
import os
import signal
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import count, groupby
from operator import attrgetter
from string import ascii_lowercase
from typing import Final, TypeAlias

from rollkeeper.client import Client
from rollkeeper.runtime.settings import Settings, variable
from rollkeeper_bench.players import COMMUNITY
from rollkeeper_bench.wide.callers import ROLLKEEPER, Callers, Failed
from rollkeeper_bench.wide.installation import ADAPTER, SIZES, Size, fill
from rollkeeper_bench.wide.rpcs import Api
from rollkeeper_bench.wide.script import Block, Kind, Step, read_script
from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home
from rollkeeper_local.output import note
from rollkeeper_local.ports import LOOPBACK
from rollkeeper_local.program import Program
from rollkeeper_local.running import TERMINAL, supervised, token_of
from rollkeeper_local.throwaway import Throwaway, throwaway_stack

# The seconds that each call took, in order.
Timings: TypeAlias = dict[tuple[Kind, str], list[float]]

_CALLS: Final = 5
# They never end, so they are timed until they are ready.
STARTED: Final = ("up", "service")
_RATE_LIMIT: Final = 10_000
_PATIENCE_SECONDS: Final = 240
_LOOK_SECONDS: Final = 0.05


async def run_wide() -> dict[str, Timings]:
    return {name: await time_everything(size, read_script(), _CALLS) for name, size in SIZES.items()}


async def time_everything(size: Size, script: Sequence[Block], calls: int) -> Timings:
    timings: Timings = defaultdict(list)
    async with throwaway_stack(Settings(rate_limit=_RATE_LIMIT), note) as stack:
        note(f"Making an installation of {size.players:,} players...")
        # Under a supervisor of their own, so that they end with their caches.
        async with supervised(Home(stack.home.path / "filling"), note) as supervisor:
            await asyncio.gather(*(supervisor.start(replica.program()) for replica in stack.replicas))
            values = await fill(stack, size)
        note("Timing it...")
        async with supervised(Home(stack.home.path / "starting"), note) as supervisor:
            for replica in stack.replicas:
                began = time.perf_counter()
                await supervisor.start(replica.program())
                timings["command", f"rollkeeper service {replica.service}"].append(time.perf_counter() - began)
        numbers = count(1)
        for has_beacon, blocks in groupby(script, attrgetter("has_beacon")):
            async with _started(stack, values, timings, has_beacon) as (callers, api):
                for block in blocks:
                    for call in range(min(calls, block.calls or calls)):
                        number = next(numbers)
                        values.update(n=str(number), room=f"room-{number}", call=str(call), word=ascii_lowercase[call])
                        await _play(block, callers, api, timings)
    return timings


@asynccontextmanager
async def _started(
    stack: Throwaway, values: dict[str, str], timings: Timings, has_beacon: bool
) -> AsyncIterator[tuple[Callers, Api]]:
    """Run `up` on the stack's servers, in a home of its own."""
    home, gateway = Home(stack.home.path / "home"), stack.gateways[0]
    console = f"{LOOPBACK}:{stack.home.port('console')}"
    home.write_private("rollkeeper.toml", f'community = "{COMMUNITY}"\n')
    env = {name: value for name, value in os.environ.items() if not name.startswith(variable("")) or "CACHE" in name}
    env[variable("home")] = str(home.path)
    given = {name: str(getattr(stack.settings, name)) for name in ("database_url", "broker_url", "keys", "rate_limit")}
    given |= {"listen": gateway, "console_listen": console}
    if has_beacon:
        # Its one relay is a port that is ours, on which nothing listens.
        given |= {"beacon": "quicknet", "beacon_relays": f"http://{LOOPBACK}:{stack.home.port('relay')}"}
    up = Program(
        "up",
        [*ROLLKEEPER, "up"],
        env | {variable(name): value for name, value in given.items()},
        ready_line="Rollkeeper is ready",
        start_timeout=_PATIENCE_SECONDS,
        stop_grace=60,
        orphan_signal=signal.SIGTERM,
    )
    async with supervised(Home(stack.home.path / "running"), note) as supervisor:
        began = time.perf_counter()
        await supervisor.start(up)
        timings["command", "rollkeeper up"].append(time.perf_counter() - began)
        token = await stack.token(ADAPTER._replace(name=values["adapter"]))
        async with Client(gateway, token) as client, Client(gateway, token_of(home, TERMINAL)) as terminal:
            api = Api(client, gateway, token, values)
            async with Callers(api, terminal, f"http://{console}", stack.home.path, env) as callers:
                yield callers, api


async def _play(block: Block, callers: Callers, api: Api, timings: Timings) -> None:
    for written in block.steps:
        who, room, text, wanted = (part.format_map(api.values) for part in written[1:5])
        step = written._replace(who=who, room=room, text=text, wanted=wanted)
        # So that no step is timed with the work that the last one left.
        await api.client.feed_end()
        try:
            seconds = await _time(step, callers)
        except Failed as failure:
            raise LocalError(f"In [{block.title}], `{step.text}` failed: {str(failure)[:2000]}") from None
        if step.is_timed:
            timings[step.kind, written.name].append(seconds)


async def _time(step: Step, callers: Callers) -> float:
    patience = time.monotonic() + _PATIENCE_SECONDS * step.is_awaited
    while True:
        began = time.perf_counter()
        try:
            await callers.take(step)
        except Failed:
            if time.monotonic() >= patience:
                raise
            await asyncio.sleep(_LOOK_SECONDS)
        else:
            return time.perf_counter() - began
