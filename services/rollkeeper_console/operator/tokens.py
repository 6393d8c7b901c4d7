"""Listing, making and revoking adapters' tokens."""

import re
from functools import partial
from typing import Final

from starlette.responses import Response

from rollkeeper.community.people import BOTS
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.settings import SLUG, SLUG_IN_WORDS
from rollkeeper.store.directory import adapters
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper_console.routes import Access, Problem, Routes, Visit

MOST_COMMUNITIES: Final = 100

routes = Routes()


@routes.get("/operator/tokens", Access.OPERATOR)
async def listed(visit: Visit) -> Response:
    return await _page(visit)


@routes.post("/operator/tokens", Access.OPERATOR)
async def add_adapter(visit: Visit) -> Response:
    name, platform = (visit.form.get(field, "").strip().lower() for field in ("adapter", "platform"))
    communities = sorted(set(re.findall(r"[^\s,;]+", visit.form.get("communities", "").lower())))
    adapter = Adapter(name, platform or name, communities, "watermarks" in visit.form)
    if fault := _fault_in(adapter) or (await _is_taken(visit, name) and f"`{name}` exists. Add a token to it instead."):
        return await _page(visit, 422, fault=fault, typed=visit.form)
    return await _grant(visit, adapter)


@routes.post("/operator/tokens/rotate", Access.OPERATOR)
async def add_token(visit: Visit) -> Response:
    if not (adapter := await _find(visit, visit.form.get("adapter", ""))):
        raise Problem(404, "No such adapter", "Reload the list of tokens.")
    return await _grant(visit, adapter)


@routes.post("/operator/tokens/revoke", Access.OPERATOR)
async def revoke(visit: Visit) -> Response:
    mark = visit.form.get("token", "")
    if mark == adapters.mark_of(visit.site.settings.token):
        raise Problem(409, "That is this console's own token", "Give the console another, and then revoke this one.")
    if not await visit.site.database.run(partial(adapters.revoke_one, mark=mark)):
        raise Problem(404, "No such token", "Reload the list of tokens.")
    log.info("revoked a token", token=mark)
    return visit.go_to("/operator/tokens?done=revoked")


def _fault_in(adapter: Adapter) -> str:
    if not adapter.communities or len(adapter.communities) > MOST_COMMUNITIES:
        return f"Name 1 to {MOST_COMMUNITIES} communities in which it may act."
    fields = [("The name", adapter.name), ("The platform", adapter.platform)]
    for field, value in (*fields, *(("A community", each) for each in adapter.communities)):
        if not SLUG.fullmatch(value):
            return f"{field} must be {SLUG_IN_WORDS}."
    return f"`{BOTS}` is kept for the built-in bots. Choose another." if BOTS in adapter[:2] else ""


async def _find(visit: Visit, name: str) -> Adapter | None:
    return next((each for each, _ in await visit.site.database.run(adapters.all_adapters) if each.name == name), None)


async def _is_taken(visit: Visit, name: str) -> bool:
    """Return whether the adapter exists, other than through an earlier sending of this same form."""
    token = adapters.new_token(visit.form_digest())
    return bool(await _find(visit, name)) and not await visit.site.database.run(
        partial(adapters.holder_of, token=token)
    )


async def _grant(visit: Visit, adapter: Adapter) -> Response:
    """Make a token and show it. The same form sent again, as by a double click, shows the same token."""
    token = adapters.new_token(visit.form_digest())
    async with visit.site.database.connection() as connection:
        await adapters.grant(connection, adapter, token)
        if await adapters.is_revoked(connection, token):
            raise Problem(409, "That form's token has been revoked", "Open the list of tokens, and add another.")
    log.info("made a token", adapter=adapter.name, token=adapters.mark_of(token))
    return await _page(visit, 201, made={"adapter": adapter.name, "token": token, "mark": adapters.mark_of(token)})


async def _page(visit: Visit, status: int = 200, **news: object) -> Response:
    async with visit.site.database.connection() as connection:
        known, tokens = await adapters.all_adapters(connection), await adapters.all_tokens(connection)
    facts: dict[str, object] = {
        "adapters": [(each, [token for token in tokens if token.adapter == each.name]) for each, _ in known],
        "own": adapters.mark_of(visit.site.settings.token),
        "done": visit.request.query_params.get("done"),
    }
    return visit.page("operator/tokens.html", status=status, **{"made": None, "fault": "", "typed": {}} | facts | news)
