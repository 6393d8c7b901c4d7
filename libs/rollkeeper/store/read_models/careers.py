"""What one person has played, hosted and rolled, from the read models."""

from collections import Counter
from collections.abc import Sequence

from rollkeeper.community.league_state import League, Tally
from rollkeeper.community.seasons.stats import Career, DiceStats
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.places import PODIUM
from rollkeeper.engine.registry import game_title
from rollkeeper.store.database import Connection
from rollkeeper.store.read_models.results import priced, rules_of


async def career_of(connection: Connection, league: League, people: Sequence[str]) -> Career:
    query = f"""
        SELECT game, (SELECT body FROM views.games g JOIN texts ON id = theme WHERE g.code = scored.code),
            seat = 0, place, sum(points), count(*) FILTER (WHERE won), count(*)
        FROM ({priced("views.results")}) AS scored WHERE person = ANY($5::text[])
        GROUP BY 1, 2, 3, 4 ORDER BY 7 DESC, min(ended_at), min(code)
    """
    spellings: dict[str, str] = {}
    played: dict[str, Tally] = {}
    places, hosted = Counter[int](), Tally()
    for game, theme, as_host, place, *numbers in await connection.fetch(query, *rules_of(league), list(people)):
        title, tally = theme or game_title(game), Tally(*numbers)
        if as_host:
            hosted = hosted.plus(tally)
        else:
            title = spellings.setdefault(fold(title), title)
            played[title] = played.get(title, Tally()).plus(tally)
            places[place] += tally.games
    most_played = sorted(played.items(), key=lambda each: (-each[1].games, each[0]))
    return Career(dict(most_played), [places[place] for place, _ in enumerate(PODIUM, 1)], hosted)


async def dice_of(connection: Connection, people: Sequence[str]) -> DiceStats:
    query = """
        SELECT count(*), count(*) FILTER (WHERE sides = 100), coalesce(sum(face) FILTER (WHERE sides = 100), 0)
        FROM views.rolls WHERE person = ANY($1::text[]) AND person <> ''
    """
    (row,) = await connection.fetch(query, list(people))
    return DiceStats(*row)
