"""Checking the installed games against the schemas that games in play have pinned."""

from collections import defaultdict

from rollkeeper.engine.events import decode
from rollkeeper.engine.registry import games
from rollkeeper.engine.schema import schema_conflict
from rollkeeper.runtime.settings import SetupError
from rollkeeper.store.database import Connection
from rollkeeper.v1.kit_pb2 import SchemaPinned

_IN_PLAY = """
    SELECT g.code, g.game, e.data FROM views.games g JOIN events e ON e.stream = 'game:' || g.code AND e.type = $2
    WHERE g.game = ANY($1::text[]) AND g.live AND NOT g.quarantined ORDER BY g.code
"""


async def require_compatible_games(connection: Connection) -> None:
    """Raise SetupError if an installed game could not read what one of its tables in play has stored."""
    pinning = [game.id for game in games().values() if game.schema]
    codes = defaultdict(list)
    for code, game, data in await connection.fetch(_IN_PLAY, pinning, SchemaPinned.DESCRIPTOR.full_name):
        pinned = decode(data).body
        assert isinstance(pinned, SchemaPinned)
        if conflict := schema_conflict(games()[game], pinned.types, pinned.rules_version):
            codes[conflict].append(code)
    if codes:
        causes = " ".join(f"{conflict}. In play: {', '.join(each[:10])}." for conflict, each in codes.items())
        cure = "Undo the change until those games have ended, or uninstall the game and abort them."
        raise SetupError(f"{causes} {cure}")
