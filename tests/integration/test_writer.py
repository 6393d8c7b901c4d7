"""The resolver's writer on real Postgres, with no broker, so that each race can be staged exactly."""

from functools import partial
from unittest import mock

import asyncpg
import pytest

from rollkeeper.durations import MINUTE, SECOND
from rollkeeper.runtime.settings import SetupError
from rollkeeper.store.database import open_database
from rollkeeper.store.eventlog import deadlines
from rollkeeper.store.eventlog.batch import Batch
from rollkeeper.store.eventlog.log import Stretch, partition_of, read_heads, read_stretches
from rollkeeper.store.eventlog.tables import load_tables
from rollkeeper.store.eventlog.writer import Writer
from rollkeeper.store.operations import installation, retention
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.table_pb2 import Start, TableCommand
from rollkeeper_resolver.games import Games
from tests.support.writing import CODE, STREAM, command, opening


@pytest.fixture
def new_writer(database):
    return lambda cached=100: Writer(database, "resolver", Games(b"k" * 32), cached)


@pytest.fixture
def sent(database):
    return partial(command, database)


@pytest.fixture
def sql(database):
    return lambda query, *arguments: database.run(lambda connection: connection.fetch(query, *arguments))


@pytest.fixture
async def writer(new_writer, sent):
    """With Ana, Bo and Cy in round 1."""
    writer = new_writer()
    joins = [sent(name, join_words="") for name in ("Ana", "Bo", "Cy")]
    await writer.handle([opening(), *joins, sent("Host", table=TableCommand(start=Start()))])
    return writer


async def codes(writer, *commands):
    return [outcome.reply.code for outcome in await writer.handle(commands)]


async def test_a_stale_writer_is_fenced_and_decides_again(writer, new_writer, sent, sql):
    await new_writer().handle([sent("Ana", order_words="attack Bo"), sent("Bo", order_words="attack Ana")])
    assert await codes(writer, sent("Cy", order_words="attack Ana")) == [""]
    assert len(await sql("SELECT FROM events WHERE type LIKE '%PhaseClosed'")) == 1


async def test_a_stale_writer_cannot_even_refuse(new_writer, sent):
    stale = new_writer()
    await stale.handle([opening()])
    await new_writer().handle([sent("Ana", join_words=""), sent("Bo", join_words="")])
    assert await codes(stale, sent("Host", table=TableCommand(start=Start()))) == [""]


@pytest.mark.parametrize("committed", [True, False])
async def test_a_commit_of_uncertain_outcome_counts_once(writer, sent, sql, committed):
    commit, attempts = Batch.commit, []

    async def cut_off_once(batch, connection):
        attempts.append(batch)
        if committed or len(attempts) > 1:
            await commit(batch, connection)
        if len(attempts) == 1:
            raise ConnectionResetError

    before = len(await sql("SELECT FROM events"))
    with mock.patch.object(Batch, "commit", cut_off_once):
        assert await codes(writer, sent("Ana", order_words="attack Bo")) == [""]
    # A young command is tried once more, before its receipt is looked for.
    assert len(attempts) > 1
    assert len(await sql("SELECT FROM events")) == before + 1


async def test_two_copies_in_one_batch_count_once(writer, sent):
    order = sent("Ana", order_words="attack Bo")
    first, second = await writer.handle([order, order])
    assert (first.reply.status, first.version) == (pb.STATUS_ACCEPTED, second.version)


async def test_a_command_that_postgres_rejects_fails_alone(new_writer, sent):
    joins = [sent("Ana", join_words=""), sent("Bo", join_words="\0"), sent("Cy", join_words="")]
    assert await codes(new_writer(), opening(), *joins) == ["", "", "failed", ""]


async def test_a_cache_smaller_than_a_batch_loses_nothing(new_writer, sent):
    writer, games = new_writer(cached=1), ["BBBBB", "CCCCC", "DDDDD"]
    await writer.handle([opening(code) for code in games])
    for expected in ("", "already_seated"):
        assert await codes(writer, *(sent("Ana", f"game:{code}", join_words="") for code in games)) == [expected] * 3


async def test_each_phase_opens_with_a_snapshot_and_only_a_batchs_last_is_kept(new_writer, sent, sql):
    joins = [sent(name, join_words="") for name in ("Ana", "Bo", "Cy")]
    start, close = (sent("Host", table=each, phase=1) for each in (TableCommand(start={}), TableCommand(close={})))
    await new_writer().handle([opening(), *joins, start, close])
    opened = await sql("SELECT version FROM events WHERE type LIKE '%PhaseOpened' ORDER BY version")
    assert len(opened) == 2
    assert await sql("SELECT version FROM snapshots") == opened[-1:]


