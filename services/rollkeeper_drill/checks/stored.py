"""Checks on the database itself: no dice link is used twice, and rebuilt read models equal the live ones."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from rollkeeper.engine import snapshot
from rollkeeper.engine.events import decode
from rollkeeper.store.database import Connection
from rollkeeper.store.read_models import totals, views
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.v1.dice_pb2 import DiceRolled
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_drill.cluster.brittle import rules_of

_Row: TypeAlias = dict[str, Any]
# The rows of each table for each game's code. A table with no codes is all under "".
Models: TypeAlias = dict[tuple[str, str], list[_Row]]


class LinkUse(NamedTuple):
    link: bytes
    stream: str
    # Random for each event, so it tells a second use from a second reading of the first.
    nonce: bytes


async def read_links(connection: Connection) -> list[LinkUse]:
    query = "SELECT data, stream, nonce FROM events WHERE type = $1"
    uses = []
    for data, stream, nonce in await connection.fetch(query, DiceRolled.DESCRIPTOR.full_name):
        rolled = decode(data).body
        assert isinstance(rolled, DiceRolled)
        # A command that was held for a beacon keeps its link through a rollback, and must then roll the very same.
        use = rolled.SerializeToString(deterministic=True) if rolled.HasField("beacon") else nonce
        uses.append(LinkUse(rolled.link, stream, use))
    return uses


def check_links(uses: Iterable[LinkUse], findings: Findings) -> None:
    by_link = defaultdict(list)
    for use in set(uses):
        by_link[use.link].append(use.stream)
    for link, streams in by_link.items():
        findings.expect(Check.LINKS, len(streams) == 1, f"{streams[0]} used link {link.hex()} {len(streams)} times.")


async def read_models(connection: Connection) -> Models:
    models: Models = defaultdict(list)
    await totals.catch_up_all(connection, LeagueStates())
    async with connection.transaction(isolation="repeatable_read", readonly=True):
        for (table,) in await connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = $1", views.LIVE):
            for row in await connection.fetch(f"SELECT * FROM {views.LIVE}.{table} t ORDER BY t"):
                # How far the counting has got depends on timing, and so does a total that has come back to nothing.
                if table != "totals_counted" and row.get("score", 0) is not None:
                    models[table, row.get("code", "")].append({k: v for k, v in row.items() if k != "counted"})
    return dict(models)


async def finished_models(connection: Connection) -> Models:
    """Read the models of finished games, which never change, and so can be compared with a later rebuild."""
    models = await read_models(connection)
    over = {code for (table, code), rows in models.items() if table == "games" and not rows[0]["live"]}
    return {key: rows for key, rows in models.items() if key[1] in over}


def check_models(live: Models, rebuilt: Models, findings: Findings) -> None:
    for key in sorted(live.keys() | rebuilt.keys()):
        was, now = live.get(key, []), rebuilt.get(key, [])
        same = was == now or [*map(_decoded, was)] == [*map(_decoded, now)]
        findings.expect(Check.MODELS, same, f"The rebuilt {key[0]} of {key[1] or 'all games'} differ from the live.")


def _decoded(row: _Row) -> _Row:
    """Decode a row's snapshot. Equal tables can have different bytes, since sets have no order."""
    if "state" in row and "game" in row:
        return row | {"state": snapshot.load(rules_of(row["game"]), row["state"]) or row["state"]}
    return row
