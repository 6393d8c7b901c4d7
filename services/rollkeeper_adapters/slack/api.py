"""Calling Slack's Web API. Its library's errors can quote a message, so none is passed on."""

import contextlib
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, Final

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from rollkeeper_adapters.kit import Config, Disconnected, SetupError, SlowDown, Undeliverable
from rollkeeper_adapters.kit.platform import retry_after_slow_down
from rollkeeper_adapters.slack.markup import Json

TOKEN_CURES: Final = {
    "bot_token": "At api.slack.com/apps, open the app's OAuth & Permissions and copy the Bot User OAuth Token (xoxb-).",
    "app_token": (
        "At api.slack.com/apps, open the app's Basic Information, and under App-Level Tokens generate one "
        "with the scope connections:write (xapp-)."
    ),
}
SILENT: Final = logging.Logger("slack", logging.CRITICAL + 1)
BAD_TOKEN: Final = frozenset(
    ("account_inactive", "invalid_auth", "not_allowed_token_type", "not_authed", "token_expired", "token_revoked")
)
_PASSING = ("fatal_error", "internal_error", "request_timeout", "service_unavailable", "team_added_to_org")
_TOO_FAST = ("rate_limited", "ratelimited")
_ANSWER_SECONDS = 20


@contextlib.asynccontextmanager
async def web_client(config: Config) -> AsyncIterator[AsyncWebClient]:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_ANSWER_SECONDS)) as session:
        yield AsyncWebClient(config["bot_token"], config["api"], session=session, logger=SILENT, retry_handlers=[])


@contextlib.contextmanager
def translated() -> Iterator[None]:
    """Raise the kit's errors in place of the library's. An Undeliverable's reason is Slack's own code."""
    try:
        yield
    except SlackApiError as error:
        response = error.response
        if not isinstance(response, AsyncSlackResponse):
            raise Disconnected("an answer that is not JSON") from None
        code = response.data.get("error", "") if isinstance(response.data, dict) else ""
        if response.status_code == 429 or code in _TOO_FAST:
            raise SlowDown(float(response.headers.get("Retry-After", 1))) from None
        if not code or code in _PASSING:
            raise Disconnected(code or f"status {response.status_code}") from None
        raise Undeliverable(code) from None
    except (SlackClientError, aiohttp.ClientError, TimeoutError) as error:
        raise Disconnected(type(error).__name__) from None


@contextlib.contextmanager
def trying_token(config: Config, name: str) -> Iterator[None]:
    try:
        with translated():
            yield
    except Undeliverable as refusal:
        cause = f"Slack does not accept the token in {config.variable(name)} ({refusal.reason})."
        raise SetupError(f"{cause} {TOKEN_CURES[name]}") from None


async def ask(web: AsyncWebClient, method: str, **arguments: Any) -> Json:
    """Call a method that only reads, waiting out any rate limit."""

    async def call() -> Json:
        with translated():
            answer = (await web.api_call(method, params=arguments)).data
        return answer if isinstance(answer, dict) else {}

    return await retry_after_slow_down(call)


async def ask_for_all(
    web: AsyncWebClient, method: str, field: str, *, until: Callable[[Any], bool] = lambda _: False, **arguments: Any
) -> list[Any]:
    """Fetch every page, or those up to the first with an item for which `until` holds."""
    items: list[Any] = []
    while True:
        page = await ask(web, method, limit=200, **arguments)
        items += page[field]
        if any(map(until, page[field])) or not (cursor := page.get("response_metadata", {}).get("next_cursor")):
            return items
        arguments["cursor"] = cursor
