"""Checking the installed games against the schemas that games in play have pinned."""

from collections import defaultdict
from importlib.metadata import entry_points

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
    codes, published = defaultdict(list), entry_points(group="rollkeeper.games").names
    for stream, data in await connection.fetch(_IN_PLAY):
        pinned = decode(data).body
        assert isinstance(pinned, SchemaPinned)
        if game := games().get(pinned.game):
            conflict = schema_conflict(game, pinned.types, pinned.rules_version)
        else:
            conflict = f"{pinned.game} no longer loads, and this log says why" if pinned.game in published else ""
        if conflict:
            codes[conflict].append(code_of(stream))
    if codes:
        causes = " ".join(f"{conflict}. In play: {', '.join(each[:10])}." for conflict, each in codes.items())
        cure = "Undo the change until those games have ended, or uninstall the game and abort them."
        raise SetupError(f"{causes} {cure}")
