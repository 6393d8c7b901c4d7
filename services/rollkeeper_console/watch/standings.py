"""The pages of statistics: leaderboards, players and dice."""

from functools import partial
from typing import Final

from starlette.responses import Response

from rollkeeper.community.seasons.categories import names_hosts
from rollkeeper.community.seasons.formula import tell_scoring
from rollkeeper.community.seasons.leaderboard import ALL_TIME
from rollkeeper.community.seasons.stats import tell_honours
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.registry import families, game_named
from rollkeeper.messages import label_of
from rollkeeper.store.directory import accounts, holders
from rollkeeper.store.read_models import careers, leaderboards, leagues, results
from rollkeeper_console import luck
from rollkeeper_console.routes import Access, Problem, Routes, Visit
from rollkeeper_console.watch.games import summaries
from rollkeeper_console.watch.paging import ListPage, page_asked

routes = Routes()

_A_PAGE: Final = 50
_RECENT_GAMES: Final = 10
_GAMES_READ_FOR_THEMES: Final = 500


@routes.get("/c/{community}/top", Access.SPECTATOR)
async def leaderboard(visit: Visit) -> Response:
    asked, number, site = visit.request.query_params, page_asked(visit, "page"), visit.site
    async with site.league_pages.turn(visit.community), site.database.connection() as connection:
        league = await site.leagues.of(connection, visit.community)
        season, game = asked.get("season") or str(league.season.number), asked.get("game", "")
        seasons = [each for each in league.seasons if season in (ALL_TIME, str(each.number))]
        admin = await site.admin_states.of(connection, visit.community)
        chosen = await results.category_in(connection, visit.community, admin, game)
        if not (seasons and chosen):
            raise Problem(404, "No such leaderboard", "There is no such season, game or theme. Choose from the lists.")
        rows = range((number - 1) * _A_PAGE, number * _A_PAGE)
        table = await leaderboards.excerpt(connection, site.leagues, league, seasons, chosen.category, rows=rows)
        recent = await results.themes_played(connection, visit.community, _GAMES_READ_FOR_THEMES)
        labels = await leagues.season_labels(connection, league)
    themes = {fold(each.title): each.title for each in (*recent.values(), chosen) if each.category.codes}
    return visit.page(
        "watch/leaderboard.html",
        page=ListPage("page", number, table.rows, table.size > rows.stop),
        seasons={str(each.number): label_of(each.name_id, labels) for each in reversed(league.seasons)},
        families=families(),
        themes=[title for _, title in sorted(themes.items()) if not (game_named(title) or names_hosts(title))],
        season=season,
        chosen=chosen,
        scoring=tell_scoring(league.scorings[-1]),
    )


@routes.get("/c/{community}/players/{person}", Access.SPECTATOR)
async def player(visit: Visit) -> Response:
    async with visit.site.league_pages.turn(visit.community), visit.site.database.connection() as connection:
        ids = await holders.ids_of(connection, visit.request.path_params["person"])
        query = "SELECT true FROM accounts WHERE community = $1 AND person = $2 LIMIT 1"
        if not await connection.fetchval(query, visit.community, ids[0]):
            raise Problem(404, "No such player", "They are not in this community, or have asked to be forgotten.")
        league = await visit.site.leagues.of(connection, visit.community)
        query = """
            SELECT code FROM views.results WHERE person = ANY($1::text[])
            GROUP BY 1 ORDER BY max(ended_at) DESC LIMIT $2
        """
        recent = await summaries(connection, [row[0] for row in await connection.fetch(query, ids, _RECENT_GAMES)])
        name = (await accounts.names_of(connection, ids[:1]))[ids[0]]
        career = await careers.career_of(connection, league, ids)
    report = await visit.site.luck.report(visit.site.database, visit.community, luck.OF_PEOPLE, tuple(ids))
    return visit.page(
        "watch/player.html",
        name=name,
        tallies=career.played,
        honours=tell_honours(career),
        recent=recent,
        luck=report,
        league=league,
    )


@routes.get("/c/{community}/dice", Access.SPECTATOR)
async def of_community(visit: Visit) -> Response:
    report = await visit.site.luck.report(visit.site.database, visit.community, luck.OF_COMMUNITY, visit.community)
    return visit.page("watch/dice.html", luck=report, game=None)


@routes.get("/games/{code}/dice", Access.SPECTATOR)
async def of_game(visit: Visit) -> Response:
    report = await visit.site.luck.report(visit.site.database, visit.community, luck.OF_GAME, visit.game.code)
    (summary,) = await visit.site.database.run(partial(summaries, codes=[visit.game.code]))
    return visit.page("watch/dice.html", luck=report, game=visit.game, title=summary.title)
