"""Making a season's totals those of a file.

The gateway works out the changes and stages them, with their names. The lobby only appends them, in one commit.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Final, NamedTuple

from rollkeeper.commands.draft import Draft
from rollkeeper.commands.facts import Effect, Fact
from rollkeeper.community.league_state import League, Season, Tally, counted_large
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command, named
from rollkeeper.v1 import league_pb2 as pb

STAGED: Final = Fact[[str], pb.StagedImport | None]("The import with this id, unless it is applied or has expired.")
UNSTAGE: Final = Effect[[str]]("Mark the import with this id as applied, so that its names are kept.")


class ImportRow(NamedTuple):
    # With a name, this is only the one person who now bears it, if there is one.
    person: str = ""
    # Set for a row that gave no account.
    name: str = ""
    points: int = 0
    wins: int | None = None
    games: int | None = None


class ImportedName(NamedTuple):
    id: str
    # Empty until it is claimed.
    person: str


class SeasonSnapshot(NamedTuple):
    """What a season has so far, of just the players in one file."""

    season: Season
    # By each holder's final id.
    totals: Mapping[str, Tally]
    # By the folded name.
    names: Mapping[str, ImportedName]
    links: Mapping[str, str]


class ImportPlan(NamedTuple):
    # None if this file was the last that the season took.
    staged: pb.StagedImport | None
    unclaimed: int


def plan_import(before: SeasonSnapshot, rows: Sequence[ImportRow], keep_name: Callable[[ImportRow], str]) -> ImportPlan:
    """Work out the changes. A name without an account is stored, and always means the same holder from then on."""
    ids: list[str] = []
    new: dict[str, str] = {}
    # Linked accounts may have a row each, and then add up.
    by_holder: dict[str, list[ImportRow]] = {}
    unclaimed = 0
    for row in rows:
        if not row.name:
            each = person = row.person
        elif known := before.names.get(fold(row.name)):
            each, person = known
        else:
            each, person = keep_name(row), row.person
            new[each] = person
        ids.append(each)
        by_holder.setdefault(before.links.get(person, person) or each, []).append(row)
        unclaimed += not person
    claims = {name_id: person for name_id, person in new.items() if person}

    digest = _digest(ids, rows)
    if digest == before.season.last_import:
        return ImportPlan(None, unclaimed)
    event = pb.PointsImported(season=before.season.number, names=list(new), digest=digest)
    for holder, theirs in by_holder.items():
        if any(change := _change(before.totals.get(holder, Tally()), theirs)):
            event.changes.add(holder=holder, points=change.points, wins=change.wins, games=change.games)
    return ImportPlan(pb.StagedImport(imported=event, claimed=pb.PointsClaimed(claims=claims)), unclaimed)


def _change(now: Tally, rows: Sequence[ImportRow]) -> Tally:
    """Return what to add to one holder's tally. Wins and games stay as they are unless the file gives them."""
    wins = sum(row.wins or 0 for row in rows) if any(row.wins is not None for row in rows) else now.wins
    games = sum(row.games or 0 for row in rows) if any(row.games is not None for row in rows) else now.games
    return Tally(sum(row.points for row in rows) - now.points, wins - now.wins, games - now.games)


def _digest(ids: Sequence[str], rows: Sequence[ImportRow]) -> bytes:
    lines = (
        f"{each} {row.points} {row.wins is not None and row.wins} {row.games is not None and row.games}"
        for each, row in zip(ids, rows, strict=True)
    )
    return hashlib.sha256("\n".join(sorted(lines)).encode()).digest()


def apply_import(draft: Draft, league: League) -> None:
    """Append a staged import. It has no sender and no receipt, so a repeat is known by its digest.

    Whatever else has happened since it was worked out counts as coming after it. Only another import conflicts.
    """
    asked = draft.command.league.apply_import
    if any(season.number == asked.season and season.last_import == asked.digest for season in league.seasons):
        return
    if league.imports != asked.imports_seen or not (staged := draft.facts(STAGED, asked.id)):
        raise Refusal("unavailable", "The league changed during the import, so nothing was imported. Try again.")
    draft.events += [staged.imported, staged.claimed] if staged.claimed.claims else [staged.imported]
    draft.do(UNSTAGE, asked.id)


def tell_import(plan: ImportPlan, season: Season, rows: int, *, done: bool) -> Words:
    if not plan.staged:
        change = "that file was the last one imported, so it changes nothing."
    else:
        verb = "changed" if done else "would change"
        players = counted_large(len(plan.staged.imported.changes), "player")
        change = f"read {counted_large(rows, 'row')}, and {verb} {players}."
    cure: Words = ["Once those players have spoken, ", command("points claim all"), " in chat hands their points over."]
    waiting: Words = [f" Unclaimed names: {plan.unclaimed:,}. ", cure] if plan.unclaimed else ""
    return [named(season.name_id), f": {change}", waiting]
