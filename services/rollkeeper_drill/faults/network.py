"""Cutting and stalling the stack's connections."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from random import Random
from typing import Final

from rollkeeper.bus.sender import ANSWER_SECONDS
from rollkeeper_drill.cluster.cluster import replicas_of
from rollkeeper_drill.cluster.proxy import COMMITTED, PUBLISHED
from rollkeeper_drill.faults.scene import FaultContext
from rollkeeper_drill.waiting import until

# The longest outlasts both the broker's heartbeats and an idle transaction.
_STALLS: Final = (1, 1, 2, 2, 3, ANSWER_SECONDS + 1, ANSWER_SECONDS + 1, 18)


async def cut(scene: FaultContext, random: Random) -> None:
    """Cut a connection. Replies are stalled first, so that work which was done goes unanswered."""
    async with scene.cluster.one_of(replicas_of(), random) as name:
        proxy = random.choice(await until(lambda: scene.cluster.proxies_of(name)))
        with proxy.stalled(replies_only=True):
            await asyncio.sleep(random.uniform(0, 0.3))
            await until(lambda: proxy.in_use)
            proxy.cut()


async def stall(scene: FaultContext, random: Random) -> None:
    async with scene.cluster.one_of(replicas_of(), random) as name:
        with random.choice(await until(lambda: scene.cluster.proxies_of(name))).stalled():
            await asyncio.sleep(random.choice(_STALLS))


async def after_commit(scene: FaultContext, random: Random, *, cutting: bool) -> None:
    """Cut or stall the database's confirmation of a commit, or the reply that the resolver then sends."""
    cluster = scene.cluster
    async with cluster.one_of(replicas_of("resolver", "resolver", "lobby", "projector"), random) as name:
        moments = [(cluster.database_proxies[name], COMMITTED)]
        moments += [(cluster.broker_proxies[name], PUBLISHED)] if name in replicas_of("resolver") else []
        proxy, marker = random.choice(moments)
        async with _kept_busy(scene), proxy.stalled_at(marker):
            if cutting:
                proxy.cut()
            else:
                await asyncio.sleep(ANSWER_SECONDS + 1)


async def cut_off(service: str, scene: FaultContext, random: Random) -> None:
    """Cut a replica off from the broker until the other takes over, so that it returns with a stale cache."""
    cluster, probes = scene.cluster, scene.crowd.probes
    # Were both cut off, neither could take over.
    async with cluster.one_of([f"{service} takeover"], random), cluster.one_of(replicas_of(service), random) as name:
        await probes.all_answer()
        with cluster.broker_proxies[name].severed():
            await probes.all_answer()
        async with _kept_busy(scene), cluster.database_proxies[name].stalled_at(COMMITTED):
            pass
        await probes.all_answer()


@asynccontextmanager
async def _kept_busy(scene: FaultContext) -> AsyncIterator[None]:
    """Keep sending work to every queue, since the games may have none for the one that is being watched."""
    enough = asyncio.Event()

    async def prod() -> None:
        while not enough.is_set():
            await scene.crowd.probes.all_answer()
            await asyncio.sleep(0.2)

    scene.crowd.meanwhile(prod())
    try:
        yield
    finally:
        enough.set()
