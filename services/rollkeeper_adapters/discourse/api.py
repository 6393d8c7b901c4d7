"""Requests to a forum, within its rate limit."""

import asyncio
import time
from collections import deque
from typing import Any, Final, TypeAlias

import aiohttp

from rollkeeper_adapters.kit import Disconnected, SlowDown

Json: TypeAlias = dict[str, Any]

# The forum counts over a minute, in whole seconds, and from when a request arrives.
_WINDOW_SECONDS: Final = 62
_TIMEOUT: Final = aiohttp.ClientTimeout(total=30)
_UNSTATED_WAIT: Final = 10


class ForumError(Exception):
    """The forum understood the request, and would refuse it again."""

    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


class Api:
    """A forum's API, as a reusable async context manager. It raises ForumError, SlowDown or Disconnected."""

    def __init__(self, url: str, username: str, key: str, per_minute: int) -> None:
        self.url = (url if "://" in url else f"https://{url}").rstrip("/")
        self._headers = {"Api-Username": username, "Api-Key": key, "Accept": "application/json"}
        self._sent: deque[float] = deque(maxlen=per_minute)
        self._queue = asyncio.Lock()
        self._held_until = 0.0
        self._session: aiohttp.ClientSession | None = None

    async def __aenter__(self) -> None:
        self._session = aiohttp.ClientSession(
            headers=self._headers, timeout=_TIMEOUT, cookie_jar=aiohttp.DummyCookieJar()
        )

    async def __aexit__(self, *_: object) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def get(self, path: str, **query: int) -> Json:
        return await self.request("GET", path, params=query)

    async def find(self, path: str, **query: int) -> Json | None:
        """Fetch a resource, or return None if it is gone or hidden from the bot."""
        try:
            return await self.get(path, **query)
        except ForumError:
            return None

    async def request(self, method: str, path: str, **options: Any) -> Json:
        try:
            return await self._request(method, path, **options)
        except ForumError as refused:
            # A revoked key gets the same 403 as one forbidden topic, and nothing must be dropped for it.
            if refused.status == 403:
                try:
                    await self.whoami()
                except ForumError:
                    raise Disconnected("the forum refuses the key") from None
            raise

    async def whoami(self) -> Json:
        user: Json = (await self._request("GET", "/session/current.json"))["current_user"]
        return user

    async def _request(self, method: str, path: str, **options: Any) -> Json:
        await self._wait_for_turn()
        if not self._session:
            raise Disconnected("not connected")
        try:
            # A redirect would take the key along.
            async with self._session.request(method, self.url + path, allow_redirects=False, **options) as response:
                if response.status == 429:
                    stated = response.headers.get("Retry-After", "")
                    seconds = max(int(stated), 1) if stated.isdecimal() else _UNSTATED_WAIT
                    self._held_until = time.monotonic() + seconds
                    raise SlowDown(seconds, everywhere=True)
                if response.status >= 500 or response.status == 408:
                    raise Disconnected(f"HTTP {response.status}")
                if response.status >= 300:
                    raise ForumError(response.status)
                answer: Json = await response.json()
                return answer
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise Disconnected(type(error).__name__) from None

    async def _wait_for_turn(self) -> None:
        async with self._queue:
            if len(self._sent) == self._sent.maxlen:
                await asyncio.sleep(self._sent[0] + _WINDOW_SECONDS - time.monotonic())
            if (wait := self._held_until - time.monotonic()) > 0:
                raise SlowDown(wait, everywhere=True)
            self._sent.append(time.monotonic())
