"""What a league's own events add up to. The games' results are in the read models."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Final, NamedTuple

from rollkeeper.community.league.disputes import Case, after_dispute, after_ruling
from rollkeeper.engine.events import Event
from rollkeeper.messages import given_name
from rollkeeper.v1 import league_pb2 as pb

ACTIONS_KEPT: Final = 1000


class Tally(NamedTuple):
    points: int = 0
    wins: int = 0
    games: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.points + other.points, self.wins + other.wins, self.games + other.games)


class Scoring(NamedTuple):
    since: int = 0
    win: int = 3
    play: int = 1


@dataclass(frozen=True, slots=True)
class Season:
    number: int = 1
    name_id: str = given_name("Season 1")
    started_at: int = 0
    ended_at: int | None = None
    # What staff have given or imported, by person or by imported name.
    extras: Mapping[str, Tally] = field(default_factory=dict)
    last_import: bytes = b""


@dataclass(frozen=True, slots=True)
class League:
    community: str
    # Each of these three has the oldest first.
    seasons: tuple[Season, ...] = (Season(),)
    scorings: tuple[Scoring, ...] = (Scoring(),)
    actions: tuple[Event, ...] = ()
    # Counting those that are no longer kept.
    actions_taken: int = 0
    # The ids of the names that were imported without an account, each with its person once it is claimed.
    imported: Mapping[str, str] = field(default_factory=dict)
    # By the game's code.
    cases: Mapping[str, Case] = field(default_factory=dict)
    now: int = 0

    @property
    def season(self) -> Season:
        return self.seasons[-1]

    @property
    def unclaimed(self) -> list[str]:
        return [name_id for name_id, person in self.imported.items() if not person]

    @property
    def voided(self) -> list[str]:
        return [code for code, case in self.cases.items() if case.void]

    def case(self, code: str) -> Case:
        return self.cases.get(code) or Case(code)


def fold_events(league: League, events: Iterable[Event]) -> League:
    """Applies the events. Each large mapping is copied once, however many there are."""
    seasons, scorings, now = list(league.seasons), league.scorings, league.now
    imported, cases = dict(league.imported), dict(league.cases)
    # By the season's index.
    extras: defaultdict[int, list[tuple[str, Tally]]] = defaultdict(list)
    actions: list[Event] = []
    for event in events:
        now = event.at
        actions += [] if isinstance(event.body, pb.RollDisputed) else [event]
        match body := event.body:
            case pb.ScoringSet():
                scorings = (*scorings, Scoring(now, body.win, body.play))
            case pb.SeasonStarted():
                seasons[-1:] = replace(seasons[-1], ended_at=now), Season(len(seasons) + 1, body.name_id, now)
            case pb.PointsAdjusted():
                extras[len(seasons) - 1].append((body.person, Tally(body.points)))
            case pb.PointsImported():
                seasons[body.season - 1] = replace(seasons[body.season - 1], last_import=body.digest)
                extras[body.season - 1] += ((c.holder, Tally(c.points, c.wins, c.games)) for c in body.changes)
                imported |= dict.fromkeys(body.names, "")
            case pb.PointsClaimed():
                imported.update(body.claims)
            case pb.RollDisputed():
                cases[body.code] = after_dispute(cases.get(body.code) or Case(body.code), body, now)
            case pb.GameUpheld() | pb.GameVoided():
                code = body.ruling.code
                cases[code] = after_ruling(cases.get(code) or Case(code), body, now)
    for index, changes in extras.items():
        seasons[index] = replace(seasons[index], extras=_summed(changes, seasons[index].extras))
    kept, taken = (*league.actions, *actions)[-ACTIONS_KEPT:], league.actions_taken + len(actions)
    return League(league.community, tuple(seasons), scorings, kept, taken, imported, cases, now)


def adjustments_since(league: League, actions_taken: int) -> list[pb.PointsAdjusted] | None:
    """The points given since the league had so many actions. None if anything else may have changed a total."""
    count = league.actions_taken - actions_taken
    if not 0 <= count <= len(league.actions):
        return None
    bodies = [action.body for action in league.actions[len(league.actions) - count :]]
    if not all(isinstance(body, pb.PointsAdjusted | pb.GameUpheld) for body in bodies):
        return None
    return [body for body in bodies if isinstance(body, pb.PointsAdjusted)]


def _summed(tallies: Iterable[tuple[str, Tally]], onto: Mapping[str, Tally]) -> dict[str, Tally]:
    sums = dict(onto)
    for key, tally in tallies:
        sums[key] = sums[key].plus(tally) if key in sums else tally
    return sums
