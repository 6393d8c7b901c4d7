"""The facts and effects of rooms, characters and data files."""

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.commands.facts import LABELS
from rollkeeper.community.room_state import IS_TAKEN, RoomState
from rollkeeper.community.state import COMMUNITY, Community
from rollkeeper.engine.game import AnyTable
from rollkeeper.engine.handlers import sharing
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.log import read_last
from rollkeeper.store.eventlog.tables import load_tables
from rollkeeper.store.facts.bindings import Binding, Caches, loads
from rollkeeper.store.read_models.communities import Communities
from rollkeeper.streams import community_stream
from rollkeeper.v1.table_pb2 import Ended


def bindings(caches: Caches) -> list[Binding]:
    async def community(connection: Connection, community_id: str) -> Community:
        return (await caches[Communities].load(connection, community_stream(community_id))).state

    return [loads(LABELS, words.labels_by_id), loads(COMMUNITY, community), loads(IS_TAKEN, is_taken)]


async def is_taken(connection: Connection, room_id: str, room: RoomState) -> bool:
    """Asked of the log itself, so the room is free from the moment that its game's end is committed."""
    if not room.code:
        return False
    if room.claim:
        return sharing.holds(await table_of(connection, room.code), room_id, room.claim)
    return not await has_ended(connection, room.code)


async def has_ended(connection: Connection, code: str) -> bool:
    last = (await read_last(connection, [game_stream(code)])).get(game_stream(code))
    return last is not None and last.type == Ended.DESCRIPTOR.full_name


async def table_of(connection: Connection, code: str) -> AnyTable:
    return (await load_tables(connection, [code], "snapshots"))[code].table
