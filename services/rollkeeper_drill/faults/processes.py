"""Killing and freezing the stack's processes, and skewing their clocks."""

import asyncio
import re
import time
from contextlib import ExitStack
from random import Random
from typing import Final

from rollkeeper_drill.cluster import proxy
from rollkeeper_drill.cluster.cluster import POSTGRES, RABBITMQ, replicas_of
from rollkeeper_drill.faults.deadlines import near_deadline
from rollkeeper_drill.faults.scene import FaultContext
from rollkeeper_drill.waiting import until

# A quorum queue that was declared just before a crash can come back unusable. That is RabbitMQ's own fault.
_BROKER_SETTLES_SECONDS: Final = 20
# Longer than a service goes without looking at the database's clock.
_SKEW_SECONDS: Final = 11


async def kill_service(service: str, scene: FaultContext, random: Random) -> None:
    async with scene.cluster.one_of(replicas_of(service), random) as name:
        scene.cluster.kill(name)
        await scene.cluster.restarted(name)


async def kill_resolver(scene: FaultContext, random: Random) -> None:
    """Kill a resolver in mid-batch. Half the time it stays down until the other has taken over."""
    cluster, name = scene.cluster, random.choice(replicas_of("resolver"))
    with cluster.held_down([name] if random.random() < 0.5 else []):
        async with (await _at_work(scene, name)).stalled_at(_moment(random)):
            cluster.kill(name)
        with scene.timing("resolver_killed"):
            await scene.crowd.probes.resolvers_answer()
    await cluster.restarted(name)


async def freeze_resolver(scene: FaultContext, random: Random) -> None:
    name = random.choice(replicas_of("resolver"))
    with ExitStack() as until_taken_over:
        async with (await _at_work(scene, name)).stalled_at(_moment(random)):
            until_taken_over.enter_context(scene.cluster.frozen(name))
        with scene.timing("resolver_frozen"):
            await scene.crowd.probes.resolvers_answer()
        # Its games move on, so that it wakes with a stale cache.
        await asyncio.sleep(1)
    await _at_work(scene, name)


async def _at_work(scene: FaultContext, resolver: str) -> proxy.FaultProxy:
    """Wait until a resolver answers a command, which shows that it holds a queue. Return its database proxy."""
    async with scene.cluster.broker_proxies[resolver].stalled_at(proxy.PUBLISHED):
        return scene.cluster.database_proxies[resolver]


def _moment(random: Random) -> re.Pattern[bytes]:
    """Choose a moment: a batch decided, the fences locked, or the batch committed and not yet answered."""
    return random.choice([proxy.BEGUN, proxy.FENCED, proxy.COMMITTED])


async def kill_postgres(scene: FaultContext, random: Random) -> None:
    async with scene.cluster.one_of([POSTGRES], random):
        scene.cluster.kill(POSTGRES)
        await scene.cluster.restarted(POSTGRES)
        await scene.crowd.probes.all_answer()


async def kill_rabbitmq(scene: FaultContext, random: Random, *, keeping_data: bool) -> None:
    cluster = scene.cluster
    async with cluster.one_of([RABBITMQ], random):
        if keeping_data:
            await until(lambda: time.monotonic() > cluster.broker_up_since + _BROKER_SETTLES_SECONDS)
        cluster.broker_keeps_data = keeping_data
        cluster.kill(RABBITMQ)
        await cluster.restarted(RABBITMQ)
        cluster.broker_keeps_data = False
        await scene.crowd.probes.all_answer()


async def kill_everything(scene: FaultContext, random: Random) -> None:
    cluster, servers = scene.cluster, [POSTGRES, RABBITMQ]
    deadline = await near_deadline(scene.crowd, random.choice(scene.crowd.adapters[:-1]))
    with cluster.held_down(replicas_of()):
        with cluster.held_down(servers):
            for name in (*servers, *replicas_of()):
                cluster.kill(name)
            await deadline.pass_by(random)
        await cluster.restarted(*servers)
    await cluster.restarted(*replicas_of())
    await scene.crowd.probes.all_answer()


async def skew_clock(scene: FaultContext, random: Random) -> None:
    """Set a service's clock wrong, perhaps across a restart, and later set it right."""
    # Most often a resolver's, since it stamps the events and sets the deadlines.
    names = replicas_of() + replicas_of("resolver") * 3
    async with scene.cluster.one_of([f"{name} clock" for name in names], random) as clock:
        name = clock.removesuffix(" clock")
        with scene.cluster.skewed(name, random.choice([-60, 60])):
            if random.random() < 0.5:
                # A service reads its machine's clock only as it starts.
                async with scene.cluster.one_of([name], random):
                    scene.cluster.kill(name)
                    await scene.cluster.restarted(name)
            await asyncio.sleep(random.uniform(1, _SKEW_SECONDS))
            await scene.crowd.probes.all_answer()
