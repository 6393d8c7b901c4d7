"""Losing one of RabbitMQ's three nodes. Only the cluster drill has these."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from random import Random
from typing import Final

from rollkeeper_drill.cluster.machines import Machine
from rollkeeper_drill.faults.scene import FaultContext

# Long enough for the others to give the node up.
_AWAY_SECONDS: Final = 9


@asynccontextmanager
async def _from_whole_to_whole(scene: FaultContext, random: Random) -> AsyncIterator[tuple[Machine, list[Machine]]]:
    """Yield the node to lose, and the others. Before and after, every queue has three running members.

    Services prefer the first node, and it starts as every queue's leader. So that one, or a leader, is lost most often.
    """
    brokers = scene.servers.brokers
    leaders = [queue.leader for queue in await brokers.whole() if queue.name.endswith(".resolver.0")]
    name = random.choice([brokers.machines[0].name, random.choice(leaders), random.choice(brokers.machines).name])
    (lost,) = (machine for machine in brokers.machines if machine.name == name)
    yield lost, [machine for machine in brokers.machines if machine != lost]
    await brokers.whole()
    await scene.crowd.probes.all_answer()


async def _play_on(scene: FaultContext, kind: str) -> None:
    async def resume() -> None:
        with scene.timing(kind):
            await scene.crowd.probes.all_answer()

    await asyncio.gather(resume(), asyncio.sleep(_AWAY_SECONDS))


async def kill_node(scene: FaultContext, random: Random) -> None:
    """Kill a node's process. Its machine resets the connections, so everyone knows at once."""
    cluster = scene.cluster
    async with _from_whole_to_whole(scene, random) as (lost, _):
        with cluster.held_down([lost.name]):
            cluster.kill(lost.name)
            with scene.timing("broker_killed"):
                await scene.crowd.probes.all_answer()
        await cluster.restarted(lost.name)


async def cut_power(scene: FaultContext, random: Random) -> None:
    """Crash a node's machine, which falls silent and loses what it had not synced."""
    room = scene.servers.room
    async with _from_whole_to_whole(scene, random) as (lost, others), AsyncExitStack() as until_restarted:
        with room.partitioned([lost], [*others, room.own]):
            await until_restarted.enter_async_context(scene.cluster.powered_off(lost))
            await _play_on(scene, "broker_power_cut")


async def freeze_node(scene: FaultContext, random: Random) -> None:
    async with _from_whole_to_whole(scene, random) as (lost, _):
        with scene.cluster.frozen(lost.name):
            await _play_on(scene, "broker_frozen")


async def cut_off_node(scene: FaultContext, random: Random) -> None:
    """Cut a node off from the other two. The services still reach it."""
    async with _from_whole_to_whole(scene, random) as (lost, others):
        with scene.servers.room.partitioned([lost], others):
            await _play_on(scene, "broker_cut_off")


async def stall_members(scene: FaultContext, random: Random) -> None:
    """Leave a node's copies of the queues behind, as a partition can. The node works, but delivers nothing."""
    brokers = scene.servers.brokers
    async with _from_whole_to_whole(scene, random) as (lost, others):
        await brokers.hand_over(lost, random.choice(others))
        await brokers.whole()
        await scene.crowd.probes.all_answer()
        async with brokers.members_stalled(lost):
            await _play_on(scene, "broker_behind")
