"""The log of a drill's own communities, read straight from the database once play is over."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from google.protobuf.message import Message as Proto

from rollkeeper.audit.hashchain import code_of, game_stream
from rollkeeper.engine.events import Event, decode
from rollkeeper.engine.evolve import fold
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import feeds
from rollkeeper.store.eventlog.log import Stored
from rollkeeper.streams import community_stream, member_stream, room_stream
from rollkeeper.v1.lobby_pb2 import GameHosted
from rollkeeper.v1.table_pb2 import TableCommand
from rollkeeper_drill.cluster.brittle import rules_of


class Commit(NamedTuple):
    command: TableCommand
    # The command's own comes first.
    events: list[Event]
    last: Stored
    before: AnyTable
    after: AnyTable


class GameLog(NamedTuple):
    code: str
    game: AnyGame
    commits: list[Commit]


@dataclass(frozen=True)
class Evidence:
    # By code.
    games: dict[str, list[Stored]]
    lobby: list[tuple[Stored, Proto]]
    # By id, each person's account and each room's address.
    addresses: dict[str, str]
    # By adapter and position, the stream's version that a feed's message tells of.
    told_of: dict[tuple[str, int], int]

    def history(self, code: str) -> GameLog:
        """Fold a game's log, command by command. Raise if the events make no sense together."""
        opening = decode(self.games[code][0].data).body
        assert isinstance(opening, TableCommand)
        game = rules_of(opening.open.game)
        table, commits, events = game.new_table(), [], []
        for stored in self.games[code]:
            events.append(decode(stored.data))
            if stored.ends_command:
                command, after = events[0].body, fold(game, table, events)
                assert isinstance(command, TableCommand)
                commits.append(Commit(command, events, stored, table, after))
                table, events = after, []
        return GameLog(code, game, commits)


async def read_evidence(connection: Connection, communities: Collection[str]) -> Evidence:
    async def rows(query: str) -> dict[str, str]:
        return {row[0]: row[1] for row in await connection.fetch(query, list(communities))}

    async def events_of(streams: list[str]) -> list[Stored]:
        query = f"SELECT {', '.join(Stored._fields)} FROM events WHERE stream = ANY($1) ORDER BY stream, version"
        return [Stored(*row) for row in await connection.fetch(query, streams)]

    async with connection.transaction(isolation="repeatable_read", readonly=True):
        people = await rows("SELECT person, account FROM accounts WHERE community = ANY($1)")
        rooms = await rows("SELECT id, address FROM rooms WHERE community = ANY($1)")
        streams = [*map(community_stream, communities), *map(room_stream, rooms), *map(member_stream, people)]
        lobby = [(stored, decode(stored.data).body) for stored in await events_of(streams)]
        games = defaultdict(list)
        for stored in await events_of([game_stream(b.open.code) for _, b in lobby if isinstance(b, GameHosted)]):
            games[code_of(stored.stream)].append(stored)
        told_of = {
            (sent.adapter, position): sent.version
            for row in await connection.fetch("SELECT position, messages FROM feed_messages")
            for position, sent in feeds.unpacked(*row).items()
            if sent.community in communities
        }
    return Evidence(dict(games), lobby, people | rooms, told_of)
