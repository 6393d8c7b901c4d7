"""Signing in, and Discord's refusals in the kit's terms."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from contextvars import ContextVar
from typing import Final

import aiohttp
import discord

from rollkeeper_adapters.kit import PRIVATE_MESSAGES_CLOSED, Config, Disconnected, SetupError, SlowDown, Undeliverable

PORTAL: Final = "the Developer Portal (https://discord.com/developers/applications)"
COPYING_IDS: Final = "Switch on Settings > Advanced > Developer Mode, then right-click"
PERMISSIONS: Final = discord.Permissions(
    view_channel=True,
    send_messages=True,
    read_message_history=True,
    attach_files=True,
    create_private_threads=True,
    send_messages_in_threads=True,
)
NETWORK_ERRORS: Final = (aiohttp.ClientError, OSError, discord.DiscordServerError)

_OPENING_TOO_FAST: Final = 40003
# Discord gives no wait with that error.
_OPENING_SECONDS: Final = 10
_REASONS: Final = {
    10003: "not_in_room",
    10013: PRIVATE_MESSAGES_CLOSED,
    50001: "not_in_room",
    50007: PRIVATE_MESSAGES_CLOSED,
    50013: "not_permitted",
    50278: PRIVATE_MESSAGES_CLOSED,
}

_impatient: Final = ContextVar("impatient", default=False)

# Or each start would warn that voice is not installed.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


@contextlib.asynccontextmanager
async def signed_in(config: Config, *, content: bool = False) -> AsyncIterator[discord.Client]:
    """Yield a client that can use the REST API, and has not connected to the gateway."""
    discord.http.Route.BASE = config["api"].rstrip("/")
    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(_refuse_to_wait)
    async with discord.Client(
        intents=discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=content),
        allowed_mentions=discord.AllowedMentions.none(),
        max_messages=None,
        guild_ready_timeout=0.2,
        http_trace=trace,
        # For `on_socket_raw_receive`.
        enable_debug_events=True,
    ) as client:
        try:
            await client.login(config["token"])
        except (discord.LoginFailure, ValueError):
            cure = f"In {PORTAL}, choose Bot > Reset Token, and put the new one there."
            raise SetupError(f"Discord refused the token in {config.variable('token')}. {cure}") from None
        yield client


async def our_server(client: discord.Client, config: Config) -> discord.Guild:
    if not is_id(config["server"]):
        raise SetupError(f"The setting `server` must be a number. {COPYING_IDS} the server > Copy Server ID.")
    try:
        return await client.fetch_guild(int(config["server"]), with_counts=False)
    except (discord.NotFound, discord.Forbidden):
        cure = f"Check the setting `server`, then invite it: {invitation(client, config)}"
        raise SetupError(f"The bot is not in the server {config['server']}. {cure}") from None


def invitation(client: discord.Client, config: Config) -> str:
    server = discord.Object(config["server"])
    return discord.utils.oauth_url(client.application_id or 0, permissions=PERMISSIONS, guild=server)


def may_read_content(client: discord.Client) -> bool:
    flags = client.application_flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


def is_id(text: str) -> bool:
    return text.isascii() and text.isdigit()


@contextlib.contextmanager
def translated(*, patient: bool = False) -> Iterator[None]:
    """Raise the kit's errors for the library's. Unless `patient`, the library does not wait and retry."""
    before = _impatient.set(not patient)
    try:
        yield
    except NETWORK_ERRORS as error:
        # Its own words may hold an interaction's token.
        raise Disconnected(type(error).__name__) from None
    except discord.HTTPException as error:
        if error.code == _OPENING_TOO_FAST:
            raise SlowDown(_OPENING_SECONDS) from None
        if error.status in (401, 429):
            raise Disconnected(f"HTTP {error.status}") from None
        raise Undeliverable(_REASONS.get(error.code, f"discord_{error.code or error.status}")) from None
    finally:
        _impatient.reset(before)


async def _refuse_to_wait(_session: object, _context: object, request: aiohttp.TraceRequestEndParams) -> None:
    """Raise on a 429 or 5xx. The library would sleep for up to 30 s, and has no setting against that."""
    response = request.response
    if not _impatient.get() or (response.status != 429 and response.status < 500):
        return
    async with response:
        if response.status >= 500:
            raise Disconnected(f"HTTP {response.status}")
        if response.content_type != "application/json":
            # Discord's firewall has barred this address for a while.
            raise SlowDown(float(response.headers.get("Retry-After", 60)), everywhere=True)
        refusal = await response.json()
    raise SlowDown(float(refusal.get("retry_after", 60)), everywhere=refusal.get("global", False))
