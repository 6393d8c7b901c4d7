"""Games by hand, played in memory and counted by PostgreSQL under the Survivor room's formula."""

import asyncio

import pytest
from msgspec.structs import replace

from rollkeeper.community.admin_state import AdminState
from rollkeeper.community.league_state import Tally
from rollkeeper.community.seasons.categories import HOSTS
from rollkeeper.community.seasons.stats import tell_honours
from rollkeeper.durations import DAY
from rollkeeper.scenario.sandbox import HOST
from rollkeeper.store.read_models import careers, leagues, results, views
from rollkeeper.v1 import league_pb2 as pb
from tests.integration.test_leaderboards import Club
from tests.support.tables import do, signed_up

EIGHT = ("ana", "bo", "cy", "dee", "eve", "fay", "gus", "hal")


@pytest.fixture
async def club(database):
    async with database.connection() as connection:
        club = Club(connection)
        await club.log(pb.ScoringSet(survivor=True))
        await club.enrol(*EIGHT, "yan", "zed")
        yield club


async def play(connection, players, *lines, code="A", theme="", host="zed"):
    """Give the lines as the host, and store the game as the projector would."""
    box = signed_up("manual", players)
    for line in ("start", f"subhost {host}"):
        do(box, HOST, line)
    for line in lines:
        do(box, box.table.host.person, line)
    table, changes = replace(box.table, code=code, community="c", now=DAY, theme=theme and code), views.Changes()
    changes.set_game(box.game, table, 1)
    changes.add_results(box.game, table)
    await views.write(connection, views.LIVE, changes)
    if theme:
        await connection.execute("INSERT INTO texts VALUES ($1, $1, $2, '', $3)", code, host, theme)
    return changes.results


def each(names, points):
    return dict.fromkeys(names, points)


@pytest.mark.parametrize(
    ("players", "lines", "points"),
    [
        (EIGHT, ["win ana second bo"], each(EIGHT, 5) | {"ana": 61, "bo": 29, "zed": 15}),
        (EIGHT[:4], ["win ana second bo"], {"ana": 9, "bo": 1, "cy": 1, "dee": 1, "zed": 3}),
        (EIGHT[:3], ["win ana second bo"], {}),
        # Nobody is known to be second.
        (EIGHT, ["win ana"], each(EIGHT, 5) | {"ana": 61, "zed": 15}),
        (
            EIGHT,
            [f"elim {', '.join(EIGHT[2:])}", "elim bo", "win ana"],
            each(EIGHT, 5) | {"ana": 61, "bo": 29, "zed": 15},
        ),
        # Three split a prize of 56, and two one of 24.
        (
            EIGHT,
            ["win ana bo cy second dee eve"],
            each(EIGHT, 5) | each(EIGHT[:3], 23) | each(EIGHT[3:5], 17) | {"zed": 15},
        ),
        (EIGHT[:4], ["subhost yan", "win ana"], {"ana": 9, "bo": 1, "cy": 1, "dee": 1, "yan": 3}),
        (EIGHT, ["subhost hal", "win ana second bo"], each(EIGHT, 5) | {"ana": 61, "bo": 29}),
        (
            EIGHT,
            ["subhost bo", f"elim {', '.join(EIGHT[2:])}", "elim bo", "win ana"],
            each(EIGHT, 5) | each(EIGHT[2:], 9) | {"ana": 61},
        ),
        (EIGHT, ["subhost bo", "win ana second bo"], {}),
        (EIGHT[:7], ["add hal", "win ana second bo"], each(EIGHT, 5) | {"ana": 61, "bo": 29, "zed": 15}),
        # They only talk in the room, which the referee does not hear.
        (
            EIGHT[:2],
            [f"add {', '.join(EIGHT[2:])}", f"elim {', '.join(EIGHT[2:])}", "win ana"],
            each(EIGHT, 5) | {"ana": 61, "bo": 29, "zed": 15},
        ),
    ],
)
async def test_what_a_game_pays(club, players, lines, points):
    await play(club.connection, players, *lines)
    assert {person: tally.points for person, tally in (await club.totals()).items() if tally.points} == points


async def test_a_game_that_is_projected_while_the_leaders_are_read_counts_once(club, monkeypatch):
    rows = await play(club.connection, EIGHT, "win ana")
    monkeypatch.setattr(leagues, "unprojected_results", lambda *_: asyncio.sleep(0, rows))
    async with club.connection.transaction():
        await club.connection.execute("SAVEPOINT projected; DELETE FROM views.results")
        late = await club.leaders()
        await club.connection.execute("ROLLBACK TO projected")
    assert late == await club.leaders() == (await club.page()).rows[:1] != []


@pytest.mark.parametrize(
    ("size", "bot", "points"), [(6, False, []), (7, False, [7, 2]), (10, False, [9, 4]), (10, True, [])]
)
async def test_a_refereed_game_pays_its_last_two_unless_a_bot_played(club, size, bot, points):
    box = signed_up("hunger-games", [f"p{n}" for n in range(size)], idle_limit=0)
    for line in ["addbot"] * bot + ["start"]:
        do(box, HOST, line)
    while not box.table.over:
        attacker, target, *_ = box.game.waiting_for(box.table)
        do(box, box.table.seat(attacker).member.person, f"attack #{target}")
        do(box, HOST, "close")
    changes = views.Changes()
    changes.set_game(box.game, table := replace(box.table, community="c", now=DAY), 1)
    changes.add_results(box.game, table)
    await views.write(club.connection, views.LIVE, changes)
    await club.enrol(*(f"p{n}" for n in range(size)))
    assert [tally.points for tally in (await club.totals()).values() if tally.points] == points


async def test_a_void_game_pays_not_even_its_host(club):
    await play(club.connection, EIGHT, "win ana")
    assert await club.totals()
    await club.log(pb.GameVoided(ruling=pb.Ruling(code="A")))
    assert await club.totals() == await club.totals(category=HOSTS.category) == {}


async def test_hosts_and_themes_have_leaderboards_of_their_own(club):
    await club.log(pb.PointsAdjusted(person="bo", points=500))
    connection, league = club.connection, club.league

    async def top(typed):
        chosen = await results.category_in(connection, "c", AdminState(), typed)
        page = await club.page(category=chosen.category, rows=range(2))
        return chosen.title, [(row.rank, row.holder, *row.tally) for row in page.rows]

    await play(connection, EIGHT, "win ana second bo", theme="Hidden Type")
    assert await top("hosts") == (HOSTS.title, [(1, "zed", 15, 0, 1)])
    await play(connection, EIGHT[:4], "win bo", code="B", theme="hidden  TYPE", host="yan")
    await play(connection, EIGHT[:4], "win cy", code="C", theme="Hunger Games", host="yan")
    assert (await top("hosts"))[1] == [(1, "yan", 6, 0, 2), (2, "zed", 15, 0, 1)]
    assert await top("HiddenType") == ("Hidden Type", [(1, "ana", 62, 1, 2), (2, "bo", 38, 1, 2)])
    assert (await top("hunger-games"))[1][0] == (1, "cy", 9, 1, 1)

    career = await careers.career_of(connection, league, ["bo", "yan"])
    assert career.played == {"Hidden Type": Tally(38, 1, 2), "Hunger Games": Tally(1, 0, 1)}
    assert tell_honours(career) == "1 first place, 1 second place. 2 games hosted, 6 points."

    await connection.execute("DELETE FROM texts")
    assert await results.category_in(connection, "c", AdminState(), "Hidden Type") is None
