import asyncio

from rollkeeper.runtime.turns import SLICE, Turns, paced


async def test_communities_take_turns_however_much_the_first_has_asked_for():
    turns, served = Turns(1), []

    async def work(community):
        async with turns.turn(community):
            await asyncio.sleep(0)
            served.append(community)

    await asyncio.gather(*map(work, "aaaabbc"))
    assert "".join(served) == "abcabaa"


async def test_other_work_runs_between_the_slices_of_a_long_loop():
    done, seen = [], []
    asyncio.get_running_loop().call_soon(lambda: seen.append(len(done)))
    async for number in paced(range(3 * SLICE + 1)):
        done += [number]
    assert (done, seen) == (list(range(3 * SLICE + 1)), [SLICE])
