"""What an order does without: the counts of work that keep it quick, and what must hold all the same."""

import asyncio
from functools import partial
from unittest import mock

import pytest

from rollkeeper.bus.sender import UNAVAILABLE
from rollkeeper.engine.decision import Decision
from rollkeeper.store.database import open_database
from rollkeeper.store.eventlog import wakeups
from rollkeeper.store.eventlog import writer as writing
from rollkeeper.store.eventlog.writer import Writer
from rollkeeper.v1.table_pb2 import Start, TableCommand
from rollkeeper_resolver.games import Games
from tests.support.harness import said, until
from tests.support.writing import command, opening


@pytest.fixture
async def alone(database, monkeypatch):
    """A pool of one connection, whose clock is not set again, and to which every command is young."""
    monkeypatch.setattr(writing, "_TOO_YOUNG_TO_REPEAT", 10**12)
    async with open_database(database.url, 1) as own:
        monkeypatch.setattr(own, "set_clock", mock.AsyncMock())
        yield own


@pytest.fixture
def sent(alone):
    return partial(command, alone)


@pytest.fixture
async def writer(alone, sent):
    """With Ana, Bo and Cy in round 1."""
    writer = Writer(alone, "resolver", Games(b"k" * 32), 100)
    joins = [sent(name, join_words="") for name in ("Ana", "Bo", "Cy")]
    await writer.handle([opening(), *joins, sent("Host", table=TableCommand(start=Start()))])
    await writer.notifier.flush()
    return writer


async def test_an_order_that_leaves_its_round_open_is_one_statement(alone, writer, sent):
    queries = []
    async with alone.connection() as connection:
        connection.add_query_logger(lambda record: queries.append(record.query))
    (outcome,) = await writer.handle([sent("Ana", order_words="attack Bo")])
    await asyncio.sleep(0)
    assert not outcome.reply.code
    assert ["INSERT INTO events" in each for each in queries] == [True]


async def test_a_quick_repeat_gets_its_first_answer_and_costs_no_cache(alone, writer, sent):
    await writer.handle([sent("Ana", order_words="attack Bo")])
    (first,) = await writer.handle([order := sent("Bo", order_words="attack Ana")])
    with mock.patch.object(Games, "load", side_effect=AssertionError):
        again, last = await writer.handle([order, sent("Cy", order_words="attack Bo")])
        # By now it would be late.
        (later,) = await writer.handle([order])
    assert first == again == later
    assert not last.reply.code
    closed = "SELECT count(*) FROM events WHERE type LIKE '%PhaseClosed'"
    assert await alone.run(lambda connection: connection.fetchval(closed)) == 1


async def test_a_quick_repeat_gets_its_first_answer_even_if_deciding_it_again_would_fail(writer, sent):
    (first,) = await writer.handle([order := sent("Ana", order_words="attack Bo")])
    with mock.patch.object(Games, "decide", side_effect=KeyError):
        assert await writer.handle([order]) == [first]


async def test_a_quick_repeat_gets_its_first_answer_even_if_a_new_command_would_have_to_wait(writer, sent):
    async def busy(_, connection, stream, *rest):
        return Decision(stream.state, UNAVAILABLE)

    (first,) = await writer.handle([order := sent("Ana", order_words="attack Bo")])
    with mock.patch.object(Games, "decide", busy):
        again, new = await writer.handle([order, sent("Bo", order_words="attack Ana")])
    assert (again, new.reply) == (first, UNAVAILABLE)


async def test_quick_repeats_of_a_command_that_breaks_the_rules_quarantine_no_game(writer, sent):
    order, rule = sent("Ana", order_words="attack Bo"), Games._rule

    def failing_orders(games, game, table, labels, command, now):
        assert not command.order_words
        return rule(games, game, table, labels, command, now)

    with mock.patch.object(Games, "_rule", failing_orders):
        for _ in range(4):
            await writer.handle([order])
    (outcome,) = await writer.handle([sent("Bo", order_words="attack Ana")])
    assert not outcome.reply.code


async def test_readers_are_woken_at_once_for_a_result_and_not_for_each_order(writer, sent, monkeypatch):
    monkeypatch.setattr(wakeups, "_GATHERING_SECONDS", 3600)
    monkeypatch.setattr(wakeups, "wake", wake := mock.AsyncMock())
    notifying = asyncio.create_task(writer.notifier.run())
    for who, whom in (("Ana", "Bo"), ("Bo", "Cy"), ("Cy", "Ana")):
        assert not wake.called
        await writer.handle([sent(who, order_words=f"attack {whom}")])
    await until(lambda: asyncio.sleep(0, wake.called))
    notifying.cancel()
    assert [call.args[1] for call in wake.call_args_list].count("resolver") == 1


async def test_readers_are_woken_for_a_lone_order_too(writer, sent, monkeypatch):
    monkeypatch.setattr(wakeups, "wake", wake := mock.AsyncMock())
    notifying = asyncio.create_task(writer.notifier.run())
    await writer.handle([sent("Ana", order_words="attack Bo")])
    await until(lambda: asyncio.sleep(0, wake.called))
    notifying.cancel()
    assert [call.args[1] for call in wake.call_args_list] == ["resolver"]


async def test_a_name_that_a_reply_has_just_shown_is_gone_from_the_next_once_it_is_forgotten(forum):
    await forum.start("hunger-games round_time=1h", "Ana", "Bo", "Cy", "Xyzzia")
    order = forum.request("Ana", "attack Xyzzia", id="order", sent_at_us=forum.client.now(), game=forum.code)
    assert "Xyzzia" in said(await forum.client.send(order))
    await forum.say("Xyzzia", "forget me")
    await forum.do("Xyzzia", "forget me confirm")
    repeat = await forum.client.send(order)
    assert not repeat.code
    assert "Xyzzia" not in said(repeat)
