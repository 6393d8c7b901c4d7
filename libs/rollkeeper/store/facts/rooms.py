"""The facts of rooms, characters and data files."""

import secrets
from collections.abc import Iterable
from itertools import count
from typing import Final, cast

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.commands.codes import SHORTEST_CODE, new_code
from rollkeeper.commands.facts import LABELS, TABLE
from rollkeeper.community.characters.entering import GAMES_HOLDING
from rollkeeper.community.characters.history import CAMPAIGN_GAMES
from rollkeeper.community.characters.standings import STANDINGS
from rollkeeper.community.data_files import HIDDEN_NAMES, MEMBERS_CALLED
from rollkeeper.community.host_queue import QUEUE
from rollkeeper.community.hosting import GAME_SETTINGS
from rollkeeper.community.room_state import IS_TAKEN, RoomState
from rollkeeper.community.rooms import HAS_ENDED, NEW_GAME
from rollkeeper.community.state import COMMUNITY, Community
from rollkeeper.engine.events import decode
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.handlers import sharing
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import holders
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.log import read_last
from rollkeeper.store.eventlog.tables import load_tables
from rollkeeper.store.facts.bindings import Binding, Caches, loads
from rollkeeper.store.read_models import campaigns
from rollkeeper.store.read_models.communities import Communities, CommunitySettings, games_holding
from rollkeeper.streams import community_stream, room_stream
from rollkeeper.v1.lobby_pb2 import QueueChanged
from rollkeeper.v1.table_pb2 import Ended

_CODES_AT_A_TIME: Final = 32


def bindings(caches: Caches) -> list[Binding]:
    async def game_settings(connection: Connection, community: str) -> Community:
        return (await caches[CommunitySettings].load(connection, community_stream(community))).state

    return [
        loads(LABELS, words.labels_by_id),
        loads(COMMUNITY, caches[Communities].of),
        loads(GAME_SETTINGS, game_settings),
        loads(IS_TAKEN, is_taken),
        loads(QUEUE, _queue_of),
        loads(HAS_ENDED, _has_ended),
        loads(GAMES_HOLDING, games_holding),
        loads(STANDINGS, campaigns.standings),
        loads(CAMPAIGN_GAMES, campaigns.games_page),
        loads(HIDDEN_NAMES, words.member_names),
        loads(MEMBERS_CALLED, _members_called),
    ]


def lobby_bindings(signer: bytes) -> list[Binding]:
    """Bind the facts that only the lobby has. It reads games from snapshots, so that it needs no read model."""

    # If another replica takes one of these meanwhile, the commit clashes and is decided again with the next.
    codes: list[str] = []

    async def new_game(connection: Connection) -> tuple[str, bytes]:
        if not codes:
            codes.extend(await _free_codes(connection))
        return codes.pop(), signer

    return [loads(NEW_GAME, new_game), loads(TABLE, _table_of)]


async def is_taken(connection: Connection, room_id: str, room: RoomState) -> bool:
    """Ask the log whether a room has a game, so that it is free from the moment that the game's end is committed."""
    if not room.code:
        return False
    if room.claim:
        return sharing.holds((await _table_of(connection, room.code))[1], room_id, room.claim)
    return not await _has_ended(connection, room.code)


async def _queue_of(connection: Connection, room_id: str) -> QueueChanged:
    query = "SELECT data FROM events WHERE stream = $1 AND type = $2 ORDER BY version DESC LIMIT 1"
    data = await connection.fetchval(query, room_stream(room_id), QueueChanged.DESCRIPTOR.full_name)
    return cast(QueueChanged, decode(data).body) if data else QueueChanged()


async def _has_ended(connection: Connection, code: str) -> bool:
    last = (await read_last(connection, [game_stream(code)])).get(game_stream(code))
    return last is not None and last.type == Ended.DESCRIPTOR.full_name


async def _table_of(connection: Connection, code: str) -> tuple[AnyGame, AnyTable]:
    return (await load_tables(connection, [code], "snapshots"))[code][:2]


async def _members_called(connection: Connection, community: str, keys: Iterable[str]) -> dict[str, str]:
    found = await holders.bearers(connection, community, set(keys))
    return {key: min(each.person for each in bearers) for key, bearers in found.items()}


async def _free_codes(connection: Connection) -> list[str]:
    query = "SELECT code FROM game_codes WHERE code = ANY($1::text[])"
    # Codes grow longer as the short ones run out.
    for length in count(SHORTEST_CODE):
        drawn = dict.fromkeys(new_code(secrets.SystemRandom(), length) for _ in range(_CODES_AT_A_TIME))
        taken = {row[0] for row in await connection.fetch(query, list(drawn))}
        if len(taken) < len(drawn) // 2:
            break
    return [code for code in drawn if code not in taken]
