"""Keeping a person to one seat in a game, though links and seats are in different logs."""

from collections.abc import Collection, Sequence

from rollkeeper.engine.game import AnyTable
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import holders
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.log import Fenced
from rollkeeper.store.eventlog.tables import load_tables
from rollkeeper.store.read_models import views


async def games_seating_both(connection: Connection, one: str, other: str) -> list[str]:
    """Those that are not over, however far behind the projector is: a seat's name is committed with it."""
    ids = (await holders.ids_of_each(connection, [one, other])).values()
    query = f"""
        SELECT code FROM names WHERE person = ANY($1::text[])
        INTERSECT SELECT code FROM names JOIN game_codes USING (code) LEFT JOIN {views.LIVE}.games USING (code)
        WHERE person = ANY($2::text[]) AND live IS NOT false
    """
    codes = [row[0] for row in await connection.fetch(query, *ids)]
    tables = [each.table for each in (await load_tables(connection, codes, f"{views.LIVE}.games")).values()]
    return [table.code for table in tables if not table.over and all(any(map(table.seat_of, each)) for each in ids)]


def newcomers(before: AnyTable, after: AnyTable) -> set[str]:
    """The people whom one command seated."""
    if after.seats is before.seats:
        return set()
    return {seat.member.person for seat in after.seats if not seat.member.bot} - {
        "",
        *(seat.member.person for seat in before.seats),
    }


class SeatGuard:
    """Finds anyone who is given a second seat under a linked id, as when the link is newer than their command.

    That is rare, so a whole batch is checked at once in its commit. If it fails, those found are refused next time.
    """

    def __init__(self) -> None:
        self._unchecked: list[tuple[AnyTable, Collection[str]]] = []
        self._found: set[str] = set()

    async def allows(self, connection: Connection, table: AnyTable, people: Collection[str]) -> bool:
        """If it does, `check` must be among the commit's writes."""
        if not self._found.isdisjoint(people) and await _seated_twice(connection, [(table, people)]):
            return False
        self._unchecked.append((table, people))
        return True

    async def check(self, connection: Connection) -> None:
        """A link is either seen here, or waits for this commit and then sees the seat."""
        seatings, self._unchecked = self._unchecked, []
        if seatings:
            await words.hold_people(connection, {person for _, people in seatings for person in people})
            if found := await _seated_twice(connection, seatings):
                self._found |= found
                raise Fenced("two accounts were linked while one of them was taking a seat")


async def _seated_twice(connection: Connection, seatings: Sequence[tuple[AnyTable, Collection[str]]]) -> set[str]:
    ids = await holders.ids_of_each(connection, {person for _, people in seatings for person in people})
    return {
        person
        for table, people in seatings
        for person in people
        if sum(bool(table.seat_of(each)) for each in ids[person]) > 1
    }
