"""Looking up the games that a batch's lines could be meant for."""

from collections.abc import Collection

from cachetools import FIFOCache

from rollkeeper.chat.grammar import Line
from rollkeeper.commands.declaration import Listing
from rollkeeper.store.database import Connection
from rollkeeper.store.read_models import queries
from rollkeeper_gateway.lookups.senders import Origin


class Locator:
    """An order that gives its game's code needs only the game's kind and community, which never change."""

    def __init__(self) -> None:
        self._as_once_listed: FIFOCache[str, Listing] = FIFOCache(10_000)

    async def locate(
        self, connection: Connection, lines: Collection[Line], uncoded: Collection[Origin]
    ) -> queries.GameIndex:
        """`uncoded` are the senders of the lines that give no code."""
        settled = {line.code for line in lines} - {line.code for line in lines if not _needs_only_kind(line)}
        remembered = {code: self._as_once_listed[code] for code in settled if code in self._as_once_listed}
        codes = {line.code for line in lines if line.code} - remembered.keys()
        if not codes and not uncoded:
            return queries.GameIndex(remembered, {}, {})
        rooms, people = {origin.room for origin in uncoded}, {origin.sender.person for origin in uncoded}
        found = await queries.locate(connection, codes, rooms, people)
        self._as_once_listed.update(found.by_code)
        return found._replace(by_code=found.by_code | remembered)


def _needs_only_kind(line: Line) -> bool:
    return line.is_play and not (line.is_entry or line.is_ambiguous)
