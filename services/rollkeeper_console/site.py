"""What every page can reach."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from rollkeeper.client import Client
from rollkeeper.community.settings import PUBLIC
from rollkeeper.runtime.file_rate import FileRate
from rollkeeper.runtime.settings import Settings
from rollkeeper.runtime.turns import Turns
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.store.read_models.communities import Communities
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.store.read_models.wallets import Wallets
from rollkeeper.streams import office_stream
from rollkeeper_console.luck import Luck
from rollkeeper_console.problems import BoundedTurns
from rollkeeper_console.timelines import Timelines
from rollkeeper_console.viewer import Viewer
from rollkeeper_console.web_chat import WebChat


@dataclass
class Site:
    settings: Settings
    # Pages read the database themselves. Whatever changes a game or a community goes through the gateway.
    database: Database
    client: Client
    admin_states: AdminStates = field(default_factory=AdminStates)
    communities: Communities = field(default_factory=Communities)
    leagues: LeagueStates = field(default_factory=LeagueStates)
    # For the pages that read a league, so that they leave most of the connections free.
    league_pages: BoundedTurns = field(default_factory=lambda: BoundedTurns(2))
    wallets: Wallets = field(default_factory=Wallets)
    timelines: Timelines = field(default_factory=Timelines)
    drawings: Turns = field(default_factory=lambda: Turns(2))
    file_rate: FileRate = field(default_factory=FileRate)
    luck: Luck = field(default_factory=Luck)
    chat: WebChat = field(default_factory=WebChat)
    # By the viewer's account, which is empty for all who have not logged in.
    open_streams: Counter[str] = field(default_factory=Counter)

    async def may_watch(self, connection: Connection, viewer: Viewer, community: str) -> bool:
        return bool(await self.open_to(connection, viewer, [community]))

    async def open_to(self, connection: Connection, viewer: Viewer, communities: Collection[str]) -> list[str]:
        """List those of the communities that the viewer may watch, in one query."""
        others = [office_stream(each) for each in communities if not viewer.belongs_to(each)]
        offices = await self.admin_states.load_all(connection, others)
        return [
            each for each in communities if viewer.belongs_to(each) or PUBLIC.of(offices[office_stream(each)].state)
        ]
