"""Stands between the bot and Synapse, to watch what Synapse refuses, and to break the line."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

from aiohttp import web
from yarl import URL


class Wire:
    def __init__(self, http, homeserver):
        self.breaches = []
        self.address = ""
        # The room of each post that Synapse has taken.
        self.posted = []
        # Cleared, nothing is answered and no connection closes, as when a route is lost.
        self.reachable = asyncio.Event()
        self.reachable.set()
        self._http = http
        self._homeserver = homeserver
        self._open = {}
        self._throttled_until = 0
        self._is_cut = False
        self._told_to_wait = (0, 0)

    @property
    def is_polled(self):
        return any(request.query.get("timeout", "0") != "0" for request in self._open.values())

    def cut(self):
        # Until the bot signs in again, since aiohttp silently repeats a GET whose connection drops.
        self._is_cut = True
        for request in self._open.values():
            if request.transport:
                request.transport.abort()
        self._open.clear()

    def throttle(self, seconds):
        self._throttled_until = time.monotonic() + seconds

    @asynccontextmanager
    async def serving(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_route("*", "/{path:.*}", self._pass_on)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.address = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield self
        finally:
            await runner.cleanup()

    async def _pass_on(self, request):
        now = time.monotonic()
        if request.path.endswith("/whoami"):
            self._is_cut, self._told_to_wait = False, (0, 0)
        if request.path.endswith("/sync") and self._is_cut:
            request.transport.abort()
            return web.Response(status=502)
        if "access_token" in request.query:
            self.breaches.append("the token was in an address")
        if "/send/" in request.path:
            # Posts that were on their way when the refusal came are no fault.
            if self._told_to_wait[0] + 1 < now < self._told_to_wait[1]:
                self.breaches.append("posted again before the wait was over")
            if now < self._throttled_until:
                self._told_to_wait = (now, self._throttled_until)
                wait = int((self._throttled_until - now) * 1000)
                refusal = {"errcode": "M_LIMIT_EXCEEDED", "error": "Too Many Requests", "retry_after_ms": wait}
                return web.json_response(refusal, status=429, headers={"Retry-After": str(wait // 1000 + 1)})
        self._open[id(request)] = request
        try:
            return await self._ask_synapse(request)
        finally:
            self._open.pop(id(request), None)

    async def _ask_synapse(self, request):
        address = URL(self._homeserver + request.raw_path, encoded=True)
        headers = {name: request.headers[name] for name in ("Authorization", "Content-Type") if name in request.headers}
        async with self._http.request(request.method, address, data=await request.read(), headers=headers) as answer:
            body = await answer.read()
        await self.reachable.wait()
        if answer.ok and "/send/" in request.path:
            self.posted.append(request.path.split("/")[5])
        # A bot cannot see what is left of its burst, so a 429 is no fault. Not waiting afterwards is.
        if answer.status == 429 and "/send/" in request.path and time.monotonic() > self._told_to_wait[1]:
            self._told_to_wait = (time.monotonic(), time.monotonic() + json.loads(body)["retry_after_ms"] / 1000)
        elif answer.status == 413:
            self.breaches.append(f"413 for {request.method} {request.path}")
        headers = {name: answer.headers[name] for name in ("Retry-After", "Content-Type") if name in answer.headers}
        return web.Response(status=answer.status, body=body, headers=headers)
