"""The rows of a leaderboard, and finding the seasons that it covers."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from operator import neg
from typing import Final, NamedTuple

from rollkeeper.community.league.state import League, Season, Tally
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import command, label_of, quote

ALL_TIME: Final = "all"


class Standing(NamedTuple):
    rank: int
    # A person, or the id of an imported name that nobody has claimed.
    holder: str
    name: str
    tally: Tally


class Dice(NamedTuple):
    rolled: int
    d100s: int
    # Of the d100s.
    total: int


class Excerpt(NamedTuple):
    """Some rows of a leaderboard."""

    rows: Sequence[Standing]
    # Of the whole leaderboard.
    size: int
    # The row of the person who was asked about, wherever it is.
    own: Standing | None


class Ranking(NamedTuple):
    """Holders and their tallies as columns, with the most points first."""

    holders: Sequence[str]
    points: Sequence[int]
    wins: Sequence[int]
    games: Sequence[int]

    def tally(self, index: int) -> Tally:
        return Tally(self.points[index], self.wins[index], self.games[index])

    def standing(self, index: int, name: str, ahead: int) -> Standing:
        # Voiding a game can take away a win that an import had already overwritten.
        tally = Tally(self.points[index], max(self.wins[index], 0), max(self.games[index], 0))
        return Standing(ahead + 1, self.holders[index], name, tally)


def ahead_of(points: int, descending: Sequence[int]) -> int:
    """Counts those with more points, so equal points share a rank."""
    return bisect_left(descending, -points, key=neg)


def find_season(league: League, labels: Mapping[str, str], typed: str) -> Season | None:
    """By its name or, failing that, its number."""
    by_name = (each for each in league.seasons if fold(label_of(each.name_id, labels)) == fold(typed))
    by_number = (each for each in league.seasons if fold(typed).removeprefix("season") == str(each.number))
    return next(by_name, None) or next(by_number, None)


def seasons_named(league: League, labels: Mapping[str, str], typed: str) -> Sequence[Season]:
    """The current one if none is named."""
    if fold(typed) == ALL_TIME:
        return league.seasons
    if season := find_season(league, labels, typed) if typed else league.season:
        return [season]
    raise Refusal("unknown_season", "There is no season ", quote(typed), ". ", command("season"), " lists them.")
