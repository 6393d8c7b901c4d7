"""Filling a database with copies of a few real games, which is a hundred times quicker than playing them all.

A copy has its own code, room, people and names, and can be played on. It keeps its original's hashes and dice,
so it would fail an audit.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count, cycle, islice, zip_longest
from string import ascii_uppercase, digits
from typing import Any, Final, NamedTuple

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.store.database import Connection, Database, add_rows, columns
from rollkeeper.store.eventlog.checkpoints import PROJECTOR
from rollkeeper.store.eventlog.log import Stored, partition_of

# What a game's rows are in each table, by its code.
_ROWS: Final = {
    **dict.fromkeys(("game_codes", "deadlines", "names", "snapshots"), "code = $1"),
    **dict.fromkeys(("views.games", "views.rooms", "views.seats"), "code = $1"),
    **dict.fromkeys(("views.rolls", "views.battles", "views.results"), "code = $1"),
    "rooms": "id = (SELECT room FROM views.games WHERE code = $1)",
    "accounts": "person IN (SELECT person FROM names WHERE code = $1)",
}
WHOLE: Final = tuple(_ROWS)
LOG_ONLY: Final = ("game_codes",)
# Their commands are interleaved, like those of games that are played at the same time.
_AT_A_TIME: Final = 200
_SETTLE_SECONDS: Final = 1800
_SYMBOLS: Final = digits + ascii_uppercase


class Original(NamedTuple):
    """A game to copy. Each of its ids begins with its code, so that one replacement makes a copy."""

    code: str
    commands: list[list[Stored]]
    rows: dict[str, list[dict[str, Any]]]

    @property
    def events(self) -> int:
        return sum(map(len, self.commands))


async def read_original(connection: Connection, code: str, *, same_company: bool = False) -> Original:
    """Read a game. With `same_company`, its copies keep its room and its people."""
    rows = {
        table: [dict(row) for row in await connection.fetch(f"SELECT * FROM {table} WHERE {which}", code)]
        for table, which in _ROWS.items()
    }
    (room,) = rows["rooms"]
    company = () if same_company else (room["id"], *(name["person"] for name in rows["names"]))
    ids = {*company, *(name["id"] for name in rows["names"])} - {""}
    renamed = {each: code + each[len(code) :] for each in ids} | {room["address"]: code}
    query = f"SELECT {', '.join(Stored._fields)} FROM events WHERE stream = $1 ORDER BY version"
    commands: list[list[Stored]] = [[]]
    for event in map(Stored._make, await connection.fetch(query, game_stream(code))):
        commands[-1].append(event._replace(data=_replaced(event.data, renamed)))
        if event.ends_command:
            commands.append([])
    for row in (row for table in rows.values() for row in table):
        row.update({column: _replaced(value, renamed) for column, value in row.items()})
    return Original(code, commands, rows)


class Copier:
    """Copies games. The projector must have nothing left to read, since its checkpoints are moved past them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._codes = _unused_codes()

    async def copy(self, originals: Sequence[Original], copies: int, tables: Collection[str]) -> list[str]:
        """Make the copies, and return their codes."""
        wanted = list(islice(zip(self._codes, cycle(originals)), copies))
        async with self._database.connection() as connection:
            for start in range(0, copies, _AT_A_TIME):
                async with connection.transaction():
                    await _add_events(connection, dict(wanted[start : start + _AT_A_TIME]))
                    for table in tables:
                        await _add_rows(connection, table, dict(wanted[start : start + _AT_A_TIME]))
        return [code for code, _ in wanted]

    async def settle(self) -> None:
        """Vacuum and checkpoint, as a database that grew by play would have done."""
        async with self._database.connection() as connection:
            for chore in ("VACUUM ANALYZE", "CHECKPOINT"):
                await connection.execute(chore, timeout=_SETTLE_SECONDS)


def _unused_codes() -> Iterator[str]:
    """Yield codes that no real game has, since they begin with a vowel, in a scattered order."""
    for number in count():
        scattered = number * 1_038_061
        yield "A" + "".join(_SYMBOLS[scattered // len(_SYMBOLS) ** place % len(_SYMBOLS)] for place in (3, 2, 1, 0))


async def _add_events(connection: Connection, copies: Mapping[str, Original]) -> None:
    query = "SELECT partition, position FROM heads WHERE log = 'resolver' ORDER BY partition FOR UPDATE"
    ends = {row[0]: row[1] for row in await connection.fetch(query)}
    rows = []
    for commands in zip_longest(*(original.commands for original in copies.values()), fillvalue=()):
        for (code, original), events in zip(copies.items(), commands, strict=True):
            stream, old, new = game_stream(code), original.code.encode(), code.encode()
            partition = partition_of(stream)
            for _, _, _, *middle, data, head in events:
                ends[partition] += 1
                rows.append(("resolver", partition, ends[partition], stream, *middle, data.replace(old, new), head))
    await add_rows(connection, "events", ("log", *Stored._fields), rows)
    await connection.execute(
        """
        WITH moved AS (
            UPDATE heads SET position = new.position, fence = fence + 1
            FROM unnest($1::smallint[], $2::bigint[]) AS new (partition, position)
            WHERE log = 'resolver' AND heads.partition = new.partition RETURNING new.*
        )
        UPDATE checkpoints c SET position = moved.position FROM moved
        WHERE reader = $3 AND log = 'resolver' AND c.partition = moved.partition
        """,
        *columns(ends.items()),
        PROJECTOR,
    )


async def _add_rows(connection: Connection, table: str, copies: Mapping[str, Original]) -> None:
    rows = [
        {column: _replaced(value, {original.code: code}) for column, value in row.items()}
        for code, original in copies.items()
        for row in original.rows[table]
    ]
    if rows:
        await add_rows(connection, table, list(rows[0]), [list(row.values()) for row in rows])


def _replaced(value: Any, replacements: Mapping[str, str]) -> Any:
    for old, new in replacements.items():
        if isinstance(value, str):
            value = value.replace(old, new)
        elif isinstance(value, bytes):
            value = value.replace(old.encode(), new.encode())
    return value
