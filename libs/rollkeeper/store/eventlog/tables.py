"""Loading games: a saved state if there is a usable one, then the events since."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from rollkeeper.audit.hashchain import Entry, first_head, game_stream
from rollkeeper.engine import snapshot
from rollkeeper.engine.events import decode
from rollkeeper.engine.evolve import fold
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.null_game import NULL_GAME
from rollkeeper.engine.registry import rules_for
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.turns import slices
from rollkeeper.store.database import Connection, columns
from rollkeeper.store.eventlog.log import read_streams
from rollkeeper.v1.table_pb2 import TableCommand


class Loaded(NamedTuple):
    # NULL_GAME if the game is missing, is broken, or has no events yet.
    game: AnyGame
    table: AnyTable
    version: int
    head: bytes


async def save_snapshots(connection: Connection, snapshots: Iterable[snapshot.Saved]) -> None:
    await connection.execute(
        """
        INSERT INTO snapshots (code, game, version, format, state)
        SELECT * FROM unnest($1::text[], $2::text[], $3::integer[], $4::text[], $5::bytea[])
        ON CONFLICT (code) DO UPDATE SET version = excluded.version, format = excluded.format, state = excluded.state
        """,
        *columns({each.code: each for each in snapshots}.values()),
    )


async def load_tables(
    connection: Connection, codes: Collection[str], source: str, through: Mapping[str, int] | None = None
) -> dict[str, Loaded]:
    """Load games in two queries. `source` is a table of saved states, and `through` caps their versions."""
    query = f"SELECT code, game, version, format, state FROM {source} WHERE code = ANY($1::text[])"
    starts = {
        row["code"]: kept
        for row in await connection.fetch(query, list(codes))
        if (through is None or row["version"] <= through[row["code"]]) and (kept := _restore(snapshot.Saved(*row)))
    }
    # From the saved version itself, whose row has the head.
    first_versions = {game_stream(code): starts[code].version if code in starts else 1 for code in codes}
    last_versions = {game_stream(code): through[code] for code in codes} if through else None
    streams = await read_streams(connection, first_versions, last_versions)
    loaded = {}
    for code in codes:
        entries = streams[game_stream(code)]
        try:
            start = starts.get(code) or unopened(code, entries[0].data if entries else b"")
            loaded[code] = await _fold(start, entries)
        except Exception:
            log.exception("a game's events cannot be folded", game=code)
            loaded[code] = await load_without_rules(connection, code, through[code] if through else None)
    return loaded


async def load_without_rules(connection: Connection, code: str, through: int | None) -> Loaded:
    """Load a table without the game's own state, which needs none of the game's code."""
    (entries,) = (await read_streams(connection, {game_stream(code): 1})).values()
    return await _fold(_blank(code, NULL_GAME), entries[:through])


def unopened(code: str, first_event: bytes) -> Loaded:
    """Return the blank table of whichever game this event opens."""
    opening = decode(first_event).body
    return _blank(code, rules_for(opening.open.game) if isinstance(opening, TableCommand) else NULL_GAME)


def _restore(row: snapshot.Saved) -> Loaded | None:
    game = rules_for(row.game)
    table = snapshot.load(game, row.state) if game is not NULL_GAME and row.format == snapshot.format_of(game) else None
    return Loaded(game, table, row.version, b"") if table else None


def _blank(code: str, game: AnyGame) -> Loaded:
    return Loaded(game, game.new_table(), 0, first_head(game_stream(code)))


async def _fold(start: Loaded, entries: Sequence[Entry]) -> Loaded:
    if not entries:
        return start
    table = start.table
    # To explain an old roll, a long game is folded from its start.
    async for some in slices(entries):
        table = fold(start.game, table, (decode(e.data) for e in some if e.version > start.version))
    return Loaded(start.game, table, entries[-1].version, entries[-1].head)