@pytest.mark.parametrize(
    "damage", ["SELECT", "UPDATE snapshots SET format = 'old'", "UPDATE snapshots SET state = 'x'"]
)
async def test_a_snapshot_gives_the_same_table_as_the_log_or_is_ignored(writer, sent, sql, database, damage):
    await writer.handle([sent("Ana", order_words=f"attack #{2 + n % 2}") for n in range(150)])
    assert await sql("SELECT version FROM snapshots") == [(128,)]
    await sql(damage)
    with_snapshot = await database.run(lambda connection: load_tables(connection, [CODE], "snapshots"))
    await sql("DELETE FROM snapshots")
    assert with_snapshot == await database.run(lambda connection: load_tables(connection, [CODE], "snapshots"))


@pytest.mark.parametrize("change", ["UPDATE events SET data = ''", "DELETE FROM events", "TRUNCATE events"])
async def test_the_database_refuses_to_change_events(writer, sql, change):
    with pytest.raises(asyncpg.RestrictViolationError, match="events are immutable"):
        await sql(change)


async def test_a_reader_gets_every_position_and_never_half_a_command(writer, database):
    partition, positions = partition_of(STREAM), []
    async with database.connection() as connection:
        end = (await read_heads(connection, "resolver"))[partition].position
        while len(positions) < end:
            events = await read_stretches(connection, "resolver", [Stretch(partition, len(positions), end)], about=1)
            assert [event.ends_command for event in events] == [False] * (len(events) - 1) + [True]
            positions += [event.position for event in events]
    assert positions == list(range(1, end + 1))


async def test_receipts_are_kept_for_a_week(writer, sql, database):
    for age, purged in [("6 days 23 hours", 0), ("7 days 2 hours", 4)]:
        await sql(f"UPDATE receipts SET kept_at = now() - interval '{age}'")
        assert await database.run(retention.purge) == purged


@pytest.mark.rules("G-9")
async def test_a_deadline_waits_ten_minutes_for_an_adapter_and_is_sent_until_it_changes(database):
    now = database.now()
    # In one transaction, so that the database's clock stands still.
    async with database.connection() as connection, connection.transaction():
        overdue = {"NINE": 9 * MINUTE, "ELEVEN": 11 * MINUTE}
        rows = {code: deadlines.Deadline(1, 0, now - ago, now - ago, ("away",)) for code, ago in overdue.items()}
        await deadlines.change(connection, rows)

        (alarm,) = await deadlines.claim_due(connection, 10)
        assert (alarm.code, alarm.adapter_away, alarm.outage) == ("ELEVEN", True, True)
        assert await deadlines.claim_due(connection, 10) == []
        again_at = await connection.fetchval("SELECT wake_at FROM deadlines WHERE code = 'ELEVEN'")
        assert again_at == alarm.now + 2 * SECOND


async def test_an_adapter_is_asked_for_its_next_watermark_just_when_a_deadline_needs_it(database):
    now = database.now()
    async with database.connection() as connection:
        due = {"irc": now + SECOND // 4, "slack": now + 3 * SECOND, "matrix": now - SECOND, "forum": now + MINUTE}
        await deadlines.change(
            connection, {name: deadlines.Deadline(1, 0, at, at, (name,)) for name, at in due.items()}
        )

        wanted = {name: await deadlines.next_watermark(connection, now, name) - now for name in (*due, None)}
        assert wanted == {"irc": 250_000, None: 250_000, "slack": SECOND, "matrix": SECOND, "forum": SECOND}
        assert await deadlines.next_alarm(connection, now) == due["irc"]
        assert await deadlines.next_alarm(connection, now + MINUTE) is None


async def test_a_migration_may_take_longer_than_any_other_statement(database, monkeypatch):
    slow = installation._migrations() | {"9999_slow.sql": "SELECT pg_sleep(2.1)"}
    monkeypatch.setattr(installation, "_migrations", lambda: slow)
    monkeypatch.setattr("rollkeeper.store.database._COMMAND_SECONDS", 2)
    async with open_database(database.url, 1) as hasty:
        assert await hasty.run(installation.migrate) == ["9999_slow.sql"]


async def test_migrating_twice_changes_nothing_and_a_newer_database_is_refused(database, sql):
    assert await database.run(installation.migrate) == []
    await sql("INSERT INTO migrations VALUES ('9999_future.sql')")
    with pytest.raises(SetupError, match="A newer release"):
        await database.run(installation.require_installation)
