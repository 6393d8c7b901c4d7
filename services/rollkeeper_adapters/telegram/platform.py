"""Polling Telegram, and posting to it."""

from collections.abc import AsyncIterator, Sequence
from typing import Final

from aiogram import Bot
from aiogram import exceptions as errors
from aiogram.types import (
    BotCommand,
    BufferedInputFile,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    LinkPreviewOptions,
    MessageEntity,
    ReplyParameters,
)

from rollkeeper.durations import SECOND
from rollkeeper_adapters.kit import (
    PRIVATE_MESSAGES_CLOSED,
    Config,
    Disconnected,
    Ears,
    Finding,
    Key,
    Limits,
    Notes,
    Piece,
    Platform,
    Post,
    Rate,
    Setting,
    SetupError,
    To,
    Undeliverable,
    skipping_oddities,
)
from rollkeeper_adapters.telegram.api import bot_for, poll, translated
from rollkeeper_adapters.telegram.checks import findings
from rollkeeper_adapters.telegram.groups import ID_CURE, Groups, is_group_id
from rollkeeper_adapters.telegram.markup import mark_up
from rollkeeper_adapters.telegram.reader import MENU, UpdateReader, times_of
from rollkeeper_adapters.telegram.topics import GENERAL, Topics

# A deadline waits for the poll that is under way, since a connection can be dead for long before it closes.
POLL_SECONDS: Final = 2
PRESS_KEPT: Final = 150 * SECOND
FULL_BATCH: Final = 100
LONGEST_LABEL: Final = 48
# About what a phone shows across a row of buttons.
ROW_CHARACTERS: Final = 36


class Telegram(Platform):
    title = "Telegram"
    settings = (
        Setting("token", "The bot's token, from @BotFather", secret=True),
        Setting("api", "The Bot API's address", default="https://api.telegram.org"),
    )
    rooms_question = "Groups, by id, such as -1001234567890"
    opening_private = "Open a private chat with me and press Start, or Unblock."

    def __init__(self, config: Config, notes: Notes) -> None:
        super().__init__(config, notes)
        self._groups = Groups(config, notes)
        self._topics = Topics(notes)
        self._bot: Bot | None = None
        self._ears: Ears | None = None
        # Telegram itself keeps the cursor across restarts: each poll confirms what came before this.
        self._offset: int | None = None

    async def listen(self, ears: Ears) -> None:
        if wrong := [room for room in self.config.rooms if not is_group_id(room)]:
            raise SetupError(f"The room {wrong[0]} is not a Telegram group's id. {ID_CURE}")
        with translated(self.config):
            async with bot_for(self.config) as bot:
                me = await bot.get_me()
                self.opening_private = f"Open https://t.me/{me.username} and press Start, or Unblock."
                if self.notes.get("bot") != str(bot.id):
                    await self._begin(bot)
                await self._groups.staff(bot)
                reader = UpdateReader(bot, me.username or "", self._groups, self._topics, ears)
                self._bot, self._ears = bot, ears
                try:
                    ears.connected()
                    await self._poll(bot, reader, ears)
                finally:
                    self._bot = None
                    reader.stop()

    async def _begin(self, bot: Bot) -> None:
        """Set the bot up on its very first start, and skip whatever is waiting."""
        await bot.set_my_commands([BotCommand(command=verb, description=words) for verb, words in MENU.items()])
        if newest := await poll(bot, -1, 0):
            self._offset = newest[-1].update_id + 1
            await poll(bot, self._offset, 0)
        await self.notes.put("bot", str(bot.id))

    async def _poll(self, bot: Bot, reader: UpdateReader, ears: Ears) -> None:
        seconds, since = 0, int(self.notes.get("heard") or 0)
        while True:
            asked = ears.now()
            if not (updates := await poll(bot, self._offset, seconds)):
                ears.caught_up(min(asked + seconds * SECOND, ears.now()))
                # After a quiet week Telegram numbers its updates afresh, perhaps from lower down.
                self._offset, seconds = None, POLL_SECONDS
                continue
            # A poll that has to wait is answered as soon as anything happens.
            since = min(ears.now(), asked + seconds * SECOND) if seconds else max(since, asked - PRESS_KEPT)
            times = list(times_of(updates, since))
            for update, at in zip(updates, times, strict=True):
                with skipping_oddities():
                    await reader.read(update, at)
            since = max(times)
            if len(updates) < FULL_BATCH:
                since = ears.now()
                ears.caught_up(asked)
            await ears.settled()
            await self._topics.save()
            await self.notes.put("heard", str(since))
            self._offset, seconds = updates[-1].update_id + 1, 0

    def limits(self, to: To) -> Limits:
        rates = [Rate("everywhere", 25, 5), Rate(f"chat {to.address}", 1)]
        if to.kind == "room":
            # At most 19 in any minute, of Telegram's 20.
            rates.append(Rate(f"group {to.address}", 14 / 60, 5))
        return Limits(size=4096, rates=rates, buttons=24, button_bytes=64, picture_bytes=10_000_000)

    def size(self, pieces: Sequence[Piece], to: To) -> int:
        return len(mark_up(pieces).text)

    async def send(self, post: Post) -> None:
        if not (bot := self._bot):
            raise Disconnected("not polling")
        try:
            with translated(self.config):
                await self._send(bot, post, self._groups.chat_of(post.to.address))
        except SetupError:
            # `listen` is about to meet it too, and to report it.
            raise Disconnected("the token was refused") from None

    async def _send(self, bot: Bot, post: Post, chat: int) -> None:
        try:
            await self._send_to_a_topic(bot, post, chat)
        except errors.TelegramMigrateToChat as error:
            await self._groups.moved(chat, error.migrate_to_chat_id)
            await self._send(bot, post, error.migrate_to_chat_id)
        except (errors.TelegramForbiddenError, errors.TelegramBadRequest, errors.TelegramEntityTooLarge) as error:
            raise Undeliverable(_reason(error, post)) from None

    async def _send_to_a_topic(self, bot: Bot, post: Post, chat: int) -> None:
        room = post.to.address
        if room in self._topics.heard_in and self._ears:
            # The feed can tell of a game before its host's line has been answered.
            await self._ears.settled()
        topics, reply = self._topics.choices(room, post.game), None
        replied_in, *where = post.reply_to.split(":")
        if replied_in == str(chat):
            reply = ReplyParameters(message_id=int(where[0]), allow_sending_without_reply=True)
            topics = [*map(int, where[1:])] or [GENERAL]
        for topic in topics:
            try:
                await _post(bot, post, chat, topic, reply)
            except errors.TelegramBadRequest as error:
                if topic == topics[-1] or not _is_about_the_topic(error):
                    raise
            else:
                if post.game and not reply:
                    self._topics.settle(room, post.game, topic)
                    await self._topics.save()
                return

    def check(self) -> AsyncIterator[Finding]:
        return findings(self.config)


