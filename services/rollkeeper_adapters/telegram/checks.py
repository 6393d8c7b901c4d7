"""What `rollkeeper doctor` asks of Telegram. It never polls, which would cut a running adapter off."""

from collections.abc import AsyncIterator

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError, TelegramMigrateToChat
from aiogram.types import ChatMemberRestricted, User

from rollkeeper_adapters.kit import Config, Disconnected, Finding, SetupError, SlowDown
from rollkeeper_adapters.telegram.api import TOKEN_CURE, WEBHOOK_CURE, bot_for, translated
from rollkeeper_adapters.telegram.groups import ID_CURE, is_group_id

_RIGHTS_CURE = "In the group, open Edit, Permissions, and allow {}, or make the bot an admin."


async def findings(config: Config) -> AsyncIterator[Finding]:
    try:
        with translated(config):
            async with bot_for(config) as bot:
                me = await bot.get_me()
                yield Finding(f"Telegram accepts the token of @{me.username}")
                if (await bot.get_webhook_info()).url:
                    yield Finding("Telegram sends the bot's messages to a webhook", WEBHOOK_CURE)
                for room in config.rooms:
                    if not is_group_id(room):
                        yield Finding(f"{room} is not a group's id", ID_CURE)
                        continue
                    async for finding in _of_group(bot, me, int(room)):
                        yield finding
    except SetupError:
        yield Finding(f"Telegram does not accept the token in {config.variable('token')}", TOKEN_CURE)
    except Disconnected:
        yield Finding(f"Telegram does not answer at {config['api']}", "Check the network, and the setting `api`.")
    except SlowDown as slow:
        yield Finding("Telegram is limiting the bot's rate", f"Try again in {slow.seconds:.0f} seconds.")


async def _of_group(bot: Bot, me: User, chat: int) -> AsyncIterator[Finding]:
    absent = Finding(f"The bot is not in the group {chat}", f"In the group, choose Add Members and @{me.username}.")
    try:
        member = await bot.get_chat_member(chat, me.id)
        group = await bot.get_chat(chat)
    except TelegramMigrateToChat as error:
        yield Finding(
            f"The group {chat} is now the supergroup {error.migrate_to_chat_id}, and can stay listed as it is"
        )
        async for finding in _of_group(bot, me, error.migrate_to_chat_id):
            yield finding
        return
    except (TelegramBadRequest, TelegramForbiddenError):
        yield Finding(absent.fact, f"{absent.cure} If it is there, the id is wrong. {ID_CURE}")
        return
    if member.status in ("left", "kicked"):
        yield absent
        return
    if group.type == "channel":
        yield Finding(f"{chat} is a channel, where players cannot speak", "List a group in its place.")
        return
    yield Finding(f"The bot is in the group {chat}")
    if group.is_forum:
        yield Finding(f"{chat} has topics, so each game is told in the one where it is hosted")
    admin = member.status == "administrator"
    if admin or me.can_read_all_group_messages:
        yield Finding(f"It reads every line in {chat}")
    else:
        cure = "Send /setprivacy to @BotFather and choose Disable, then remove the bot from the group and add it again."
        yield Finding(f"Privacy mode hides `.join` in {chat}, so only /join@{me.username} is sure to work", cure)
    rights = None if admin else member if isinstance(member, ChatMemberRestricted) else group.permissions
    if rights and not rights.can_send_messages:
        yield Finding(f"It may not post in {chat}", _RIGHTS_CURE.format("Send Messages"))
    elif rights and not rights.can_send_photos:
        yield Finding(f"It may not post boards in {chat}", _RIGHTS_CURE.format("Send Media, Photos"), optional=True)
    else:
        yield Finding(f"It may post text and boards in {chat}")
