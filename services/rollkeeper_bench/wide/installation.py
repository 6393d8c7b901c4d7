"""What an installation of the usual size holds, and filling a stack with that or a multiple of it."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import Final, NamedTuple

import aio_pika

from rollkeeper.bus.connection import connect
from rollkeeper.bus.topology import Topology
from rollkeeper.client import Client
from rollkeeper.community.armies import own_files
from rollkeeper.messages import plain
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.directory.logins import WEB_ADAPTER
from rollkeeper.store.operations.installation import require_installation
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, CommandBatch
from rollkeeper_bench.community import PLATFORM, Population, account_of, fill_community
from rollkeeper_bench.copies import Copier, read_original
from rollkeeper_bench.load import open_adapter, until_projected
from rollkeeper_bench.players import COMMUNITY
from rollkeeper_bench.wide.callers import STAFF
from rollkeeper_console.play.rooms import address_of
from rollkeeper_local.errors import LocalError
from rollkeeper_local.throwaway import Throwaway

ADAPTER: Final = Adapter("", PLATFORM, None, reports_watermarks=False)
_FINISHED: Final = (
    "game_codes",
    "names",
    "views.games",
    "views.rooms",
    "views.rolls",
    "views.battles",
    "views.results",
)
# The script makes a few, and a community may have only 5,000.
_CHARACTERS_TO_COME: Final = 10
_DEAD_LETTERS: Final = 10
_ANSWER_SECONDS: Final = 120


class Size(NamedTuple):
    """The defaults are the usual size. All is in one community, but for a game and a dispute in each of the others."""

    players: int = 5000
    characters: int = 500
    # Of games hosted by hand, with 20 seats each.
    results: int = 10_000
    # Finished, with their rolls and whole logs.
    refereed_games: int = 200
    # Each has had some of those games, and has one running.
    rooms: int = 20
    lines_of_talk: int = 500
    sanctions: int = 20
    communities: int = 3
    adapters: int = 3


SIZES: Final = {"usual": Size(), "large": Size(*(10 * each for each in Size()))}


async def fill(stack: Throwaway, size: Size) -> dict[str, str]:
    """Fill a stack whose services are running, and return the values that the script needs."""
    copier = Copier(stack.database)
    population = Population(size.players, size.results, size.characters - _CHARACTERS_TO_COME)
    await fill_community(stack, copier, COMMUNITY, population)
    values = await _play_in_rooms(stack, copier, size)
    for number in range(size.adapters):
        token = await stack.token(ADAPTER._replace(name=f"adapter-{number}"))
    async with Client(stack.gateways[0], token) as client:
        banned = [account_of(size.players - 1 - number) for number in range(size.sanctions)]
        await _say_all(client, (_request(STAFF, f"ban {name} 30d an old offence") for name in banned))
        for who, line in ((STAFF, "host manual"), ("Ana", "roll"), ("Ana", "dispute 1 it looks odd")):
            others = (f"community-{number}" for number in range(1, size.communities))
            await _say_all(client, (_request(who, line, community) for community in others))
    await _talk_in_the_browser(stack, size.lines_of_talk)
    await _add_dead_letters(stack)
    await copier.settle()
    known = {"community": COMMUNITY, "players": str(size.players), "player": account_of(1), "banned": banned[0]}
    return values | known | {"army": own_files().example}


async def _play_in_rooms(stack: Throwaway, copier: Copier, size: Size) -> dict[str, str]:
    async with open_adapter(stack) as adapter:
        rooms = [adapter.room() for _ in range(size.rooms)]
        codes = await asyncio.gather(*(room.play_one() for room in rooms))
        await until_projected(stack.database)
        read = partial(read_original, same_company=True)
        originals = [await stack.database.run(partial(read, code=code)) for code in codes]
        # The first room is the busiest, with a tenth of the games.
        await copier.copy(originals[:1], size.refereed_games // 10, _FINISHED)
        await copier.copy(originals, size.refereed_games - size.refereed_games // 10 - size.rooms, _FINISHED)
        await asyncio.gather(*(room.open("round_time=2d") for room in rooms))
        name = (await adapter.client.hello()).adapter
    veteran = originals[0].rows["accounts"][0]
    known = {"account of Veteran": veteran["account"], "veteran": veteran["person"]}
    return known | {"adapter": name, "finished": max(originals, key=lambda each: len(each.rows["views.rolls"])).code}


async def _talk_in_the_browser(stack: Throwaway, lines: int) -> None:
    async with Client(stack.gateways[0], await stack.token(WEB_ADAPTER)) as client:
        # Each says five lines, which is under the limit on talk.
        said = ((f"Talker{number // 5}", f"say This is line of talk {number}.") for number in range(lines))
        await _say_all(client, (_request(who, line, room=address_of(COMMUNITY, 1)) for who, line in said))
        await client.ack(await client.feed_end())


async def _add_dead_letters(stack: Throwaway) -> None:
    topology = Topology.of(stack.settings, (await stack.database.run(require_installation)).id)
    async with await connect(topology.url) as connection:
        channel = await connection.channel()
        for number in range(_DEAD_LETTERS):
            body = CommandBatch(commands=[Command(stream=f"game:{number}")]).SerializeToString()
            letter = aio_pika.Message(body, headers={"x-death": [{"queue": topology.queue_for("resolver", 0)}]})
            await channel.default_exchange.publish(letter, topology.dead_letters)


def _request(who: str, line: str, community: str = COMMUNITY, room: str = "hall") -> pb.Request:
    return pb.Request(community=community, account=who, name=who, staff=who == STAFF, room=room, line=f".{line}")


async def _say_all(client: Client, requests: Iterable[pb.Request]) -> None:
    for reply in await asyncio.gather(*(client.send(request, timeout=_ANSWER_SECONDS) for request in requests)):
        if reply.status != pb.STATUS_ACCEPTED:
            raise LocalError(f"The installation could not be made: {plain(reply.message.spans, 0)}")
    await client.feed_end()
