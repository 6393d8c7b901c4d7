"""Counting leaderboards, on a database with no service running."""

import asyncio
from collections import defaultdict
from functools import partial
from random import Random

import pytest

from rollkeeper.community.league_state import League, Tally
from rollkeeper.community.seasons import leaderboard
from rollkeeper.community.seasons.categories import EVERYTHING, WHOLE, Category
from rollkeeper.engine.audience import EVERYONE
from rollkeeper.engine.events import Event, encode
from rollkeeper.engine.reader import Name
from rollkeeper.store.directory import identities, imported_names
from rollkeeper.store.read_models import careers, leaderboards, totals, views
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.office_pb2 import PeopleLinked, PersonForgotten
from rollkeeper_projector.rebuild import rebuild
from tests.unit.community.seasons.support import after, text


class Club:
    """The community `c`, whose events are written straight into the log, a microsecond apart."""

    def __init__(self, connection):
        self.connection, self.states, self.league = connection, LeagueStates(), League("c")

    async def log(self, *bodies, stream="league:c"):
        query = """
            INSERT INTO events SELECT (SELECT count(*) + 1 FROM events),
                (SELECT count(*) + 1 FROM events WHERE stream = $1), 0, true, 'lobby', $1, $2, '', $3, ''
        """
        for at, body in enumerate(bodies, self.league.now + 1):
            await self.connection.execute(query, stream, body.DESCRIPTOR.full_name, encode(Event(body, EVERYONE, at)))
        self.league = await self.states.of(self.connection, "c")

    async def enrol(self, *people):
        query = """
            INSERT INTO accounts (community, platform, account, person, name, name_key)
            SELECT 'c', 'test', person, person, initcap(person), person FROM unnest($1::text[]) AS person
        """
        await self.connection.execute(query, people)

    async def finish(self, code, at, winner, *losers):
        query = """
            INSERT INTO views.results (code, seat, person, community, game, won, ranked, ended_at, place)
            SELECT $1, seat, person, 'c', 'ctf', seat = 1, true, $2, (seat = 1)::integer
            FROM unnest($3::text[]) WITH ORDINALITY AS s (person, seat)
        """
        await self.connection.execute(query, code, at, [winner, *losers])

    async def link(self, merged, person):
        await self.connection.execute("DELETE FROM accounts WHERE person = $1", merged)
        await identities.merge(self.connection, merged, person)
        await self.log(PeopleLinked(merged=merged, person=person), stream="office:c")

    async def forget(self, *ids):
        await identities.erase(self.connection, "c", ids, [], [])
        await self.log(PersonForgotten(people=ids), stream="office:c")

    async def page(self, seasons=None, category=EVERYTHING, rows=leaderboards.ALL_ROWS, person=""):
        seasons = seasons or self.league.seasons
        return await leaderboards.excerpt(self.connection, self.states, self.league, seasons, category, rows, person)

    async def totals(self, seasons=None, category=EVERYTHING):
        return {row.holder: row.tally for row in (await self.page(seasons, category)).rows}

    async def leaders(self, league=None):
        return await leaderboards.leaders(self.connection, self.states, league or self.league)


@pytest.fixture
async def club(database):
    async with database.connection() as connection:
        yield Club(connection)


def given(**points):
    return [pb.PointsAdjusted(person=person, points=each) for person, each in points.items()]


async def test_each_game_keeps_the_scoring_under_which_it_ended_even_if_it_was_counted_first(club):
    await club.enrol("ana", "bo")
    for code, at, *seats in [("A", 0, "ana", "bo"), ("B", 0, "bo", "ana"), ("C", 1, "ana", "bo")]:
        await club.finish(code, at, *seats)
    assert await club.totals() == {"ana": Tally(9, 2, 3), "bo": Tally(6, 1, 3)}
    await club.log(pb.ScoringSet(win=10, play=0))
    assert await club.totals() == {"ana": Tally(15, 2, 3), "bo": Tally(5, 1, 3)}
    career = await careers.career_of(club.connection, club.league, ["ana"])
    assert career.played == {"Capture the Flag": Tally(15, 2, 3)}


async def test_staffs_points_stay_in_the_season_in_which_they_were_given(club):
    await club.enrol("ana")
    await club.log(*given(ana=5), pb.SeasonStarted(), *given(ana=-2))
    for seasons, points in [(club.league.seasons[:1], 5), ([club.league.season], -2), (club.league.seasons, 3)]:
        assert await club.totals(seasons) == {"ana": Tally(points)}


async def test_ties_share_a_rank_linked_people_are_one_and_the_forgotten_take_no_place(club):
    await club.enrol("ana", "bo", "cy", "dee")
    await club.link("old", "ana")
    await club.finish("A", 0, "bo")
    await club.log(*given(gone=99, ana=3, old=4, bo=3, cy=-1, dee=0))
    table = (await club.page()).rows
    assert [(each.rank, each.name, each.tally.points) for each in table] == [(1, "Bo", 7), (1, "Ana", 7), (3, "Cy", -1)]
    assert await club.leaders() == table[:2]


