import asyncio

from rollkeeper.runtime import drain, health
from rollkeeper.runtime.drain import Drain, uninterrupted
from rollkeeper.runtime.service import report_ready
from tests.support.harness import until


async def test_a_stop_waits_for_the_work_in_hand_starts_no_more_and_ends_readiness():
    stopping, may_finish, done = Drain(), asyncio.Event(), []

    async def work():
        while True:
            async with uninterrupted():
                await may_finish.wait()
                done.append("a piece")

    tasks = [asyncio.create_task(each) for each in (work(), report_ready(), stopping.finished())]
    await until(lambda: not health.lacking())
    stopping.begun.set()
    await until(health.lacking)
    assert not tasks[2].done()
    may_finish.set()
    await tasks[2]
    assert done == ["a piece"]
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def test_a_stop_does_not_wait_for_ever(monkeypatch):
    monkeypatch.setattr(drain, "DRAIN_SECONDS", 0)
    stopping = Drain()
    async with uninterrupted():
        stopping.begun.set()
        await stopping.finished()
        assert stopping.in_hand == 1
