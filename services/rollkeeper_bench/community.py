"""Filling a stack with a large community: its players, their finished games, and their characters."""

import hashlib
import re
from collections.abc import Sequence
from functools import partial
from itertools import count, cycle, islice
from math import ceil
from random import Random
from typing import Any, Final, NamedTuple

from rollkeeper.client import Client
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.registry import campaigns
from rollkeeper.messages import plain
from rollkeeper.store.database import Connection, add_rows
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.read_models import totals
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_bench.copies import Copier, Original, read_original
from rollkeeper_bench.load import until_projected
from rollkeeper_local.errors import LocalError
from rollkeeper_local.throwaway import Throwaway

PLATFORM: Final = "bench"
SEATS: Final = 20
THEMES: Final = ("Hidden Type", "Dodgeball", "Tag", "Musical Chairs", "Sardines")
_TABLES: Final = ("game_codes", "names", "rooms", "views.games", "views.rooms", "views.results")
_GAMES_AT_A_TIME: Final = 200
_FACTIONS: Final = 12
_ANSWER_SECONDS: Final = 120


class Population(NamedTuple):
    players: int = 50_000
    # One for each seat of each finished game.
    results: int = 100_000
    characters: int = 5000


def account_of(player: int) -> str:
    """Return a player's account on PLATFORM, which is their name too. Players count from 0."""
    return f"player{player}"


async def fill_community(stack: Throwaway, copier: Copier, community: str, population: Population) -> list[str]:
    """Add a new community to a stack whose services are running, and return the codes of its games.

    The games are hosted by hand, and are copies of one for each of THEMES. Nothing else may be played meanwhile.
    """
    if population.players <= SEATS:
        raise LocalError(f"A community needs more than {SEATS} players.")
    people = [hashlib.sha256(f"{community} {n}".encode()).hexdigest()[:24] for n in range(population.players)]
    await stack.database.run(partial(_enrol, community=community, people=people))
    token = await stack.token(Adapter(f"bench-{community}", PLATFORM, None, reports_watermarks=False))
    games = ceil(population.results / SEATS)
    async with Client(stack.gateways[0], token) as client:
        await _add_characters(client, community, population)
        codes = [await _play(client, community, theme) for theme in THEMES[:games]]
    await until_projected(stack.database)
    originals = cycle([await stack.database.run(partial(_read, code=code)) for code in codes])
    random = Random(community)
    casts = (random.sample(range(population.players), SEATS + 1) for _ in range(games - len(codes)))
    while some := [_recast(next(originals), people, cast) for cast in islice(casts, _GAMES_AT_A_TIME)]:
        codes += await copier.copy(some, len(some), _TABLES)
    await stack.database.run(partial(totals.catch_up, states=LeagueStates(), community=community))
    return codes


async def _enrol(connection: Connection, community: str, people: Sequence[str]) -> None:
    rows = [(community, PLATFORM, name := account_of(n), each, name, fold(name)) for n, each in enumerate(people)]
    await add_rows(connection, "accounts", ("community", "platform", "account", "person", "name", "name_key"), rows)


async def _add_characters(client: Client, community: str, population: Population) -> None:
    campaign = next(iter(campaigns().values()))
    records = [
        pb.CharacterRecord(
            name=f"Hero {n}",
            owner=account_of(n % population.players),
            faction=f"Faction {n % _FACTIONS}",
            status=pb.CharacterRecord.STATUS_WAIVED,
            fields=campaign.fields,
        )
        for n in range(population.characters)
    ]
    if faults := await client.import_characters(community, campaign.id, records):
        raise LocalError(f"The characters were refused: {faults[0].message}")


async def _play(client: Client, community: str, theme: str) -> str:
    """Play a game that player 0 hosts, and players 1 to SEATS join."""
    numbers = count()

    async def say(player: int, line: str) -> str:
        name, key = account_of(player), f"{theme} {next(numbers)}"
        request = pb.Request(community=community, room=theme, account=name, name=name, line=line, id=key)
        reply = await client.send(request, timeout=_ANSWER_SECONDS)
        if reply.status != pb.STATUS_ACCEPTED:
            raise LocalError(f"`{line}` was refused: {plain(reply.message.spans, 0)}")
        return reply.game

    code = await say(0, f".host manual {theme}")
    for player in range(1, SEATS + 1):
        await say(player, ".join")
    await say(0, ".start")
    await say(0, f".win {account_of(1)}")
    return code


async def _read(connection: Connection, code: str) -> Original:
    """Read a game, with the rows that only a finished game by hand has. Its theme is shared by all its copies."""
    original = await read_original(connection, code)
    results = await connection.fetch("SELECT * FROM views.results WHERE code = $1 ORDER BY seat", code)
    original.rows["views.results"] = [
        dict(row, counted=False, person=code + row["person"][len(code) :]) for row in results
    ]
    return original


def _recast(original: Original, people: Sequence[str], cast: Sequence[int]) -> Original:
    """Give a game to other players: first its host, and then one for each seat."""
    old = [row["person"] for row in original.rows["views.results"]]
    new: dict[Any, Any] = {}
    for index, (person, player) in enumerate(zip(old, cast, strict=True)):
        new |= {person: people[player], person.encode(): people[player].encode(), account_of(index): account_of(player)}
    ids = re.compile("|".join(old).encode())

    def replaced(value: Any) -> Any:
        if isinstance(value, bytes):
            return ids.sub(lambda found: new[found[0]], value)
        return new.get(value, value) if isinstance(value, str) else value

    commands = [[event._replace(data=replaced(event.data)) for event in events] for events in original.commands]
    rows = {
        t: [{column: replaced(value) for column, value in row.items()} for row in original.rows[t]] for t in _TABLES
    }
    return Original(original.code, commands, rows)
