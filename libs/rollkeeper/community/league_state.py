"""The state of a league's stream, and what seasons and disputes share. Everyone's points are in the read models."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Final, NamedTuple

from google.protobuf.message import Message as Proto

from rollkeeper.commands.declaration import Invocation, Send
from rollkeeper.commands.draft import Draft
from rollkeeper.commands.facts import Fact
from rollkeeper.durations import MINUTE, show_countdown
from rollkeeper.engine.events import Event
from rollkeeper.messages import FORGOTTEN, Words, given_name, kept
from rollkeeper.streams import league_stream
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.message_pb2 import Span
from rollkeeper.v1.table_pb2 import Person, Text

ACTIONS_KEPT: Final = 1000
ROWS_SHOWN: Final = 10


class Tally(NamedTuple):
    points: int = 0
    wins: int = 0
    games: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.points + other.points, self.wins + other.wins, self.games + other.games)


class Amount(NamedTuple):
    fixed: int = 0
    per_player: int = 0


class Scoring(NamedTuple):
    """What staff have set. seasons/formula.py turns it into points."""

    since: int = 0
    play: Amount = Amount(1)
    win: Amount = Amount(3)
    second: Amount = Amount()
    third: Amount = Amount()
    host: Amount = Amount()
    min_players: int = 0
    survivor: bool = False


AMOUNTS: Final = ("play", "win", "second", "third", "host")


@dataclass(frozen=True, slots=True)
class Season:
    number: int = 1
    name_id: str = given_name("Season 1")
    started_at: int = 0
    ended_at: int | None = None
    last_import: bytes = b""


class StaffRuling(NamedTuple):
    void: bool
    by: str
    # A text's id, or empty. Likewise below.
    why: str
    at: int


class Dispute(NamedTuple):
    roll: int
    disputer: Person
    why: str
    at: int
    # None while it is open.
    verdict: StaffRuling | None = None


@dataclass(frozen=True, slots=True)
class DisputeCase:
    """All that has been disputed in one game."""

    code: str
    disputes: tuple[Dispute, ...] = ()
    # The latest.
    verdict: StaffRuling | None = None

    @property
    def open(self) -> list[Dispute]:
        return [each for each in self.disputes if each.verdict is None]

    @property
    def void(self) -> bool:
        return self.verdict is not None and self.verdict.void


class Action(NamedTuple):
    """An event, as the league's log shows it. One about many players keeps only their count."""

    body: Proto
    at: int
    players: int = 1


@dataclass(frozen=True, slots=True)
class League:
    community: str
    # Each of these three has the oldest first.
    seasons: tuple[Season, ...] = (Season(),)
    scorings: tuple[Scoring, ...] = (Scoring(),)
    actions: tuple[Action, ...] = ()
    # Counting those that are no longer kept.
    actions_taken: int = 0
    # The ids of the imported names that staff have handed over.
    claimed: frozenset[str] = frozenset()
    imports: int = 0
    # By the game's code.
    cases: Mapping[str, DisputeCase] = field(default_factory=dict)
    now: int = 0

    @property
    def season(self) -> Season:
        return self.seasons[-1]

    @property
    def season_name_ids(self) -> list[str]:
        return [each.name_id for each in self.seasons]

    @property
    def voided(self) -> list[str]:
        return [code for code, case in self.cases.items() if case.void]

    def case(self, code: str) -> DisputeCase:
        return self.cases.get(code) or DisputeCase(code)


LEAGUE: Final = Fact[[str], League]("A community's league.")
LINKS: Final = Fact[[Collection[str]], Mapping[str, str]]("Who each of these people now is, if they have been merged.")


def fold_events(league: League, events: Iterable[Event]) -> League:
    """Apply the events. Each large mapping is copied once, however many there are."""
    seasons, scorings, now = list(league.seasons), league.scorings, league.now
    claimed, imports, cases = league.claimed, league.imports, dict(league.cases)
    actions: list[Action] = []
    for event in events:
        now = event.at
        actions += [] if isinstance(event.body, pb.RollDisputed) else [_action_of(event)]
        match body := event.body:
            case pb.ScoringSet():
                scorings = (*scorings, scoring_in(body, now))
            case pb.SeasonStarted():
                seasons[-1:] = replace(seasons[-1], ended_at=now), Season(len(seasons) + 1, body.name_id, now)
            case pb.PointsImported():
                seasons[body.season - 1] = replace(seasons[body.season - 1], last_import=body.digest)
                imports += 1
            case pb.PointsClaimed() if body.by:
                claimed = claimed.union(body.claims)
            case pb.RollDisputed():
                cases[body.code] = _after_dispute(cases.get(body.code) or DisputeCase(body.code), body, now)
            case pb.GameUpheld() | pb.GameVoided():
                code = body.ruling.code
                cases[code] = _after_ruling(cases.get(code) or DisputeCase(code), body, now)
    latest, taken = (*league.actions, *actions)[-ACTIONS_KEPT:], league.actions_taken + len(actions)
    return League(league.community, tuple(seasons), scorings, latest, taken, claimed, imports, cases, now)


def _action_of(event: Event) -> Action:
    match body := event.body:
        case pb.PointsImported():
            return Action(pb.PointsImported(season=body.season), event.at, len(body.changes))
        case pb.PointsClaimed() if len(body.claims) > 1:
            return Action(pb.PointsClaimed(by=body.by), event.at, len(body.claims))
    return Action(body, event.at)


def scoring_in(event: pb.ScoringSet, since: int) -> Scoring:
    amounts = {name: Amount(each.fixed, each.per_player) for name, each in event.amounts.items()}
    amounts = {"win": Amount(event.win), "play": Amount(event.play)} | amounts
    return Scoring(since, min_players=event.min_players, survivor=event.survivor, **amounts)


def _after_dispute(case: DisputeCase, event: pb.RollDisputed, at: int) -> DisputeCase:
    return replace(case, disputes=(*case.disputes, Dispute(event.roll, event.disputer, event.why.id, at)))


def _after_ruling(case: DisputeCase, event: pb.GameUpheld | pb.GameVoided, at: int) -> DisputeCase:
    verdict = StaffRuling(isinstance(event, pb.GameVoided), event.ruling.by, event.ruling.why.id, at)
    return DisputeCase(
        case.code, tuple(each._replace(verdict=each.verdict or verdict) for each in case.disputes), verdict
    )


def to_league(call: Invocation, action: pb.LeagueCommand) -> Send:
    return Send(league_stream(call.request.community), Command(league=action))


def keep_reason(draft: Draft, why: str, erased_with: str) -> Text | None:
    """Store a reason, if one was given, among the erasable texts."""
    return draft.keep_text(erased_with, why) if why else None


def ago(at: int, now: int) -> str:
    return f"{max(now - at, 0) // MINUTE}m ago" if now - at < 60 * MINUTE else f"{show_countdown(now - at)} ago"


def who(person: str, names: Mapping[str, str]) -> Span:
    return Span(quote=names.get(person, FORGOTTEN))


def because(text_id: str) -> Words:
    return [': "', kept(text_id), '"'] if text_id else "."


def counted_large(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (abs(count) != 1)}"