async def _post(bot: Bot, post: Post, chat: int, topic: int, reply: ReplyParameters | None) -> None:
    # Telegram refuses General's own id.
    thread, keyboard = topic or None, _keyboard(post.buttons)
    try:
        if post.picture:
            board = BufferedInputFile(post.picture, "board.png")
            await bot.send_photo(chat, board, message_thread_id=thread, reply_parameters=reply, reply_markup=keyboard)
            return
        text, entities = mark_up(post.pieces)
        await bot.send_message(
            chat,
            text,
            message_thread_id=thread,
            entities=[MessageEntity(type=style, offset=at, length=length) for style, at, length in entities],
            link_preview_options=LinkPreviewOptions(is_disabled=True),
            reply_parameters=reply,
            reply_markup=keyboard,
        )
    except errors.ClientDecodeError as error:
        # It was posted, even if the library cannot read the copy that comes back.
        if not (isinstance(error.data, dict) and error.data.get("ok")):
            raise


def _keyboard(keys: Sequence[Key]) -> InlineKeyboardMarkup | None:
    if not keys:
        return None
    labels = [" ".join(key.label.split()) for key in keys]
    labels = [label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…" for label in labels]
    buttons = [
        InlineKeyboardButton(text=label, callback_data=key.data) for label, key in zip(labels, keys, strict=True)
    ]
    across = min(4, max(1, ROW_CHARACTERS // max(1, *map(len, labels))))
    return InlineKeyboardMarkup(inline_keyboard=[buttons[at : at + across] for at in range(0, len(buttons), across)])


def _is_about_the_topic(error: errors.TelegramAPIError) -> bool:
    return any(words in error.message for words in ("TOPIC_CLOSED", "TOPIC_DELETED", "thread not found"))


def _reason(error: errors.TelegramAPIError, post: Post) -> str:
    if isinstance(error, errors.TelegramForbiddenError) or "chat not found" in error.message:
        return PRIVATE_MESSAGES_CLOSED if post.to.kind == "account" else "not_in_room"
    if _is_about_the_topic(error):
        return "topic_closed"
    return "not_allowed" if "not enough rights" in error.message else "refused"
