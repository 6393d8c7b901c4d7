"""Checking the installed games against the schemas that games in play have pinned."""

from collections import defaultdict

from rollkeeper.audit.hashchain import code_of
from rollkeeper.engine.events import decode
from rollkeeper.engine.registry import games
from rollkeeper.engine.schema import schema_conflict
from rollkeeper.runtime.settings import SetupError
from rollkeeper.store.database import Connection
from rollkeeper.v1.kit_pb2 import SchemaPinned

# From the log, because the read models may be behind or missing.
_IN_PLAY = """
    SELECT stream, data FROM events e WHERE type = 'rollkeeper.v1.SchemaPinned'
    AND (SELECT type FROM events WHERE stream = e.stream ORDER BY version DESC LIMIT 1)
        NOT IN ('rollkeeper.v1.Ended', 'rollkeeper.v1.Quarantined')
    ORDER BY stream
"""


async def require_compatible_games(connection: Connection) -> None:
    """Raise SetupError if an installed game could not read what one of its tables in play has stored.

    Each service that rules, prompts or shows choices calls it, or a bot's prompt would be used up on an empty view.
    """
    codes = defaultdict(list)
    for stream, data in await connection.fetch(_IN_PLAY):
        pinned = decode(data).body
        assert isinstance(pinned, SchemaPinned)
        game = games().get(pinned.game)
        if game and (conflict := schema_conflict(game, pinned.types, pinned.rules_version)):
            codes[conflict].append(code_of(stream))
    if codes:
        causes = " ".join(f"{conflict}. In play: {', '.join(each[:10])}." for conflict, each in codes.items())
        cure = "Undo the change until those games have ended, or uninstall the game and abort them."
        raise SetupError(f"{causes} {cure}")
