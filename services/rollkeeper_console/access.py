"""Who may open a route. Each route must say, and this is the only place that decides."""

from enum import Enum, auto

from starlette.requests import Request

from rollkeeper.commands.codes import as_code
from rollkeeper.store.read_models import queries
from rollkeeper_console.problems import Problem
from rollkeeper_console.site import Site
from rollkeeper_console.viewer import COOKIE, RENEW_RANK, identify
from rollkeeper_console.visit import Visit

_LONGEST_PARAMETER = 256
_HOW_TO_LOG_IN = "Say `login` to the bot in one of your rooms, and it sends you a link in private."


class Access(Enum):
    ANYONE = auto()
    LOGGED_IN = auto()
    # These two are judged by the path's `{community}`, or by the community of its `{code}`.
    # A spectator is a member of it, or anyone once it is public.
    SPECTATOR = auto()
    STAFF = auto()
    OPERATOR = auto()


async def admit(site: Site, request: Request, access: Access) -> Visit:
    given = [str(value) for value in (*request.path_params.values(), *request.query_params.values())]
    if any("\0" in value or len(value) > _LONGEST_PARAMETER for value in given):
        raise Problem(400, "That address is garbled", "Copy the link again.")
    async with site.database.connection() as connection:
        viewer = await identify(connection, site.offices, request.cookies.get(COOKIE, ""), site.database.now())
        code = as_code(request.path_params.get("code", ""))
        listing = await queries.find_game(connection, code) if code else None
        community = listing.community if listing else request.path_params.get("community", "")
        may_watch = bool(community) and (viewer.belongs_to(community) or await site.is_public(connection, community))

    if access in (Access.SPECTATOR, Access.STAFF) and not may_watch:
        # The same answer whether or not it exists, so that a private community shows nothing.
        what = "game" if "code" in request.path_params else "community"
        advice = f"There is no such {what}, or it is private. Check the link, or log in. {_HOW_TO_LOG_IN}"
        raise Problem(404, f"No such {what} here", advice)
    if access not in (Access.ANYONE, Access.SPECTATOR) and not viewer.account:
        how = "`rollkeeper login --operator` prints a link." if access is Access.OPERATOR else _HOW_TO_LOG_IN
        raise Problem(403, "Log in first", how)
    if access is Access.STAFF and not viewer.is_staff_of(community):
        advice = RENEW_RANK if viewer.has_stale_rank else "Ask the community's staff for the role."
        raise Problem(403, "This page is for staff", advice)
    if access is Access.OPERATOR and not viewer.is_operator:
        raise Problem(403, "This page is for operators", "`rollkeeper login --operator` prints a link.")
    return Visit(site, request, viewer, community if may_watch else "", listing, lambda: admit(site, request, access))
