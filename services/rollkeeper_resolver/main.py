from rollkeeper.bus.topology import Topology
from rollkeeper.runtime.keys import dice_key
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.database import open_database
from rollkeeper.store.installation import require_installation
from rollkeeper.writer.service import serve_commands
from rollkeeper_resolver.games import Games


async def serve(settings: Settings) -> None:
    async with open_database(settings.required("database_url"), for_lookups=True) as database:
        installation = await database.persistently(require_installation)
        games = Games(dice_key(settings.required("keys"), installation.dice_key_id))
        await serve_commands(settings, database, Topology.of(settings, installation.id), "resolver", games)
