"""The messages in a release's feeds are still delivered."""

from msgspec.structs import astuple

from rollkeeper.store.database import open_database
from rollkeeper.store.eventlog import feeds
from rollkeeper.store.operations.installation import migrate
from tests.compatibility.releases import FOLDER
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
