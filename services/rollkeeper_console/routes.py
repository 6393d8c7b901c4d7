"""Declaring routes. There is no way to add one without its access, or a POST without its CSRF check."""

import hmac
from collections.abc import Awaitable, Callable
from typing import Final, NamedTuple, TypeAlias
from urllib.parse import parse_qsl, urlsplit

from starlette.requests import Request
from starlette.responses import Response

from rollkeeper_console.access import Access, admit
from rollkeeper_console.problems import Problem
from rollkeeper_console.site import Site
from rollkeeper_console.visit import Visit

__all__ = ["Access", "Problem", "Route", "Routes", "Visit", "check_origin"]

LARGEST_FORM: Final = 64 * 1024
Handler: TypeAlias = Callable[[Visit], Awaitable[Response]]


class Route(NamedTuple):
    method: str
    path: str
    access: Access
    handler: Handler

    async def serve(self, site: Site, request: Request) -> Response:
        visit = await admit(site, request, self.access)
        if self.method == "POST":
            visit.form = await _read_form(request)
            check_origin(visit, needs_token=self.access is not Access.ANYONE)
        return await self.handler(visit)


class Routes(list[Route]):
    def get(self, path: str, access: Access) -> Callable[[Handler], Handler]:
        return self._adding("GET", path, access)

    def post(self, path: str, access: Access) -> Callable[[Handler], Handler]:
        """Its form needs `{{ csrf_field(viewer) }}`, and must be safe to send twice: see `Visit.form_digest`."""
        return self._adding("POST", path, access)

    def _adding(self, method: str, path: str, access: Access) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(Route(method, path, access, handler))
            return handler

        return add


async def _read_form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_FORM:
            raise Problem(413, "That is too long", f"A form holds at most {LARGEST_FORM // 1024} KB. Shorten it.")
    return {name: value.replace("\0", "") for name, value in parse_qsl(body.decode(errors="replace"))}


def check_origin(visit: Visit, *, needs_token: bool) -> None:
    headers, token = visit.request.headers, visit.viewer.csrf
    if site := headers.get("sec-fetch-site"):
        is_ours = site == "same-origin"
    else:
        ours = (headers.get("host"), urlsplit(visit.site.settings.console_url).netloc)
        is_ours = "origin" not in headers or headers["origin"].partition("://")[2] in ours
    has_token = bool(token) and hmac.compare_digest(visit.form.get("csrf", "").encode(), token.encode())
    if not is_ours or (needs_token and not has_token):
        raise Problem(403, "That form is not from this page", "Nothing was changed. Reload the page and try again.")
