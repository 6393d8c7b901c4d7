"""The messages in a release's feeds are still delivered."""

from msgspec.structs import astuple

from rollkeeper.store.database import open_database
from rollkeeper.store.directory import talk
from rollkeeper.store.eventlog import feeds
from rollkeeper.store.operations.installation import migrate
from tests.compatibility.releases import FOLDER, digest_of, facts_of, feed_messages, releases_with
from tests.compatibility.test_databases import left_in_place


async def test_each_row_of_the_first_releases_feeds_becomes_the_same_message(servers, tmp_path):
    await left_in_place(FOLDER / "1.0.0", url := await servers.new_database(), tmp_path)
    async with open_database(url) as database, database.connection() as connection:
        await connection.execute("""
            UPDATE feed_messages SET community = 'Zoë', talk = 'line', said_in_channel = true, parked = 'closed'
            WHERE position = 2
        """)
        query = f"SELECT position, {', '.join(feeds.Outgoing.__struct_fields__)} FROM feed_messages"
        stored = {(row["adapter"], row[0]): row[1:] for row in await connection.fetch(query)}
        await migrate(connection)

        found = {}
        for adapter in {adapter for adapter, _ in stored}:
            after = 0
            while page := await feeds.read(connection, adapter, after):
                found |= {(adapter, position): astuple(each) for position, each in page.messages.items()}
                after = page.through
        assert len(stored) > 100
        assert found == stored
        assert {each[1:3] for each in await feeds.parked(connection)} == {("closed", 1)}


@releases_with("feeds")
async def test_each_run_of_a_feed_holds_the_same_messages_and_talk_keeps_its_words(release, servers, tmp_path):
    await left_in_place(release, url := await servers.new_database(), tmp_path)
    async with open_database(url) as database, database.connection() as connection:
        await migrate(connection)
        messages = await feed_messages(connection)
        assert digest_of(messages) == facts_of(release)["feeds"]
        lines = await talk.find_all(connection, {talk.line_id(each.code, each.message) for each in messages.values()})
        texts = await connection.fetch("SELECT body FROM texts WHERE id = ANY($1)", list(lines))
        assert facts_of(release)["told"] in [body for (body,) in texts]
