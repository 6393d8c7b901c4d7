"""The answers to `top`, `stats`, `season`, `scoring` and `points log`."""

from collections.abc import Mapping, Sequence
from typing import Final

from rollkeeper.community.league.importing import Imported
from rollkeeper.community.league.scores import Dice, Excerpt, Standing
from rollkeeper.community.league.state import League, Scoring, Season, Tally
from rollkeeper.durations import MINUTE, show_countdown
from rollkeeper.engine.events import Event
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.registry import games
from rollkeeper.messages import FORGOTTEN, Words, command, counted, joined, kept, lines, listed, named
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.message_pb2 import Span

ROWS_SHOWN: Final = 10


def tell_top(table: Excerpt, league: League, seasons: Sequence[Season], game: AnyGame | None) -> Words:
    title: Words = [f"{game.title}, " if game else "", _title(seasons)]
    if not table.rows:
        return [title, ": nobody has scored. Games with bots are unranked."]

    def row(each: Standing) -> Words:
        unclaimed = " (unclaimed)" * (each.holder in league.imported)
        return [f"{each.rank}. ", Span(quote=each.name), f"{unclaimed}: {_tally(each.tally)}"]

    rest = table.size - len(table.rows)
    own: Words = [" You: ", row(table.own)] if table.own and table.own not in table.rows else ""
    return lines([[title, ":"], *map(row, table.rows), [f"And {rest:,} more.", own] if rest else ""])


def tell_place(table: Excerpt, seasons: Sequence[Season]) -> Words:
    own = table.own
    place = f"{_tally(own.tally)}. Rank {own.rank:,} of {table.size:,}." if own else "no points yet."
    return [_title(seasons), ": ", place]


def tell_games(by_game: Mapping[str, Tally]) -> Words:
    titles = {game: games()[game].title if game in games() else game for game in by_game}
    most_played = sorted(by_game, key=lambda game: (-by_game[game].games, game))
    return lines(f"{titles[game]}: {_tally(by_game[game])}." for game in most_played)


def tell_dice(dice: Dice) -> Words:
    if not dice.d100s:
        return f"Dice rolled: {dice.rolled:,}."
    mean = f"{dice.total / dice.d100s:.1f} over {counted(dice.d100s, 'roll')}"
    return f"Dice rolled: {dice.rolled:,}. Mean d100: {mean}, where 50.5 is expected."


def tell_waiting(name: str) -> Words:
    return [
        "Imported points are waiting under the name ",
        Span(quote=name),
        ". Staff hand them over with ",
        command("points claim NAME"),
        ".",
    ]


def tell_seasons(league: League, now: int) -> Words:
    season, past = league.season, league.seasons[:-1][-ROWS_SHOWN:]
    began = f", which began {ago(season.started_at, now)}" if season.started_at else ""
    if not past:
        return ["This is ", named(season.name_id), ". Staff begin the next with ", command("season new NAME"), "."]
    names = joined(([named(each.name_id), f" ({each.number})"] for each in reversed(past)), ", ")
    how: Words = [command("top SEASON"), " takes a name, a number or all."]
    return ["This is ", named(season.name_id), f"{began}. Before it: ", names, ". ", how]


def tell_new_season(started: pb.SeasonStarted) -> Words:
    winners: list[Words] = [named(name_id) for name_id in started.winners[:ROWS_SHOWN]]
    winners += [f"{len(started.winners) - ROWS_SHOWN:,} more"] if len(started.winners) > ROWS_SHOWN else []
    points = _counted(started.points, "point")
    won: Words = [
        ". ",
        listed(winners),
        f" wins it with {points}!" if len(winners) == 1 else f" share it with {points}!",
    ]
    table: Words = [command(f"top {started.closed}"), " has its table. "]
    return [
        named(started.closed_name_id),
        " is over",
        [won, " ", table] if winners else ", with no winner. ",
        named(started.name_id),
        " begins.",
    ]


def tell_scoring(scoring: Scoring) -> Words:
    return f"A game gives {counted(scoring.play, 'point')} for taking part, and {scoring.win} more for a win."