async def test_the_top_is_bounded_and_shows_the_askers_own_place(club):
    points = {f"p{n}": 100 - n for n in range(30)}
    await club.enrol(*points)
    await club.log(*given(**points))
    table = await club.page(rows=range(10), person="p20")
    told = text(leaderboard.tell_top(table, club.league.seasons, WHOLE)).splitlines()
    assert told[:2] == ["Season 1:", "1. P0: 100 points"]
    assert told[10:] == ["10. P9: 91 points", "And 20 more. You: 21. P20: 80 points"]


async def test_all_who_share_the_lead_are_found_but_not_while_points_are_uncommitted(club):
    points = {f"p{n}": 1 + (n < 25) for n in range(30)}
    await club.enrol(*points)
    await club.log(*given(**points))
    assert len(await club.leaders()) == 25
    with pytest.raises(LookupError):
        await club.leaders(after(*given(p0=1), league=club.league))


async def test_an_imported_name_counts_once_it_is_applied_and_gets_a_key_if_it_had_none(club):
    await imported_names.stage(club.connection, "c", "staged", b"", [Name("new", "", "Bo")])
    await club.connection.execute("INSERT INTO names VALUES ('old', 'league:c', '', 'Ana')")
    await club.log(pb.PointsImported(season=1, names=["old"]))
    await totals.catch_up(club.connection, club.states, "c")
    assert await imported_names.find(club.connection, "c", ["ana", "bo"]) == {"ana": ("old", "")}
    await club.connection.execute("DELETE FROM staged_imports")
    assert await imported_names.unclaimed(club.connection, "c", "BO") == {"new": "Bo"}
    assert await imported_names.find(club.connection, "other", ["ana", "bo"]) == {}


async def test_a_name_that_loses_a_forgotten_persons_part_loses_it_from_its_key_too(club):
    await club.enrol("ana")
    await imported_names.stage(club.connection, "c", "i", b"", [Name("a", "ana", "Ana"), Name("b", "", "Ana / Bo")])
    await club.forget("ana")
    assert [tuple(row) for row in await club.connection.fetch("SELECT label, name_key FROM names")] == [("Bo", "bo")]


@pytest.mark.parametrize("reader", ["top", "season new", "import"])
async def test_a_rebuild_that_ends_between_the_count_and_the_read_empties_no_table(club, monkeypatch, reader):
    await club.enrol("ana")
    await club.finish("A", 0, "ana")
    catch_up = totals.catch_up

    async def count_and_swap(*arguments):
        await catch_up(*arguments)
        monkeypatch.setattr(totals, "catch_up", catch_up)
        await club.connection.execute("ALTER SCHEMA views RENAME TO views_old")
        await views.create(club.connection, views.LIVE)
        await club.finish("A", 0, "ana")

    monkeypatch.setattr(totals, "catch_up", count_and_swap)
    if reader == "import":
        held = partial(totals.of_holders, club.connection, 1, ["ana"])
        found = await totals.read_consistently(club.connection, club.states, "c", held)
    else:
        found = {
            row.holder: row.tally for row in ((await club.page()).rows if reader == "top" else await club.leaders())
        }
    assert found == {"ana": Tally(4, 1, 1)}


async def test_a_rebuild_counts_its_own_totals_before_it_swaps_them_in(club, monkeypatch):
    await club.enrol("ana", "bo")
    await club.log(*given(ana=5, bo=1), pb.GameVoided(ruling=pb.Ruling(code="A")))
    await club.link("bo", "ana")
    hold_still, counted = totals.hold_still, {}

    async def look_and_hold(connection):
        for schema in ("views", "views_next"):
            counted[schema] = await connection.fetchval(f"SELECT max(points) FROM {schema}.totals")
        await club.log(*given(ana=1))
        await hold_still(connection)

    monkeypatch.setattr(totals, "hold_still", look_and_hold)
    await rebuild(club.connection)
    assert counted == {"views": None, "views_next": 6}
    assert await club.totals() == {"ana": Tally(7)}


async def test_counting_within_a_restore_leaves_its_commit_durable(club):
    await club.log(*given(ana=1))
    async with club.connection.transaction():
        await club.connection.execute("SET LOCAL synchronous_commit = on")
        await totals.catch_up(club.connection, club.states, "c")
        assert await club.connection.fetchval("SELECT league FROM views.totals_counted") == 1
        assert await club.connection.fetchval("SHOW synchronous_commit") == "on"


async def test_two_projectors_count_each_result_once(club, database):
    await club.enrol("ana")
    for number in range(1, 11):
        await club.finish(f"G{number}", 0, "ana")
        await club.log(*given(ana=1))
        await asyncio.gather(*(database.run(partial(totals.catch_up_all, states=LeagueStates())) for _ in range(2)))
        assert await totals.of_holders(club.connection, 1, ["ana"]) == {"ana": Tally(5 * number, number, number)}


