"""`top` and `stats`: reading a leaderboard."""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from rollkeeper.commands.declaration import Invocation, answer
from rollkeeper.commands.facts import LABELS, Fact
from rollkeeper.community.league_state import LEAGUE, ROWS_SHOWN, League, Season, Tally, counted_large
from rollkeeper.community.people import person_named
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import game_named, games
from rollkeeper.messages import Words, command, counted, label_of, lines, named, quote
from rollkeeper.v1.bus_pb2 import Sender
from rollkeeper.v1.gateway_pb2 import Reply
from rollkeeper.v1.message_pb2 import Span

ALL_TIME: Final = "all"
_MOST_WORDS_IN_A_TITLE: Final = 6


class LeaderboardRow(NamedTuple):
    rank: int
    # A person, or the id of an imported name that nobody has claimed.
    holder: str
    name: str
    tally: Tally


class LeaderboardPage(NamedTuple):
    """Some rows of a leaderboard."""

    rows: Sequence[LeaderboardRow]
    # Of the whole leaderboard.
    size: int
    # The row of the person who was asked about, wherever it is.
    own: LeaderboardRow | None


class DiceStats(NamedTuple):
    rolled: int
    d100s: int
    # Of the d100s.
    total: int


PAGE: Final = Fact[[League, Sequence[Season], str, range, str], LeaderboardPage](
    "Of these seasons' leaderboard for one game, or for all: the rows at these indexes, and one person's."
)
TALLIES: Final = Fact[[League, Sequence[str]], Mapping[str, Tally]]("What a person's ids have scored, by game.")
DICE_STATS: Final = Fact[[Sequence[str]], DiceStats]("What a person's ids have rolled.")
UNCLAIMED: Final = Fact[[League, str], Mapping[str, str]]("The unclaimed names that read like this one, by id.")


def handle_top(call: Invocation) -> Reply:
    league = call.facts(LEAGUE, call.request.community)
    game, seasons = read_top(call.argument, league, call.facts(LABELS, league.season_name_ids))
    page = call.facts(PAGE, league, seasons, game.id if game else "", range(ROWS_SHOWN), call.sender.person)
    return answer(tell_top(page, league, seasons, game))


def handle_stats(call: Invocation) -> Reply:
    league = call.facts(LEAGUE, call.request.community)
    who = whole_name(call, call.argument) if call.argument else call.sender
    ids = [who.person, *who.former]
    periods = [[league.season], league.seasons] if len(league.seasons) > 1 else [league.seasons]
    places = [_tell_place(call.facts(PAGE, league, each, "", range(0), who.person), each) for each in periods]
    played, dice = _tell_games(call.facts(TALLIES, league, ids)), tell_dice(call.facts(DICE_STATS, ids))
    waiting = map(_tell_waiting, call.facts(UNCLAIMED, league, who.name).values())
    return answer(lines([[Span(quote=who.name), ", ", lines(places)], played, dice, *waiting]))


def whole_name(call: Invocation, typed: str) -> Sender:
    """Find the person whom all of these words name."""
    who, rest = person_named(call, typed)
    if rest:
        raise Refusal("unknown_name", "I know nobody here called ", quote(typed), ". Give their whole name.")
    return who


def read_top(argument: str, league: League, labels: Mapping[str, str]) -> tuple[AnyGame | None, Sequence[Season]]:
    if not argument or fold(argument) == ALL_TIME or find_season(league, labels, argument):
        return None, seasons_named(league, labels, argument)
    words = argument.split()
    for count in range(min(len(words), _MOST_WORDS_IN_A_TITLE), 0, -1):
        if game := game_named(" ".join(words[:count])):
            return game, seasons_named(league, labels, " ".join(words[count:]))
    cure: Words = [command("games"), " and ", command("season"), " list them."]
    raise Refusal("unknown_season", "There is no game or season ", quote(argument), ". ", cure)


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


def tell_top(table: LeaderboardPage, league: League, seasons: Sequence[Season], game: AnyGame | None) -> Words:
    title: Words = [f"{game.title}, " if game else "", _title(seasons)]
    if not table.rows:
        return [title, ": nobody has scored. Games with bots are unranked."]

    def row(each: LeaderboardRow) -> Words:
        unclaimed = " (unclaimed)" * (each.holder in league.imported)
        return [f"{each.rank}. ", Span(quote=each.name), f"{unclaimed}: {_tally(each.tally)}"]

    rest = table.size - len(table.rows)
    own: Words = [" You: ", row(table.own)] if table.own and table.own not in table.rows else ""
    return lines([[title, ":"], *map(row, table.rows), [f"And {rest:,} more.", own] if rest else ""])


def _tell_place(table: LeaderboardPage, seasons: Sequence[Season]) -> Words:
    own = table.own
    place = f"{_tally(own.tally)}. Rank {own.rank:,} of {table.size:,}." if own else "no points yet."
    return [_title(seasons), ": ", place]


def _tell_games(by_game: Mapping[str, Tally]) -> Words:
    titles = {game: games()[game].title if game in games() else game for game in by_game}
    most_played = sorted(by_game, key=lambda game: (-by_game[game].games, game))
    return lines(f"{titles[game]}: {_tally(by_game[game])}." for game in most_played)


def tell_dice(dice: DiceStats) -> Words:
    if not dice.d100s:
        return f"Dice rolled: {dice.rolled:,}."
    mean = f"{dice.total / dice.d100s:.1f} over {counted(dice.d100s, 'roll')}"
    return f"Dice rolled: {dice.rolled:,}. Mean d100: {mean}, where 50.5 is expected."


def _tell_waiting(name: str) -> Words:
    cure: Words = ["Staff hand them over with ", command("points claim NAME"), "."]
    return ["Imported points are waiting under the name ", Span(quote=name), ". ", cure]


def _title(seasons: Sequence[Season]) -> Words:
    return named(seasons[0].name_id) if len(seasons) == 1 else "All seasons"


def _tally(tally: Tally) -> str:
    """Word a tally, without wins and games if an import gave only points."""
    wins = f", {counted_large(tally.wins, 'win')}" if tally.wins or tally.games else ""
    return (
        counted_large(tally.points, "point")
        + wins
        + (f" in {counted_large(tally.games, 'game')}" if tally.games else "")
    )
