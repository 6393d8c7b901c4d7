"""One community's costly requests leave the services free for another."""

import asyncio

from tests.integration.harness import until


async def test_questions_that_are_held_up_take_one_connection_and_another_community_plays_on(stack, forum, room):
    await room.do("Bo", "roll 1d6")
    async with stack.held_up("LOCK views.results") as blocked:
        tops = [asyncio.create_task(forum.do(f"P{n}", "top")) for n in range(20)]
        await until(blocked)
        await room.do("Bo", "roll 1d6")
        await room.do("Bo", "season")
        assert (len(await blocked()), any(each.done() for each in tops)) == (1, False)
    await asyncio.gather(*tops)
