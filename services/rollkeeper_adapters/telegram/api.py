"""Calling the Bot API. Its library's errors can quote the token or a message, so none is passed on."""

import contextlib
from collections.abc import Iterator

from aiogram import Bot
from aiogram import exceptions as errors
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.types import Update
from aiogram.utils.token import TokenValidationError
from pydantic import ValidationError

from rollkeeper_adapters.kit import Config, Disconnected, SetupError, SlowDown

TOKEN_CURE = "Send /mybots to @BotFather, choose the bot, then API Token, and copy the whole token."
WEBHOOK_CURE = "Call the Bot API's deleteWebhook, or send /newbot to @BotFather for a bot that nothing else uses."
_UPDATES = ["message", "callback_query", "chat_member", "my_chat_member"]
_ANSWER_SECONDS = 20


def bot_for(config: Config) -> Bot:
    session = AiohttpSession(api=TelegramAPIServer.from_base(config["api"]), timeout=_ANSWER_SECONDS)
    try:
        return Bot(config["token"].strip(), session)
    except TokenValidationError:
        raise _wrong_token(config) from None


@contextlib.contextmanager
def translated(config: Config) -> Iterator[None]:
    """Raise the kit's errors in place of the library's."""
    try:
        yield
    except (errors.TelegramUnauthorizedError, errors.TelegramNotFound):
        raise _wrong_token(config) from None
    except errors.TelegramRetryAfter as error:
        raise SlowDown(error.retry_after) from None
    except errors.TelegramConflictError as error:
        if "webhook" in error.message.lower():
            raise SetupError(f"Telegram sends this bot's messages to a webhook. {WEBHOOK_CURE}") from None
        raise Disconnected("another program is polling with this bot's token") from None
    except errors.AiogramError as error:
        raise Disconnected(type(error).__name__) from None


async def poll(bot: Bot, offset: int | None, seconds: int) -> list[Update]:
    """Fetch updates. Telegram then forgets every one before the offset."""
    try:
        return await bot.get_updates(offset, timeout=seconds, allowed_updates=_UPDATES, request_timeout=seconds + 10)
    except errors.ClientDecodeError as error:
        if not (isinstance(error.data, dict) and error.data.get("ok")):
            raise
        # One message of a kind that is newer than the library would otherwise block the queue for a day.
        return [_readable(update) for update in error.data["result"]]


def _readable(update: dict[str, int]) -> Update:
    try:
        return Update.model_validate(update)
    except ValidationError:
        return Update(update_id=update["update_id"])


def _wrong_token(config: Config) -> SetupError:
    return SetupError(f"Telegram does not accept the token in {config.variable('token')}. {TOKEN_CURE}")
