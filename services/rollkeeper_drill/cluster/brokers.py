"""Three RabbitMQ nodes in one cluster, each on a machine of its own."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from rollkeeper_drill.cluster.machines import Machine, MachineRoom
from rollkeeper_local.errors import LocalError
from rollkeeper_local.files import make_folders, write_atomically
from rollkeeper_local.home import Home
from rollkeeper_local.install import ensure_servers
from rollkeeper_local.program import SERVER_TIER, Program
from rollkeeper_local.rabbitmq import ERLANG_ARGUMENTS, READY_LINE, Node, environment
from rollkeeper_local.supervisor import Supervisor

NODES: Final = 3
# The production overlay has the same. By default a silent node keeps its consumers, and so their queues, for a minute.
SETTINGS: Final = {
    "net_ticktime": 6,
    "raft.adaptive_failure_detector.poll_interval": 1000,
    "quorum_queue.continuous_membership_reconciliation.enabled": "true",
    "quorum_queue.continuous_membership_reconciliation.target_group_size": NODES,
}
# A call to a silent node waits this long for a new connection, and by default 7 seconds.
SETUP_TIME: Final = ("-kernel", "net_setuptime", "2")

_AMQP_PORT, _EPMD_PORT, _NODE_PORT = 5672, 4369, 25672
# For each quorum queue, in Erlang: its name, its leader, and the members that are running.
_DESCRIBE_QUEUES: Final = """
    lists:flatten([
        io_lib:format("<~s ~s ~s>", [Name, Leader, lists:join(",", [atom_to_list(Node) || Node <- Online])])
        || Queue <- rabbit_amqqueue:list_by_type(quorum),
           [{name, {_, _, _, Name}}, {leader, Leader}, {online, Online}]
               <- [rabbit_quorum_queue:info(Queue, [name, leader, online])]]).
"""
# Does something with each queue of commands, and with its member on this node.
_FOR_EACH_MEMBER: Final = """
    [{} || Queue <- rabbit_amqqueue:list_by_type(quorum), {{Member, Leader}} <- [amqqueue:get_pid(Queue)],
        re:run(atom_to_list(Member), "[.][0-9]+$") =/= nomatch].
"""


class QuorumQueue(NamedTuple):
    name: str
    # By the names of their machines. The leader's is empty during an election.
    leader: str
    online: frozenset[str]


@dataclass(frozen=True)
class Brokers:
    machines: Sequence[Machine]
    url: str
    _prefix: Path

    async def queues(self, asking: Machine) -> list[QuorumQueue]:
        """Return the quorum queues, as one node sees them."""
        answer = await self._evaluate(asking, _DESCRIBE_QUEUES)
        names = {_node_on(machine).name: machine.name for machine in self.machines}
        return [
            QuorumQueue(name, names.get(leader, ""), frozenset(names[each] for each in online.split(",") if each))
            for name, leader, online in re.findall(r"<(\S+) (\S*) (\S*)>", answer)
        ]

    async def whole(self) -> list[QuorumQueue]:
        """Wait until every node sees every queue with a leader and three running members, and return the queues."""
        while True:
            seen = await asyncio.gather(*map(self.queues, self.machines))
            if all(seen) and all(queue.leader and len(queue.online) == NODES for each in seen for queue in each):
                return seen[0]
            await asyncio.sleep(0.5)

    async def hand_over(self, machine: Machine, successor: Machine) -> None:
        """Give another node the lead of each queue of commands that this one leads."""
        transfer = f"rabbit_quorum_queue:transfer_leadership(Queue, '{_node_on(successor).name}')"
        await self._evaluate(machine, _FOR_EACH_MEMBER.format(f"Leader =:= node() andalso {transfer}"))

    @asynccontextmanager
    async def members_stalled(self, machine: Machine) -> AsyncIterator[None]:
        """Stop this node's members of the queues of commands from following their leaders."""
        await self._evaluate(machine, _FOR_EACH_MEMBER.format("Leader =:= node() orelse sys:suspend(Member)"))
        yield
        await self._evaluate(machine, _FOR_EACH_MEMBER.format("sys:resume(Member)"))

    async def _evaluate(self, machine: Machine, erlang: str) -> str:
        node = _node_on(machine)
        process = await asyncio.create_subprocess_exec(
            self._prefix / "lib" / "erlang" / "bin" / "erl_call",
            *("-address", f"{node.address}:{node.node_port}", "-R", "-timeout", "60", "-e"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            env={"HOME": str(node.folder)},
        )
        answer = (await process.communicate(erlang.encode()))[0].decode()
        if not answer.startswith("{ok"):
            raise LocalError(f"{machine.name} did not answer: {answer}")
        return answer


async def start_brokers(home: Home, supervisor: Supervisor, room: MachineRoom) -> Brokers:
    prefix = await ensure_servers()
    machines = [room.add(f"rabbitmq-{number}") for number in range(NODES)]
    settings = SETTINGS | {
        "cluster_formation.peer_discovery_backend": "classic_config",
        **{f"cluster_formation.classic_config.nodes.{n}": _node_on(each).name for n, each in enumerate(machines)},
        "disk_free_limit.absolute": "10MB",
    }
    start = partial(_start_node, home, supervisor, prefix, settings)
    await asyncio.gather(*map(start, machines))
    # RabbitMQ does not sync the feature flags that its first boot writes, and cannot boot with that file empty.
    await asyncio.to_thread(os.sync)
    return Brokers(machines, ",".join(_node_on(machine).url(home) for machine in machines), prefix)


def _node_on(machine: Machine) -> Node:
    folder = machine.disk.path / "rabbitmq"
    return Node(f"rollkeeper@{machine.address}", folder, machine.address, _AMQP_PORT, _EPMD_PORT, _NODE_PORT)


async def _start_node(
    home: Home, supervisor: Supervisor, prefix: Path, settings: Mapping[str, object], machine: Machine
) -> None:
    node = _node_on(machine)
    make_folders(node.folder)
    for name, text in node.files(home, settings).items():
        write_atomically(node.folder / name, text)
    epmd = machine.inside(node.epmd_command(prefix))
    await supervisor.start(Program(f"{machine.name}-epmd", epmd, {}, node.epmd_is_listening, tier=SERVER_TIER - 1))
    await supervisor.start(
        Program(
            machine.name,
            # With no name, or the VM would start distribution before RabbitMQ has read `net_ticktime`.
            machine.inside([prefix / "bin" / "erl", *ERLANG_ARGUMENTS, *SETUP_TIME]),
            # No port is pinned, since peer discovery starts a second VM.
            environment(prefix, node) | {"RABBITMQ_USE_LONGNAME": "true", "ERL_AFLAGS": "-start_epmd false"},
            ready_line=READY_LINE,
            start_timeout=240,
            cwd=node.folder,
            tier=SERVER_TIER,
            stop_grace=0,
        )
    )
