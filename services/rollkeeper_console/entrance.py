"""The front page, and logging in and out."""

from functools import partial
from typing import Final

from starlette.responses import JSONResponse, Response

from rollkeeper.commands.codes import as_code, read_citation
from rollkeeper.community.accounts import LINK_MINUTES
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.messages import tidy
from rollkeeper.store.directory import logins
from rollkeeper_console.problems import LoginProblem
from rollkeeper_console.routes import Access, Problem, Routes, Visit, check_origin
from rollkeeper_console.viewer import COOKIE

routes = Routes()

_NAME_TAKEN: Final = (
    "That name is taken, or looks like one that is. Choose another. "
    "If it is yours, ask whoever sent you this link for one made with `--as` and your name, or say `login` in chat."
)
# It skips through an index from one community to the next, where GROUP BY would read every game.
_LIVE_GAMES: Final = """
    WITH RECURSIVE known (community) AS (
        SELECT min(community) FROM views.games
        UNION ALL
        SELECT (SELECT min(community) FROM views.games WHERE community > known.community)
        FROM known WHERE community IS NOT NULL
    )
    SELECT community, (SELECT count(*) FROM views.games WHERE community = known.community AND live)
    FROM known WHERE community IS NOT NULL ORDER BY 2 DESC, 1
"""


@routes.get("/", Access.ANYONE)
async def home(visit: Visit) -> Response:
    return await _home(visit)


@routes.get("/time", Access.ANYONE)
async def time(visit: Visit) -> Response:
    """Return the server's time in microseconds, for countdowns on a device whose own clock is wrong."""
    return JSONResponse(visit.site.database.now())


@routes.get("/session", Access.LOGGED_IN)
async def session_is_open(_: Visit) -> Response:
    """Answer with nothing. A page asks before it sends a form, to learn whether the form would be refused unread."""
    return Response(status_code=204)


@routes.get("/find", Access.ANYONE)
async def find(visit: Visit) -> Response:
    """Redirect to a game or a roll. Nothing is looked up, so it cannot reveal which codes exist."""
    typed = visit.request.query_params.get("what", "").strip()
    if code := as_code(typed):
        return visit.go_to(f"/games/{code}")
    if (cited := read_citation(typed)) and as_code(cited[0]):
        return visit.go_to(f"/rolls/{cited[0]}-{cited[1]}")
    return await _home(visit, typed, "Give a game's code, such as `K7QF2`, or a roll, such as `K7QF2-12`.")


@routes.get("/login/{secret}", Access.ANYONE)
async def offer_login(visit: Visit) -> Response:
    """Show the login form. Only the POST spends the link, because chat platforms fetch links to preview them."""
    return visit.page("login.html", invitation=await _invitation(visit), longest=LONGEST_NAME, typed="", fault="")


@routes.post("/login/{secret}", Access.ANYONE)
async def log_in(visit: Visit) -> Response:
    """Spend the link and open a session. The same form sent again, as by a double click, gets the same session."""
    secret, earlier = visit.request.path_params["secret"], visit.request.cookies.get(COOKIE, "")
    session = logins.session_secret(secret, visit.form.get("id", ""))
    async with visit.site.database.connection() as connection:
        if invitation := await logins.find_invitation(connection, secret):
            name = invitation.name or tidy(visit.form.get("name", ""))
            ask_again = partial(
                visit.page, "login.html", status=422, invitation=invitation, longest=LONGEST_NAME, typed=name
            )
            if not 0 < len(name) <= LONGEST_NAME:
                return ask_again(fault=f"Give a name of 1 to {LONGEST_NAME} characters.")
            try:
                await logins.open_session(connection, secret, invitation, name, session)
            except logins.NameTaken:
                return ask_again(fault=_NAME_TAKEN)
        if (opened := await logins.find_session(connection, session, just_opened=True)) is None:
            raise _spent()
        if earlier != session:
            await logins.close_session(connection, earlier)
    response = visit.go_to("/" if opened.is_from_chat else "/play")
    is_https = visit.site.settings.console_url.startswith("https:")
    # It outlasts the session, whose end can then be explained.
    seconds = (logins.SESSION_DAYS + logins.REMEMBERED_DAYS) * 86_400
    response.set_cookie(COOKIE, session, seconds, secure=is_https, httponly=True, samesite="lax")
    return response


@routes.post("/logout", Access.ANYONE)
async def log_out(visit: Visit) -> Response:
    """End the session. Anyone may ask, because the second request of a double click finds none."""
    if visit.viewer.account:
        check_origin(visit, needs_token=True)
        await visit.site.database.run(partial(logins.close_session, secret=visit.request.cookies[COOKIE]))
    response = visit.go_to("/")
    response.delete_cookie(COOKIE)
    return response


async def _home(visit: Visit, typed: str = "", fault: str = "") -> Response:
    shown = {visit.viewer.community: 0} if visit.viewer.community else {}
    async with visit.site.database.connection() as connection:
        live = dict(map(tuple, await connection.fetch(_LIVE_GAMES)))
        shown |= {each: live[each] for each in await visit.site.open_to(connection, visit.viewer, live)}
    return visit.page("home.html", status=422 if fault else 200, communities=shown, typed=typed, fault=fault)


async def _invitation(visit: Visit) -> logins.Invitation:
    secret = visit.request.path_params["secret"]
    if invitation := await visit.site.database.run(partial(logins.find_invitation, secret=secret)):
        return invitation
    raise _spent()


def _spent() -> Problem:
    return LoginProblem(410, "That link is spent", f"A link works once, for {LINK_MINUTES} minutes.")
