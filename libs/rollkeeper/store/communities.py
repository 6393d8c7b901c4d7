"""Loading a community, and finding where its characters are."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from rollkeeper.community import Community, Lasting, evolve
from rollkeeper.engine.events import Event
from rollkeeper.store import receipts, words
from rollkeeper.store.database import Connection
from rollkeeper.store.streams import StreamCache
from rollkeeper.store.tables import Loaded, load_tables


class Communities(StreamCache[Community]):
    def _blank(self, stream: str) -> Community:
        return Community()

    async def _fold(self, connection: Connection, stream: str, state: Community, events: Iterable[Event]) -> Community:
        return replace(reduce(evolve, events, state), labels=(await words.labels_in(connection, [stream]))[stream])


async def games_holding(connection: Connection, character: Lasting) -> list[str]:
    """The games that a character is in, or may be about to be.

    Each game is asked directly, so a character is free from the moment that its game lets it go.
    """
    if not character.reserved:
        return []
    # Receipts first: a game that has answered an entry already shows it, so nothing falls between the two reads.
    answered = await receipts.find(connection, [key for keys in character.reserved.values() for key in keys])
    tables = await load_tables(connection, character.reserved, "snapshots")
    return [
        code
        for code, unsettled in character.reserved.items()
        if unsettled - answered.keys() or _holds(tables[code], character.latest.id)
    ]


def _holds(loaded: Loaded, character: str) -> bool:
    table, part = loaded.table, loaded.game.in_campaign
    seats = [number for number in table.numbers if table.seat(number).character == character]
    if table.over or not seats:
        return False
    # A game whose rules are broken keeps its characters until it is aborted.
    return part is None or (part.holds is not None and part.holds(table, seats[0]))
