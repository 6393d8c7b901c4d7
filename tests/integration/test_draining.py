import asyncio
import os
import signal
from contextlib import asynccontextmanager

import pytest

from rollkeeper.store.eventlog.log import partition_of
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_local.program import SERVICES
from tests.integration.test_faults import FOUR, orders_logged
from tests.support.harness import until


def terminate(stack, service):
    """Gives a function that lists what the service has logged since its SIGTERM."""
    before = len(stack.logged(service))
    os.kill(stack.supervisor.pid(service), signal.SIGTERM)
    return lambda: [line["event"] for line in stack.logged(service)[before:]]


async def stops_cleanly_and_returns(events):
    await until(lambda: "ready" in events())
    assert "stopped" in events()
    assert "stopping with work unfinished" not in events()


@asynccontextmanager
async def commits_held_up(stack, room):
    """Gives a function that waits for a commit to get stuck, and gives its transaction."""
    stuck = "SELECT backend_xid::text FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))"
    async with stack.database.connection() as connection, connection.transaction():
        lock = "SELECT FROM heads WHERE log = 'resolver' AND partition = $1 FOR UPDATE"
        await connection.execute(lock, partition_of(f"game:{room.code}"))
        yield lambda: until(lambda: stack.sql(stuck, connection.get_server_pid()))


# It starts every service again, one at a time.
@pytest.mark.timeout(900)
@pytest.mark.slow
async def test_a_rolling_restart_under_load_fails_no_command(stack, room):
    players = [f"Player {n}" for n in range(8)]
    await room.start("hunger-games round_time=1h", "Silent", *players)
    restarted, accepted = False, 0

    async def keep_ordering(player):
        nonlocal accepted
        while not restarted:
            await room.do(player, "attack Silent")
            accepted += 1
            await asyncio.sleep(0.1)

    async with asyncio.TaskGroup() as load:
        for player in players:
            load.create_task(keep_ordering(player))
        for service in SERVICES:
            await until(lambda before=accepted: accepted > before)
            await stops_cleanly_and_returns(terminate(stack, service))
        restarted = True

    await room.do("Host", "abort")
    await room.hears("aborts")
    assert await orders_logged(room) == accepted


async def test_a_resolver_that_is_told_to_stop_commits_the_batch_in_hand(stack, room):
    await room.start("hunger-games", *FOUR)
    async with commits_held_up(stack, room) as stuck:
        ordering = asyncio.create_task(room.do("Ana", "attack Bo"))
        [(transaction,)] = await stuck()
        events = terminate(stack, "resolver")
        await until(lambda: {"draining", "stopped"} & set(events()))
    await asyncio.gather(ordering, stops_cleanly_and_returns(events))

    assert (await stack.sql("SELECT pg_xact_status($1::text::xid8)", transaction))[0][0] == "committed"


async def test_a_gateway_that_is_told_to_stop_answers_what_it_has_taken(stack, room):
    await room.start("hunger-games", *FOUR)
    request = room.request("Ana", "attack Bo", id="only-once", sent_at_us=room.client.now())
    async with commits_held_up(stack, room) as stuck:
        # Below `send`, which would hide a broken stream by sending again.
        ordering = asyncio.create_task(room.client._converse().ask(request))
        await stuck()
        events = terminate(stack, "gateway")
        await until(lambda: {"draining", "stopped"} & set(events()))
    await stops_cleanly_and_returns(events)

    reply = await ordering
    # On a slow machine, the gateway's wait for the resolver may have run out. That too is an answer.
    assert reply.status == pb.STATUS_ACCEPTED or reply.code == "unavailable"


async def test_hosting_is_not_answered_until_the_game_can_be_joined(stack, room):
    request = room.request("Host", "host classic", id="hosting", sent_at_us=room.client.now())
    with stack.frozen("projector"):
        assert (await room.client._converse().ask(request)).status == pb.STATUS_RETRY
    assert (await room.client.send(request, timeout=90)).status == pb.STATUS_ACCEPTED
    await room.do("Ana", "join")
