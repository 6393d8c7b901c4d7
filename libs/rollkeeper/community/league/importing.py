"""Making a season's totals those of a file."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from google.protobuf.message import Message as Proto

from rollkeeper.community.league.state import League, Season, Tally
from rollkeeper.engine.names.matching import fold
from rollkeeper.v1 import league_pb2 as pb

_Row = pb.LeagueCommand.Import.Row


class Before(NamedTuple):
    """A season as it stands."""

    season: Season
    # By each holder's final id.
    totals: Mapping[str, Tally]
    # Of the names imported so far, by id.
    labels: Mapping[str, str]
    links: Mapping[str, str]


class Imported(NamedTuple):
    # Empty if this file was the last that the season took.
    events: list[Proto]
    changed: int
    unclaimed: int


def import_rows(league: League, before: Before, rows: Sequence[_Row], keep_name: Callable[[_Row], str]) -> Imported:
    """A name without an account is kept, so that it means the same holder whoever bears it later."""
    known = {fold(label): name_id for name_id, label in before.labels.items()}
    ids = [known.get(fold(row.name)) or keep_name(row) if row.name else row.person for row in rows]
    new = {each: row.person for each, row in zip(ids, rows, strict=True) if row.name and each not in league.imported}
    claims = {name_id: person for name_id, person in new.items() if person}

    # Linked accounts may have a row each, and then add up.
    by_holder: dict[str, list[_Row]] = {}
    for each, row in zip(ids, rows, strict=True):
        holder = claims.get(each) or league.imported.get(each) or each
        by_holder.setdefault(before.links.get(holder, holder), []).append(row)
    unclaimed = len(by_holder.keys() & {*league.unclaimed, *new})

    digest = _digest(ids, rows)
    if digest == before.season.last_import:
        return Imported([], 0, unclaimed)
    event = pb.PointsImported(season=before.season.number, names=list(new), digest=digest)
    for holder, theirs in by_holder.items():
        if any(change := _change(before.totals.get(holder, Tally()), theirs)):
            event.changes.add(holder=holder, points=change.points, wins=change.wins, games=change.games)
    return Imported([event, pb.PointsClaimed(claims=claims)] if claims else [event], len(event.changes), unclaimed)


def _change(now: Tally, rows: Sequence[_Row]) -> Tally:
    """Wins and games stay as they are unless the file gives them."""
    wins = sum(row.wins for row in rows) if any(row.HasField("wins") for row in rows) else now.wins
    games = sum(row.games for row in rows) if any(row.HasField("games") for row in rows) else now.games
    return Tally(sum(row.points for row in rows) - now.points, wins - now.wins, games - now.games)


def _digest(ids: Sequence[str], rows: Sequence[_Row]) -> bytes:
    lines = (
        f"{each} {row.points} {row.HasField('wins') and row.wins} {row.HasField('games') and row.games}"
        for each, row in zip(ids, rows, strict=True)
    )
    return hashlib.sha256("\n".join(sorted(lines)).encode()).digest()