def counted_afresh(league, games, extras, owners, seasons, codes=None):
    """Rank in plain Python. `owners` has who holds each id's points now, and lacks the forgotten."""
    sums, numbers = defaultdict(Tally), {season.number for season in seasons}
    gains = [(holder, tally) for number, holder, tally in extras if number in numbers and codes is None]
    for code, at, seats in games:
        season = max(each.number for each in league.seasons if each.started_at <= at)
        scoring = [each for each in league.scorings if each.since <= at][-1]
        if season in numbers and code not in league.voided and (codes is None or code in codes):
            won, lost = Tally(scoring.play.fixed + scoring.win.fixed, 1, 1), Tally(scoring.play.fixed, 0, 1)
            gains += [(seats[0], won), *((person, lost) for person in seats[1:])]
    for holder, tally in gains:
        if holder in owners:
            sums[owners[holder]] = sums[owners[holder]].plus(tally)
    order = sorted((h for h in sums if any(sums[h])), key=lambda h: (-sums[h].points, -sums[h].wins, h))
    return [(1 + sum(sums[other].points > sums[h].points for other in order), h, sums[h]) for h in order]


async def test_the_stored_totals_always_read_like_a_fresh_count(club):
    random, owners = Random(1), {f"p{n:02}": f"p{n:02}" for n in range(40)}
    ids, games, extras = list(owners), [], []
    await club.enrol(*ids)
    for step in range(120):
        one, other = random.sample(sorted({each for each in owners.values() if each[0] == "p"}), 2)
        unclaimed = [each for each in owners if each[0] == "n" and owners[each] == each]
        match random.choice(["game"] * 5 + ["give", "void", "season", "score", "link", "forget", "import", "claim"]):
            case "game":
                # Some end after a change to the league that is yet to be committed, and some are projected late.
                games.append((f"G{step}", max(club.league.now + random.randint(-3, 3), 0), random.sample(ids, 3)))
                await club.finish(*games[-1][:2], *games[-1][2])
            case "give":
                extras.append((club.league.season.number, one, Tally(random.choice([-4, -1, 1, 6]))))
                await club.log(*given(**{one: extras[-1][2].points}))
            case "void" if (code := f"G{step + random.randint(-4, 2)}") not in club.league.voided:
                await club.log(pb.GameVoided(ruling=pb.Ruling(code=code)))
            case "season":
                await club.log(pb.SeasonStarted())
            case "score":
                await club.log(pb.ScoringSet(win=random.randint(0, 5), play=random.randint(0, 2)))
            case "link":
                await club.link(one, other)
                owners = {each: other if owner == one else owner for each, owner in owners.items()}
            case "forget":
                await club.forget(*(each for each in owners if owners[each] == one))
                owners = {each: owner for each, owner in owners.items() if owner != one}
            case "import":
                name, season = f"n{step:03}", random.choice(club.league.seasons).number
                await club.connection.execute("INSERT INTO names VALUES ($1, 'league:c', '', $1)", name)
                await club.log(pb.PointsImported(season=season, changes=[{"holder": name, "points": 3, "games": 2}]))
                owners[name] = name
                extras.append((season, name, Tally(3, 0, 2)))
            case "claim" if unclaimed:
                await club.connection.execute("UPDATE names SET person = $2 WHERE id = $1", unclaimed[0], one)
                await club.log(pb.PointsClaimed(by="staff", claims={unclaimed[0]: one}))
                owners[unclaimed[0]] = one
        if step % 40 == 39:
            # As a rebuild leaves them.
            await club.connection.execute("TRUNCATE views.totals, views.totals_counted")
            await club.connection.execute("UPDATE views.results SET counted = false")
        if random.random() < 0.5:
            codes = tuple(code for code, _, _ in games)
            category, counted = random.choice(
                [(EVERYTHING, None)] * 3
                + [(Category(game="ctf"), codes), (Category(codes=("X", *codes[::2])), codes[::2])]
            )
            seasons = random.choice([club.league.seasons, [random.choice(club.league.seasons)]])
            whole = counted_afresh(club.league, games, extras, owners, seasons, counted)
            start = random.randrange(len(whole) + 2)
            rows, size, own = await club.page(seasons, category, range(start, start + 7), other)
            assert [(row.rank, row.holder, row.tally) for row in rows] == whole[start : start + 7], step
            assert (own and (own.rank, own.holder, own.tally)) == next((r for r in whole if r[1] == other), None), step
            assert size == len(whole), step
            assert [row.unclaimed for row in rows] == [row.holder[0] == "n" for row in rows]


async def test_a_read_touches_only_the_new_results_and_the_names_that_it_shows(club):
    people = [f"p{n:04}" for n in range(2000)]
    await club.enrol(*people)
    await club.finish("A", 0, *people)
    await club.log(*given(**{person: 20 - n for n, person in enumerate(people[:12])}))
    await club.page(rows=range(0))
    await club.finish("B", 99, "p1999")
    await club.link("p0001", "p0002")
    read = """
        SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE relname IN ('accounts', 'results')
    """
    async with club.connection.transaction():
        before = await club.connection.fetchval(read)
        rows, size, own = await club.page(rows=range(10), person="p1999")
        assert await club.connection.fetchval(read) - before < 50
    assert (rows[0].name, own.rank, size) == ("P0002", 12, 1999)
