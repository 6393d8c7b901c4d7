"""Storing a feed in runs of messages, and what its reader keeps of names and addresses."""

from contextlib import aclosing

import pytest

from rollkeeper.store.eventlog import checkpoints, feeds
from rollkeeper.store.operations import health
from rollkeeper.store.read_models.deliveries import AddressBook
from tests.support.harness import said


@pytest.fixture
async def connection(database):
    async with database.connection() as connection:
        yield connection


def numbered(numbers, adapter="irc"):
    return [feeds.Outgoing(adapter, "BCDFG", n, "club", "ana", False, b"", team="red") for n in numbers]


async def pages(connection, after=0, adapter="irc"):
    found = []
    while page := await feeds.read(connection, adapter, after):
        found.append(page)
        after = page.through
    return found


async def versions(connection, after=0, adapter="irc"):
    return {at: each.version for page in await pages(connection, after, adapter) for at, each in page.messages.items()}


async def test_a_feed_is_read_in_order_from_any_position_and_in_pages(connection):
    await feeds.post(connection, numbered(range(1, 4)))
    await feeds.post(connection, [*numbered([1], "web"), *numbered(range(4, 1001)), *numbered([2], "web")])

    for after in (0, 2, 3, 252, 253, 999, 1000):
        assert list((await versions(connection, after)).items()) == [(n, n) for n in range(after + 1, 1001)]
    read = await pages(connection)
    assert max(len(page.messages) for page in read) <= 500
    assert [page.has_more for page in read] == [True] * (len(read) - 1) + [False]
    assert await versions(connection, adapter="web") == {1: 1, 2: 2}
    rows = await connection.fetch("SELECT adapter, count(*) FROM feed_messages GROUP BY 1")
    assert dict(rows) == {"irc": 5, "web": 2}
    assert await feeds.purged_through(connection, "irc") == 0


async def test_parking_takes_only_its_own_messages_out_of_a_run(connection):
    await connection.execute("INSERT INTO adapters VALUES ('irc', 'irc', NULL, true)")
    await feeds.post(connection, numbered(range(1, 7)))
    await feeds.post(connection, numbered(range(7, 10)))
    await feeds.park(connection, "irc", {2: "closed", 3: "closed", 5: "banned", 7: "closed", 99: "closed"})
    await feeds.park(connection, "irc", {2: "closed", 3: "banned"})
    await feeds.acknowledge(connection, "irc", "", 8)

    assert await versions(connection) == {n: n for n in range(1, 10)}
    assert [each[:3] for each in await feeds.parked(connection)] == [("irc", "banned", 2), ("irc", "closed", 2)]
    assert (await health.of_adapter(connection, "irc"))[-2:] == (1, {"banned": 2, "closed": 2})

    assert [await feeds.post_again(connection, "irc", "closed") for _ in range(2)] == [2, 0]
    assert await versions(connection) == {n: n for n in (1, 3, 4, 5, 6, 8, 9)} | {10: 2, 11: 7}
    assert [each.team for each in (await feeds.read(connection, "irc", 8)).messages.values()] == ["red", "", ""]


async def test_an_address_is_looked_up_once_until_it_changes(connection):
    book = AddressBook("irc")

    async def reached():
        await book.look_up(connection, await feeds.read(connection, "irc", 0))
        return book.people.get("ana")

    await feeds.post(connection, numbered([1]))
    assert await reached() is None
    await connection.execute("INSERT INTO accounts VALUES ('club', 'irc', 'b', 'ana', 'Ana', 'ana')")
    await connection.execute("INSERT INTO accounts VALUES ('club', 'irc', 'a', 'other', 'Ann', 'ann')")
    assert await reached() == ("b", "Ana")

    await connection.execute("UPDATE accounts SET name = name, role = 2")
    await book.look_up(None, await feeds.read(connection, "irc", 0))

    await connection.execute("UPDATE accounts SET name = 'Anna' WHERE account = 'b'")
    assert await reached() == ("b", "Anna")
    await connection.execute("UPDATE accounts SET person = 'ana'")
    assert await reached() == ("a", "Ann")
    await connection.execute("DELETE FROM accounts")
    assert await reached() is None


async def test_a_name_that_the_gateway_has_shown_is_not_shown_once_it_is_forgotten(forum):
    await forum.open("classic", "Qzorba", "Ana")
    assert "Qzorba" in await forum.heard()
    await forum.do("Qzorba", "forget me")
    await forum.do("Qzorba", "forget me confirm")

    end, again = await forum.client.feed_end(), []
    async with aclosing(forum.client.feed("from the start")) as feed:
        async for batch in feed:
            again += map(said, batch.deliveries)
            if batch.through >= end:
                break
    assert "(forgotten)" in " ".join(again)
    assert "Qzorba" not in " ".join(again)


async def test_a_reader_takes_whole_commands_in_order_and_each_once(connection):
    await connection.execute("""
        INSERT INTO events SELECT n, n, p, n % 3 = 0, 'resolver', 'game:' || p, '', '', '', ''
        FROM generate_series(0, 1) AS p, generate_series(1, 3 + 6 * p) AS n;
        UPDATE heads SET position = 3 + 6 * partition WHERE log = 'resolver' AND partition < 2
    """)
    await checkpoints.register(connection, "reader", "resolver")

    async def take(about):
        events, has_more = await checkpoints.take_unread(connection, "reader", "resolver", about)
        return [(each.partition, each.position) for each in events], has_more

    assert await take(1) == ([(0, 1), (0, 2), (0, 3), (1, 1), (1, 2), (1, 3)], True)
    assert await take(4) == ([(1, n) for n in range(4, 10)], False)
    assert await take(4) == ([], False)
