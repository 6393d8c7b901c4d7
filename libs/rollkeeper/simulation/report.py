"""Aggregating games into win rates and lengths."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean, median
from typing import Final, NamedTuple

from rollkeeper.engine.options import values_of, words_of
from rollkeeper.simulation.match import PLAYER, MatchResult, Team, Thing
from rollkeeper.simulation.plan import Plan

SEAT: Final = "seat"
MOST_FAILURES_KEPT: Final = 10

# Teammates differ in these, so each seat is an entry. For any other kind, each team is.
_OF_ONE_SEAT = (SEAT, PLAYER)
_Z = NormalDist().inv_cdf(0.975)


@dataclass
class WinRate:
    """The wins among entries that had something. An entry is one seat, or one team, in one game."""

    entries: int = 0
    wins: int = 0
    draws: int = 0
    # Games in which every entry had it, which say nothing about it. They add no `entries`.
    left_out: int = 0

    def count(self, entries: Collection[Team], winners: frozenset[int]) -> None:
        self.entries += len(entries)
        self.wins += sum(not winners.isdisjoint(entry) for entry in entries)
        self.draws += 0 if winners else len(entries)

    @property
    def share(self) -> float:
        return self.wins / self.entries

    @property
    def interval(self) -> tuple[float, float]:
        """The Wilson score interval, at 95%."""
        centre = self.wins + _Z**2 / 2
        reach = _Z * sqrt(self.wins * (1 - self.share) + _Z**2 / 4)
        return max(0, (centre - reach) / (self.entries + _Z**2)), min(1, (centre + reach) / (self.entries + _Z**2))


class Length(NamedTuple):
    mean: float
    median: float
    shortest: int
    longest: int


class Report:
    """The totals of many games, each decided, drawn or an error. Errors are in no rate and no length."""

    def __init__(self, plan: Plan, seed: int) -> None:
        self.plan, self.seed = plan, seed
        self.decided = self.draws = self.errors = 0
        self.failures: list[MatchResult] = []
        # How many games lasted each number of rounds.
        self.rounds: Counter[int] = Counter()
        self._rates: defaultdict[Thing, WinRate] = defaultdict(WinRate)
        self._every_seat, self._every_team = WinRate(), WinRate()

    @property
    def games(self) -> int:
        return self.decided + self.draws + self.errors

    def add(self, outcome: MatchResult) -> None:
        if outcome.error:
            self.errors += 1
            self.failures = [*self.failures, outcome][:MOST_FAILURES_KEPT]
            return
        self.decided += bool(outcome.winners)
        self.draws += not outcome.winners
        self.rounds[outcome.rounds] += 1
        seats = [frozenset({seat}) for seat in outcome.things]
        self._every_seat.count(seats, outcome.winners)
        self._every_team.count(outcome.teams, outcome.winners)
        for seat in outcome.things:
            self._rates[SEAT, str(seat)].count([frozenset({seat})], outcome.winners)
        for kind, name in set().union(*outcome.things.values()):
            entries = seats if kind in _OF_ONE_SEAT else outcome.teams
            holders = [entry for entry in entries if any((kind, name) in outcome.things[seat] for seat in entry)]
            if len(holders) == len(entries):
                self._rates[kind, name].left_out += 1
            else:
                self._rates[kind, name].count(holders, outcome.winners)

    def fair_share(self, kind: str) -> float:
        """Return the win rate of all entries together, which is that of a thing that makes no difference."""
        return (self._every_seat if kind in _OF_ONE_SEAT else self._every_team).share

    def decided_rate(self) -> WinRate:
        return WinRate(self.decided + self.draws, self.decided, self.draws)

    def length(self) -> Length | None:
        every = list(self.rounds.elements())
        return Length(round(fmean(every), 2), median(every), min(every), max(every)) if every else None

    def rates(self) -> dict[str, dict[str, WinRate]]:
        """Return the win rates by kind and name. Seats come first and in order, and the rest with the best first."""

        def order(thing: Thing) -> tuple[bool, str, float, str]:
            (kind, name), rate = thing, self._rates[thing]
            return kind != SEAT, kind, int(name) if kind == SEAT else -rate.share if rate.entries else 1, name

        by_kind: dict[str, dict[str, WinRate]] = {}
        for kind, name in sorted(self._rates, key=order):
            by_kind.setdefault(kind, {})[name] = self._rates[kind, name]
        return by_kind

    def as_json(self) -> dict[str, object]:
        length = self.length()
        return {
            "game": self.plan.game.id,
            "players": self.plan.players,
            "seed": self.seed,
            "options": {**values_of(self.plan.options), **words_of(self.plan.options)},
            "against_random": self.plan.against_random,
            "games": self.games,
            "decided": self.decided,
            "draws": self.draws,
            "errors": self.errors,
            "rounds": length and {**length._asdict(), "counts": {str(n): c for n, c in sorted(self.rounds.items())}},
            "win_rates": {
                kind: {name: _rate_json(rate) for name, rate in rates.items()} for kind, rates in self.rates().items()
            },
            "failures": [{"seed": failure.seed, "cause": failure.error} for failure in self.failures],
        }


def _rate_json(rate: WinRate) -> dict[str, object]:
    shares = [round(share, 4) for share in (rate.share, *rate.interval)] if rate.entries else [None] * 3
    return {**vars(rate), **dict(zip(("rate", "low", "high"), shares, strict=True))}
