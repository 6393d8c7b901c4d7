"""Snapshots of the lobby's streams: a cold load gives the same state from a few events, and stores no names."""

import pytest

from rollkeeper.engine.events import pack
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.store.eventlog import streams
from rollkeeper.store.read_models.communities import Communities, CommunitySettings
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.store.read_models.wallets import Wallets
from rollkeeper.v1 import league_pb2 as league
from rollkeeper.v1 import lobby_pb2 as lobby
from rollkeeper.v1 import office_pb2 as office
from rollkeeper.v1.shop_pb2 import Shop
from tests.integration.test_leaderboards import Club

COMMUNITY = [
    lobby.CharacterWritten(character={"id": "a", "name_id": "name", "faction": "f"}, campaign="x", owner="ana"),
    lobby.CharacterApproved(id="a", by="mod"),
    lobby.CharacterWritten(character={"id": "a", "name_id": "name", "faction": "g"}),
    lobby.CharacterReserved(id="a", code="K7QF2", entry=b"\xff", counts=True),
    lobby.OwnFileAdded(kind="army", owner="ana", content=pack(Shop())),
    lobby.FileReplaced(kind="shop", content=pack(Shop())),
    lobby.DefaultsSet(subject="ctf", options=[{"name": "max_rounds"}]),
]
STREAMS = {
    Communities: COMMUNITY,
    CommunitySettings: COMMUNITY,
    AdminStates: [
        office.StaffActed(set_public=True),
        office.StaffActed(set_prefix="!"),
        office.StaffActed(let_host=office.ROLE_HOST),
        office.StaffActed(map_rank={"rank": {"id": "text"}, "role": office.ROLE_STAFF}),
        office.PersonForgotten(kept=[{"heir": "heir", "sanction": 1, "until_us": 9}]),
        office.PeopleLinked(merged="old", person="ana"),
        office.LinkOffered(person={"id": "bo"}),
        office.LinkAsked(offerer={"id": "bo"}),
    ],
    LeagueStates: [
        league.ScoringSet(amounts={"host": {"per_player": 2}}),
        league.PointsImported(season=1, digest=b"\xff", changes=[{"holder": "name"}]),
        league.PointsClaimed(by="mod", claims={"name": "ana"}),
        league.SeasonStarted(name_id="name"),
        league.RollDisputed(code="K7QF2", disputer={"id": "ana"}),
        league.GameVoided(ruling={"code": "K7QF2"}),
        league.PointsAdjusted(person="ana", points=1),
    ],
    Wallets: [
        lobby.WinningsCredited(code="K7QF2", coins=5),
        lobby.ClothingBought(clothing={"name": "hat", "price": 2}),
        lobby.ClothingWorn(name="hat"),
    ],
}


@pytest.mark.parametrize("cache", STREAMS)
async def test_a_cold_load_starts_from_a_snapshot_unless_it_is_unusable(database, monkeypatch, cache):
    decoded, decode, events = [], streams.decode, STREAMS[cache]
    monkeypatch.setattr(streams, "decode", lambda data: decoded.append(data) or decode(data))
    monkeypatch.setattr(streams, "SNAPSHOT_EVERY", 3)

    async def load_cold():
        decoded.clear()
        return await cache().load(connection, "s"), len(decoded)

    async with database.connection() as connection:
        await connection.execute("INSERT INTO names VALUES ('name', 's', 'ana', 'Secret')")
        await connection.execute("INSERT INTO texts VALUES ('text', 's', 'ana', '', 'Secret')")
        await Club(connection).log(*events, stream="s")
        whole, _ = await load_cold()
        assert await load_cold() == (whole, 0)
        assert b"Secret" not in await connection.fetchval("SELECT state FROM stream_snapshots")

        await Club(connection).log(events[-1], stream="s")
        later, read = await load_cold()
        assert read == 1
        for damage in ("format = 'old'", "state = 'x'", "head = 'undone'", "version = 99"):
            await connection.execute(f"UPDATE stream_snapshots SET {damage}")
            again, read = await load_cold()
            assert (again, read > 1) == (later, True)