def tell_import(imported: Imported, season: Season, rows: int, *, done: bool) -> Words:
    if not imported.events:
        change = "that file was the last one imported, so it changes nothing."
    else:
        verb = "changed" if done else "would change"
        change = f"read {_counted(rows, 'row')}, and {verb} {_counted(imported.changed, 'player')}."
    cure: Words = ["Once those players have spoken, ", command("points claim all"), " in chat hands their points over."]
    waiting: Words = [f" Unclaimed names: {imported.unclaimed:,}. ", cure] if imported.unclaimed else ""
    return [named(season.name_id), f": {change}", waiting]


def page_of_log(league: League, page: int) -> list[Event]:
    return list(league.actions[::-1][(page - 1) * ROWS_SHOWN : page * ROWS_SHOWN])


def people_in(action: Event) -> list[str]:
    match body := action.body:
        case pb.PointsAdjusted():
            return [body.by, body.person]
        case pb.PointsClaimed():
            return [body.by, *list(body.claims.values())[:1]]
        case pb.GameUpheld() | pb.GameVoided():
            return [body.ruling.by]
        case pb.ScoringSet() | pb.SeasonStarted():
            return [body.by]
    return []


def tell_log(league: League, page: int, names: Mapping[str, str], now: int) -> Words:
    if not (actions := page_of_log(league, page)):
        return "The league's log has no such page." if league.actions else "Staff have done nothing to the league yet."
    older: Words = [command(f"points log {page + 1}"), " goes further back."] if page_of_log(league, page + 1) else ""
    return lines([*([f"{ago(each.at, now)}: ", _action(league, each, names)] for each in actions), older])


def ago(at: int, now: int) -> str:
    return f"{max(now - at, 0) // MINUTE}m ago" if now - at < 60 * MINUTE else f"{show_countdown(now - at)} ago"


def who(person: str, names: Mapping[str, str]) -> Span:
    return Span(quote=names.get(person, FORGOTTEN))


def because(text_id: str) -> Words:
    return [': "', kept(text_id), '"'] if text_id else "."


def _action(league: League, action: Event, names: Mapping[str, str]) -> Words:
    match body := action.body:
        case pb.PointsAdjusted():
            points = _counted(abs(body.points), "point")
            change = f" gave {points} to " if body.points > 0 else f" took {points} from "
            return [who(body.by, names), change, who(body.person, names), because(body.why.id)]
        case pb.ScoringSet():
            return [who(body.by, names), f" set the scoring to win={body.win} play={body.play}."]
        case pb.SeasonStarted():
            return [who(body.by, names), " began ", named(body.name_id), "."]
        case pb.PointsImported():
            season = named(league.seasons[body.season - 1].name_id)
            return [f"An import changed {_counted(len(body.changes), 'player')} in ", season, "."]
        case pb.PointsClaimed() if body.by and len(body.claims) == 1:
            ((name_id, person),) = body.claims.items()
            return [who(body.by, names), " gave what was imported as ", named(name_id), " to ", who(person, names), "."]
        case pb.PointsClaimed():
            matched = f" matched {_counted(len(body.claims), 'name')} with people here."
            return [who(body.by, names) if body.by else "An import", matched]
        case pb.GameUpheld() | pb.GameVoided():
            verb = "voided" if isinstance(body, pb.GameVoided) else "upheld"
            return [who(body.ruling.by, names), f" {verb} game {body.ruling.code}", because(body.ruling.why.id)]
    return ()


def _title(seasons: Sequence[Season]) -> Words:
    return named(seasons[0].name_id) if len(seasons) == 1 else "All seasons"


def _tally(tally: Tally) -> str:
    """An import may have given points alone."""
    wins = f", {_counted(tally.wins, 'win')}" if tally.wins or tally.games else ""
    return _counted(tally.points, "point") + wins + (f" in {_counted(tally.games, 'game')}" if tally.games else "")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (abs(count) != 1)}"
