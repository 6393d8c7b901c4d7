import asyncio

from rollkeeper.v1 import gateway_pb2 as pb
from tests.support.harness import command, said

PLAYERS = ("Ana", "Bo", "Cy", "Dee", "Eli", "Flo")


async def read_models(stack, codes):
    tables = ("games", "rooms", "seats", "rolls", "battles")
    query = "SELECT * FROM views.{} WHERE code = ANY($1) ORDER BY 1, 2"
    return {table: [dict(row) for row in await stack.sql(query.format(table), codes)] for table in tables}


async def rebuild(stack):
    status, output = await command("rebuild", env=stack.env)
    assert (status, output[:28]) == (0, "Rebuilt the read models from")


async def test_queries_use_the_read_models_and_a_rebuild_mends_them_without_repeating_a_message(stack, room):
    await room.start("hunger-games", *PLAYERS)
    await room.do("Ana", "attack Bo")
    await room.do("Host", "close")
    await room.do("Cy", "attack Dee")
    messages = (await room.heard()).count("\n")
    before = await read_models(stack, [room.code])
    assert all(before.values())
    assert "The last battle: Ana against Bo" in said(await room.do("Cy", "status"))
    assert "The battle: Ana against Bo" in said(await room.do("Cy", "proof 1"))

    for table in before:
        await stack.sql(f"DELETE FROM views.{table} WHERE code = $1", room.code)
    assert (await room.say("Cy", "status")).code == "no_game"
    await rebuild(stack)

    assert await read_models(stack, [room.code]) == before
    assert "Your order: attack Dee" in said(await room.do("Cy", "orders", room=""))
    assert (await room.heard()).count("\n") == messages


async def test_games_run_through_rebuilds_and_end_with_the_same_read_models(stack, room):
    async def rebuild_twice():
        await rebuild(stack)
        await rebuild(stack)

    rebuilding, codes = asyncio.create_task(rebuild_twice()), []
    while not rebuilding.done():
        await room.start("classic", *PLAYERS)
        assert (await room.play_out()).stage == pb.STAGE_FINISHED
        codes.append(room.code)
    await rebuilding

    assert (await room.heard()).count("wins Classic!") == len(codes)
    live = await read_models(stack, codes)
    await rebuild(stack)
    assert await read_models(stack, codes) == live
    assert [line for line in stack.logged("projector") if line["event"] == "crashed"] == []
