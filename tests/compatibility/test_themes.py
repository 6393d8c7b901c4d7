"""The themes of a release's games are their titles."""

import asyncpg

from rollkeeper.store.operations.installation import migrate
from rollkeeper.store.read_models.titles import titles_of
from tests.compatibility.releases import every_release, facts_of
from tests.compatibility.test_databases import left_in_place

pytestmark = every_release


async def test_a_stored_game_goes_by_its_theme(release, servers, tmp_path):
    await left_in_place(release, url := await servers.new_database(), tmp_path)
    connection = await asyncpg.connect(url)
    await migrate(connection)
    codes = [row[0] for row in await connection.fetch("SELECT code FROM views.games WHERE game = 'manual'")]
    titles = set((await titles_of(connection, codes)).values())
    assert titles == set(facts_of(release).get("titles", ["Charades", "Manual Game"]))
    await connection.close()
