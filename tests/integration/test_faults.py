import asyncio
from dataclasses import replace

import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_local.stack import service_program
from tests.support.harness import running_stack, said, until

FOUR = ("Ana", "Bo", "Cy", "Dee")


async def orders_logged(room):
    bundle = read_bundle(await room.client.export(room.code))
    assert verify(bundle).rules_unchecked == ""
    return sum("order" in record.shown()["body"] for record in bundle.events)


@pytest.mark.parametrize("service", ["gateway", "resolver", "projector"])
async def test_a_service_killed_with_orders_in_flight_loses_and_repeats_nothing(stack, room, service):
    players = [f"Player {n}" for n in range(20)]
    await room.start("hunger-games", *players)
    sending = [asyncio.create_task(room.do(name, "attack #1")) for name in players[1:]]
    await asyncio.wait(sending, return_when=asyncio.FIRST_COMPLETED)
    stack.kill(service)
    await asyncio.gather(*sending, room.do(players[0], "attack #2"))
    await room.hears("Round 2.")
    await room.do("Host", "abort")

    assert await orders_logged(room) == 20
    assert (await room.heard()).count("Round 2.") == 1


async def test_a_hosted_game_reaches_the_resolver_although_the_lobby_dies_in_between(stack, room):
    with stack.frozen("resolver"):
        codes = len(await stack.sql("SELECT FROM game_codes"))
        hosting = asyncio.create_task(room.do("Host", "host classic"))
        await until(lambda: stack.sql("SELECT FROM game_codes OFFSET $1", codes))
        stack.kill("lobby")
        stack.kill("resolver")
    code = (await hosting).game
    await room.hears(f"is hosting Classic ({code})")
    await room.do("Ana", "join")
    assert (await room.heard()).count("is hosting") == 1


async def test_a_deadline_outlives_the_timer(stack, room):
    with stack.frozen("timer"):
        await room.start("hunger-games round_time=1s", *FOUR)
        stack.kill("timer")
    await room.hears("Time is up.")


async def test_play_goes_on_when_every_database_connection_is_cut(stack, room):
    await room.start("hunger-games", *FOUR)
    await room.do("Ana", "attack Bo")
    await stack.sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    await room.do("Bo", "attack Ana")
    await room.do("Host", "abort")
    await room.hears("aborts")
    assert await orders_logged(room) == 2


async def test_ones_own_order_shows_while_the_projector_is_stopped(stack, room):
    await room.start("hunger-games", *FOUR)
    with stack.frozen("projector"):
        await room.do("Ana", "attack Bo")
        assert "Your order: attack Bo." in said(await room.do("Ana", "orders"))


async def test_a_game_whose_rules_keep_failing_is_quarantined_and_can_be_aborted(stack, room):
    async with stack.room() as bystander:
        await bystander.start("hunger-games", *FOUR)
        await room.start("bad-rules", *FOUR)
        for _ in range(3):
            failed, other = await asyncio.gather(room.say("Host", "close"), bystander.say("Ana", "attack Bo"))
            assert (failed.code, other.status) == ("failed", pb.STATUS_ACCEPTED)

    await room.hears("is stopped because its rules keep failing")
    assert (await room.say("Ana", "attack Bo")).code == "quarantined"
    assert not await stack.sql("SELECT FROM deadlines WHERE code = $1", room.code)
    stack.kill("resolver")
    await room.do("Host", "abort")
    await room.do("Host", "host classic")


async def test_a_game_that_cannot_be_narrated_is_parked_and_holds_up_no_other(stack, room):
    await room.start("bad-words", *FOUR)
    await room.do("Ana", "attack Bo")
    await room.do("Host", "close")
    await room.hears("can no longer tell all of game")
    assert (await stack.sql("SELECT parked FROM views.games WHERE code = $1", room.code))[0][0]

    await room.do("Host", "abort")
    await room.start("hunger-games", "Ana", "Bo")
    await room.hears("wins Hunger Games")


async def test_a_replica_covers_a_queue_that_has_no_consumer_and_hands_it_back(servers, tmp_path):
    split = {"ROLLKEEPER_QUEUES": "2", "ROLLKEEPER_REPLICAS": "2"}
    async with running_stack(servers, tmp_path, **split) as stack, stack.room() as room:

        async def play_on_both_queues():
            queues = set()
            while len(queues) < 2:
                await room.start("hunger-games", "Ana", "Bo", "Cy")
                assert (await room.play_out()).stage == pb.STAGE_FINISHED
                rows = await stack.sql("SELECT partition % 2 FROM events WHERE stream = $1", f"game:{room.code}")
                queues.add(rows[0][0])

        def first_replica_has(event):
            return [line["queue"][-1] for line in stack.logged("resolver") if line["event"] == event]

        assert await until(lambda: first_replica_has("covering a queue")) == ["1"]
        await until(lambda: any(line["event"] == "covering a queue" for line in stack.logged("lobby")))
        await play_on_both_queues()

        program = service_program(stack.settings, "resolver")
        second = replace(program, name="second", env={**program.env, **split, "ROLLKEEPER_REPLICA": "1"})
        await stack.supervisor.start(second)
        assert await until(lambda: first_replica_has("handed a queue back")) == ["1"]
        await play_on_both_queues()
