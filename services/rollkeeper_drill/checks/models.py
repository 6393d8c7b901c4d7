"""The read models, before a rebuild and after."""

from collections import defaultdict
from typing import Any, TypeAlias

from rollkeeper.engine import snapshot
from rollkeeper.store.database import Connection
from rollkeeper.store.read_models import views
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_drill.cluster.brittle import rules_of

_Row: TypeAlias = dict[str, Any]
# The rows of each table for each game's code. A table with no codes is all under "".
Models: TypeAlias = dict[tuple[str, str], list[_Row]]


async def read_models(connection: Connection) -> Models:
    models: Models = defaultdict(list)
    async with connection.transaction(isolation="repeatable_read", readonly=True):
        for (table,) in await connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = $1", views.LIVE):
            for row in await connection.fetch(f"SELECT * FROM {views.LIVE}.{table} t ORDER BY t"):
                models[table, row.get("code", "")].append(dict(row))
    return dict(models)


async def finished_models(connection: Connection) -> Models:
    """These never change again, so they can be compared with a rebuild that is made later."""
    models = await read_models(connection)
    over = {code for (table, code), rows in models.items() if table == "games" and not rows[0]["live"]}
    return {key: rows for key, rows in models.items() if key[1] in over}


def check_models(live: Models, rebuilt: Models, findings: Findings) -> None:
    for key in sorted(live.keys() | rebuilt.keys()):
        was, now = live.get(key, []), rebuilt.get(key, [])
        same = was == now or [*map(_decoded, was)] == [*map(_decoded, now)]
        findings.expect(Check.MODELS, same, f"The rebuilt {key[0]} of {key[1] or 'all games'} differ from the live.")


def _decoded(row: _Row) -> _Row:
    """Equal tables can have different bytes, since sets have no order."""
    if "state" in row and "game" in row:
        return row | {"state": snapshot.load(rules_of(row["game"]), row["state"]) or row["state"]}
    return row
