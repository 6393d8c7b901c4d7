"""Calls to the homeserver.

matrix-nio builds and sends them. Its parsed responses are not used: it logs the text of an event that it cannot
parse and leaves it out of the room's state, which could hide a member of a room that is taken for private.
"""

import asyncio
import json
import re
import time
from typing import Any, Final

import aiohttp
from nio import Api, AsyncClient
from yarl import URL

from rollkeeper.runtime.token_buckets import TokenBuckets
from rollkeeper_adapters.kit import Config, Disconnected, Rate, SetupError, SlowDown
from rollkeeper_adapters.kit.platform import positive_number

Json = dict[str, Any]

# For nio's builders, which would put the token in the address. It goes in a header instead.
NO_TOKEN: Final = ""
PATIENCE_SECONDS: Final = 30
_FEDERATED: Final = re.compile("/_matrix/client/v3/(createRoom|join/|directory/)")
# These refuse the bot's account or the whole server for a time, whatever the request.
_BARS: Final = (
    "M_CONSENT_NOT_GIVEN",
    "M_RESOURCE_LIMIT_EXCEEDED",
    "M_USER_LOCKED",
    "M_USER_SUSPENDED",
    "ORG_MATRIX_EXPIRED_ACCOUNT",
)


class Barred(Disconnected):
    """The homeserver's admin must act before the bot can."""


class MatrixError(Exception):
    def __init__(self, status: int, code: str) -> None:
        super().__init__(f"{status} {code}")
        self.status = status
        self.code = code


class Allowance:
    """The account's rate limit, which also counts the joins and new rooms that the kit's pacing cannot see."""

    def __init__(self, rate: Rate) -> None:
        self._interval = 1 / rate.per_second
        # A little more than the kit's, so that the two never disagree over a moment.
        self._slack = (rate.burst - 0.5) * self._interval
        self._bucket = TokenBuckets()

    def wait(self) -> float:
        return self._bucket.wait(None, time.monotonic(), 0, self._slack)

    def take(self) -> None:
        if wait := self.wait():
            raise SlowDown(wait, everywhere=True)
        self._spend()

    async def take_next(self) -> None:
        """Wait for a token, ahead of the posts that are waiting, but after one of them."""
        if self.wait():
            await asyncio.sleep(self.wait() + self._interval / 2)
        wait = self.wait()
        self._spend()
        await asyncio.sleep(wait)

    def empty_for(self, seconds: float) -> None:
        self._bucket.spend(None, time.monotonic() + seconds + self._slack, 0)

    def _spend(self) -> None:
        self._bucket.spend(None, time.monotonic(), self._interval)


class Homeserver:
    def __init__(self, config: Config) -> None:
        address = config["homeserver"].strip().rstrip("/")
        self.address = address if "://" in address else f"https://{address}"
        # One is kept in hand, since requests do not arrive as evenly as they leave.
        burst = max(1, int(positive_number(config, "burst")) - 1)
        self.rate = Rate("account", positive_number(config, "messages_per_second"), burst)
        self.allowance = Allowance(self.rate)
        # The bot's own id, once `sign_in` has asked.
        self.me = ""
        self._config = config
        self._client = AsyncClient(self.address)

    @property
    def token_cure(self) -> str:
        return (
            "Log in as the bot for a new token, as docs/platforms.md#matrix shows, "
            f"and put it in {self._config.variable('token')}."
        )

    async def sign_in(self) -> Json:
        try:
            account = await self.call(Api.whoami(NO_TOKEN))
        except MatrixError:
            account = {}
        if "user_id" not in account:
            raise Disconnected("no Matrix homeserver answers there")
        self.me = account["user_id"]
        return account

    async def call(self, request: tuple[Any, ...], *, png: bytes = b"", timeout: float = PATIENCE_SECONDS) -> Json:
        """Send what one of nio's `Api` methods built, once."""
        method, path, *body = request
        headers = {
            "Authorization": f"Bearer {self._config['token'].strip()}",
            "Content-Type": "image/png" if png else "application/json",
        }
        path = str(URL(path, encoded=True).without_query_params("access_token"))
        data = body[0] if body else png or (None if method == "GET" else "{}")
        try:
            async with await self._client.send(method, path, data, headers, timeout=timeout) as response:
                answer = _parsed(await response.read())
        except (aiohttp.ClientError, OSError) as error:
            # Not the error's own words, which may hold a user's id.
            raise Disconnected(type(error).__name__) from None
        code = (answer or {}).get("errcode", "")
        if response.status == 429:
            raise SlowDown(_seconds_to_wait(response.headers.get("Retry-After", ""), answer or {}))
        if code in ("M_UNKNOWN_TOKEN", "M_MISSING_TOKEN"):
            raise SetupError(f"{self.address} does not accept the access token. {self.token_cure}")
        if code in _BARS:
            raise Barred(code)
        if response.ok and answer is not None:
            return answer
        # These fail while someone else's server is down, which must not hold up everyone.
        if 400 <= response.status < 500 or (code and _FEDERATED.match(path)):
            raise MatrixError(response.status, code)
        raise Disconnected(f"HTTP {response.status}")

    async def post(self, room: str, content: Json, key: str) -> None:
        try:
            await self.call(Api.room_send(NO_TOKEN, room, "m.room.message", content, key))
        except SlowDown as refusal:
            self.allowance.empty_for(refusal.seconds)
            raise SlowDown(refusal.seconds, everywhere=True) from None

    async def resolve(self, room: str) -> str:
        """Return the id of a room that is given by alias or id, or "" if there is no such alias."""
        if room.startswith("!"):
            return room
        try:
            return str((await self.call(Api.room_resolve_alias(room)))["room_id"])
        except MatrixError:
            return ""

    async def state(self, room: str) -> list[Json]:
        events: list[Json] = (await self.call(Api.room_get_state(NO_TOKEN, room)))["list"]
        return events

    async def largest_upload(self) -> int:
        try:
            return int((await self.call(Api.content_repository_config(NO_TOKEN))).get("m.upload.size") or 2**20)
        except MatrixError:
            return 0

    async def close(self) -> None:
        await self._client.close()


def _parsed(body: bytes) -> Json | None:
    try:
        answer = json.loads(body)
    except ValueError:
        return None
    return answer if isinstance(answer, dict) else {"list": answer}


def _seconds_to_wait(header: str, answer: Json) -> float:
    # The header has replaced the field, but is rounded up to a second.
    if isinstance(milliseconds := answer.get("retry_after_ms"), int):
        return milliseconds / 1000 + 0.05
    return int(header) if header.isdecimal() else 5
