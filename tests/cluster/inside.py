"""Runs a function in namespaces of its own, and prints its result as JSON: inside.py FUNCTION ARGUMENTS..."""

import asyncio
import json
import os
import sys
from contextlib import suppress
from unittest import mock

from rollkeeper_drill import closing, runner
from rollkeeper_drill.cluster.cluster import running_cluster
from rollkeeper_drill.cluster.machines import enter_namespaces, machine_room
from rollkeeper_drill.faults.plan import CLUSTER_KINDS
from rollkeeper_drill.runner import DrillPlan, run_drill
from rollkeeper_local.output import note


async def power_cut():
    with machine_room() as room:
        disk = room.add("alone").disk
        with (disk.path / "file").open("w", buffering=1) as file:
            file.write("synced\n")
            os.fsync(file.fileno())
            file.write("unsynced\n")
        before = (disk.path / "file").read_text()
        # As if a process were slow to let go of the disk.
        asyncio.get_running_loop().call_later(0.5, os.close, os.open(disk.path, os.O_RDONLY))
        await disk.lose_unsynced()
        return before, (disk.path / "file").read_text()


async def partition():
    async def knock(machine):
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                try:
                    await asyncio.open_connection(machine.address, 1)
                except ConnectionRefusedError:
                    return "refused"
        return "silent"

    with machine_room() as room:
        one, other = room.add("one"), room.add("other")
        with room.partitioned([room.own], [one]):
            during = await knock(one), await knock(other)
        return *during, await knock(one)


async def drill(*faults):
    async with running_cluster(replicated=True) as cluster:
        report = await run_drill(cluster, DrillPlan(faults, seed=1, rooms=["ctf", "classic"], commands_each=40), note)
    return report.as_json()


async def sabotaged(level, fault):
    """Lower synchronous_commit just before the fault. Play may never get over that, so the drill gives up early."""
    kind = CLUSTER_KINDS[fault]

    async def inject(scene, random):
        databases = scene.servers.databases
        async with databases.superuser(await databases.whole()) as connection:
            for setting in (f"synchronous_commit = {level}", "wal_writer_delay = '10s'"):
                await connection.execute(f"ALTER SYSTEM SET {setting}")
            await connection.execute("SELECT pg_reload_conf()")
        await kind.inject(scene, random)

    with (
        mock.patch.dict(CLUSTER_KINDS, {fault: kind._replace(inject=inject)}),
        mock.patch.object(runner, "PATIENCE_SECONDS", 120),
        mock.patch.object(closing, "PATIENCE_SECONDS", 10),
    ):
        return await drill(fault)


if __name__ == "__main__":
    enter_namespaces()
    print(json.dumps(asyncio.run(globals()[sys.argv[1]](*sys.argv[2:]))))
