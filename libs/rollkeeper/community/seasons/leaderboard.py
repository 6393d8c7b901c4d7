"""`top`: reading a leaderboard."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, NamedTuple

from rollkeeper.commands.declaration import Invocation, answer
from rollkeeper.commands.facts import LABELS, Fact
from rollkeeper.community.admin_state import ADMIN_STATE
from rollkeeper.community.league_state import LEAGUE, ROWS_SHOWN, League, Season, Tally, counted_large
from rollkeeper.community.seasons.categories import (
    HOSTS,
    THEMES_PLAYED,
    WHOLE,
    Category,
    Titled,
    category_meant,
    names_hosts,
)
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command, label_of, lines, named, quote
from rollkeeper.v1.gateway_pb2 import Reply
from rollkeeper.v1.message_pb2 import Span

ALL_TIME: Final = "all"
_MOST_WORDS_IN_A_TITLE: Final = 50


class LeaderboardRow(NamedTuple):
    rank: int
    # A person, or the id of an imported name that nobody has claimed.
    holder: str
    name: str
    tally: Tally
    unclaimed: bool = False


class LeaderboardPage(NamedTuple):
    """Some rows of a leaderboard."""

    rows: Sequence[LeaderboardRow]
    # Of the whole leaderboard.
    size: int
    # The row of the person who was asked about, wherever it is.
    own: LeaderboardRow | None


PAGE: Final = Fact[[League, Sequence[Season], Category, range, str], LeaderboardPage](
    "Of these seasons' leaderboard in one category: the rows at these indexes, and one person's."
)


def handle_top(call: Invocation) -> Reply:
    community = call.request.community
    league = call.facts(LEAGUE, community)

    def find(typed: str) -> Titled | None:
        if names_hosts(typed):
            return HOSTS
        return category_meant(typed, call.facts(THEMES_PLAYED, community), call.facts(ADMIN_STATE, community))

    chosen, seasons = read_top(call.argument, league, call.facts(LABELS, league.season_name_ids), find)
    page = call.facts(PAGE, league, seasons, chosen.category, range(ROWS_SHOWN), call.sender.person)
    return answer(tell_top(page, seasons, chosen))


def read_top(
    argument: str, league: League, labels: Mapping[str, str], find: Callable[[str], Titled | None]
) -> tuple[Titled, Sequence[Season]]:
    if not argument or fold(argument) == ALL_TIME or find_season(league, labels, argument):
        return WHOLE, seasons_named(league, labels, argument)
    words = argument.split()
    for count in range(min(len(words), _MOST_WORDS_IN_A_TITLE), 0, -1):
        if found := find(" ".join(words[:count])):
            return found, seasons_named(league, labels, " ".join(words[count:]))
    cause: Words = ["There is no game or season ", quote(argument), ", and no game of that theme has finished. "]
    raise Refusal("unknown_season", cause, command("games"), " and ", command("season"), " list them.")


def find_season(league: League, labels: Mapping[str, str], typed: str) -> Season | None:
    """Find a season by its name or, failing that, its number."""
    by_name = (each for each in league.seasons if fold(label_of(each.name_id, labels)) == fold(typed))
    by_number = (each for each in league.seasons if fold(typed).removeprefix("season") == str(each.number))
    return next(by_name, None) or next(by_number, None)


def seasons_named(league: League, labels: Mapping[str, str], typed: str) -> Sequence[Season]:
    """Return the season that is named, all of them, or by default the current one."""
    if fold(typed) == ALL_TIME:
        return league.seasons
    if season := find_season(league, labels, typed) if typed else league.season:
        return [season]
    raise Refusal("unknown_season", "There is no season ", quote(typed), ". ", command("season"), " lists them.")


def tell_top(table: LeaderboardPage, seasons: Sequence[Season], chosen: Titled) -> Words:
    title: Words = [[Span(quote=chosen.title), ", "] if chosen.title else "", tell_seasons(seasons)]
    tell = tell_hosted if chosen.category.hosts else tell_tally
    if not table.rows:
        why = (
            "nobody has hosted a ranked game by hand."
            if chosen.category.hosts
            else "nobody has scored. Games with bots are unranked."
        )
        return [title, f": {why}"]

    def row(each: LeaderboardRow) -> Words:
        unclaimed = " (unclaimed)" * each.unclaimed
        return [f"{each.rank}. ", Span(quote=each.name), f"{unclaimed}: {tell(each.tally)}"]

    rest = table.size - len(table.rows)
    own: Words = [" You: ", row(table.own)] if table.own and table.own not in table.rows else ""
    return lines([[title, ":"], *map(row, table.rows), [f"And {rest:,} more.", own] if rest else ""])


def tell_seasons(seasons: Sequence[Season]) -> Words:
    return named(seasons[0].name_id) if len(seasons) == 1 else "All seasons"


def tell_hosted(tally: Tally) -> str:
    return f"{counted_large(tally.games, 'game')} hosted, {counted_large(tally.points, 'point')}"


def tell_tally(tally: Tally) -> str:
    """Word a tally, without wins and games if an import gave only points."""
    wins = f", {counted_large(tally.wins, 'win')}" if tally.wins or tally.games else ""
    return (
        counted_large(tally.points, "point")
        + wins
        + (f" in {counted_large(tally.games, 'game')}" if tally.games else "")
    )
