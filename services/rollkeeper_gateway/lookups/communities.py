"""A community's characters, defaults and data files, as the lobby's log has them now."""

from functools import partial

from rollkeeper.community.state import Community
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.read_models.communities import Communities
from rollkeeper.streams import community_stream


class CommunityStates:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._communities = Communities()

    async def get(self, community: str) -> Community:
        return await self._database.run(partial(self.load, community=community))

    async def load(self, connection: Connection, community: str) -> Community:
        return (await self._communities.load(connection, community_stream(community))).state
