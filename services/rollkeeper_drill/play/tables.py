"""Rooms in which one game follows another, until they are told to finish."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from random import Random
from typing import Final

from rollkeeper.games.schemes.demos import MEGASCHEME
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_drill.play.bots import play_out
from rollkeeper_drill.play.room import HOST, Room

# Few enough that two rooms often want the same character.
_CAST: Final = MEGASCHEME[0][:7]

# Gives a new game's code, or nothing if none could be hosted just now.
Opening = Callable[[Room, Random], Awaitable[str]]


async def _with_players(game: str, players: range, room: Room, random: Random) -> str:
    return await room.start(game, random.choice(players))


async def _scheme(room: Room, random: Random) -> str:
    starter, *others = random.sample([line.speaker for line in _CAST], 4)
    hosted = await room.say(starter, "[SCHEME] A Drill\nGoal: get through it\nHow: by luck", "GameHosted")
    if hosted.status != pb.STATUS_ACCEPTED:
        return ""
    entries = zip(others, ("oppose", "oppose", "support"), strict=True)
    await asyncio.gather(*(room.say(name, side, "join", hosted.game) for name, side in entries))
    await room.say(HOST, "spoils The prize | The other prize", "order", hosted.game)
    return hosted.game


# Short clocks and few rounds, so that deadlines fall and games end all through a drill.
OPENINGS: Final[dict[str, Opening]] = {
    "classic": partial(_with_players, "classic alliance_time=8s round_time=8s", range(10, 21)),
    "ctf": partial(_with_players, "ctf round_time=8s max_rounds=5", range(4, 9)),
    "scheme": _scheme,
    # A whole storm, since a match that the librarians end pays nobody.
    "scrolls": partial(_with_players, "scrolls phase_time=5s", range(2, 4)),
    "warband": partial(_with_players, "warband layout=crossroads step_time=5s max_turns=1", range(2, 3)),
}


async def make_characters(room: Room) -> None:
    async def make(name: str, line: str) -> None:
        await room.insist(name, line, "CharacterWritten")
        await room.insist(HOST, f"approve {name}", "CharacterApproved")

    await room.insist(HOST, "defaults schemes speed=57600 max_rounds=5", "DefaultsSet")
    await asyncio.gather(*(make(each.speaker, each.line) for each in _CAST))


async def keep_playing(room: Room, opening: Opening, finishing: asyncio.Event, random: Random) -> None:
    """Plays at least one game."""
    played = False
    while not (played and finishing.is_set()):
        if code := await opening(room, random):
            await play_out(room, code, random)
            played = True
        else:
            await asyncio.sleep(0.2)
