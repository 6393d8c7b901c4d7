"""Keeping a person to one seat in a game, though links and seats are in different logs."""

from rollkeeper.store import holders, views
from rollkeeper.store.database import Connection
from rollkeeper.store.tables import load_tables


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
