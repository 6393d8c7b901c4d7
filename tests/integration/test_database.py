"""Sharing a pool's connections, one of which is kept back between uses."""

import asyncio

import asyncpg
import pytest

from rollkeeper.store.database import open_database


@pytest.fixture
async def alone(database):
    async with open_database(database.url, 1) as own:
        yield own


def backend(connection):
    return connection.fetchval("SELECT pg_backend_pid()")


async def test_all_who_wait_for_one_connection_get_it(alone):
    assert len(set(await asyncio.gather(*(alone.run(backend) for _ in range(20))))) == 1


async def test_a_connection_that_is_dropped_between_uses_is_replaced(alone, database):
    closed = asyncio.Event()
    async with alone.connection() as connection:
        first = await backend(connection)
        connection.add_termination_listener(lambda _: closed.set())
    await database.run(lambda other: other.execute("SELECT pg_terminate_backend($1)", first))
    await closed.wait()
    assert await alone.run(backend) != first


async def test_a_transaction_that_is_left_open_is_not_handed_on(alone):
    await alone.run(lambda connection: connection.execute("BEGIN"))
    async with alone.connection() as connection:
        assert not connection.is_in_transaction()


async def test_a_services_first_query_with_arrays_asks_nothing_about_their_types(database, monkeypatch):
    async with open_database(database.url, 1, for_lookups=True) as own:
        monkeypatch.delattr(asyncpg.Connection, "_introspect_types")
        query = "SELECT $1::bigint[], $2::bytea[], $3::timestamptz[]"
        assert tuple(await own.run(lambda each: each.fetchrow(query, [1], [b"a"], [2]))) == ([1], [b"a"], [2])
