"""Keeping a person to one seat in a game, though links and seats are in different logs."""

from collections.abc import Collection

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


async def seats_one_twice(connection: Connection, table: AnyTable, people: Collection[str]) -> bool:
    """Whether any of these has another seat under a linked id, as when the link is newer than their command."""
    ids = await holders.ids_of_each(connection, people)
    return any(sum(bool(table.seat_of(each)) for each in own) > 1 for own in ids.values())


async def hold_to_one_seat(connection: Connection, table: AnyTable, people: Collection[str]) -> None:
    """For the commit that seats them. A link is either seen here, or waits and then sees the seat."""
    await words.hold_people(connection, people)
    if await seats_one_twice(connection, table, people):
        raise Fenced("two accounts were linked while one of them was taking a seat")
