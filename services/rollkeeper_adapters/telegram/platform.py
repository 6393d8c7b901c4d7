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
from rollkeeper_adapters.telegram.reader import MENU, Reader, times_of

POLL_SECONDS: Final = 10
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
        self._bot: Bot | None = None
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
                reader = Reader(bot, me.username or "", self._groups, ears)
                self._bot = bot
                try:
                    ears.connected()
                    await self._poll(bot, reader, ears)
                finally:
                    self._bot = None
                    reader.stop()

    async def _begin(self, bot: Bot) -> None:
        """The very first start, when whatever is waiting was said to nobody."""
        await bot.set_my_commands([BotCommand(command=verb, description=words) for verb, words in MENU.items()])
        if newest := await poll(bot, -1, 0):
            self._offset = newest[-1].update_id + 1
            await poll(bot, self._offset, 0)
        await self.notes.put("bot", str(bot.id))

    async def _poll(self, bot: Bot, reader: Reader, ears: Ears) -> None:
        seconds = 0
        while True:
            asked = ears.now()
            if not (updates := await poll(bot, self._offset, seconds)):
                # After a quiet week Telegram numbers its updates afresh, perhaps from lower down.
                self._offset, seconds = None, POLL_SECONDS
                ears.caught_up()
                continue
            if seconds:
                # Nothing more is heard until the next poll, so deadlines must wait for it.
                ears.caught_up(asked)
            for update, at in zip(updates, times_of(updates), strict=True):
                with skipping_oddities():
                    await reader.read(update, at)
            if len(updates) < FULL_BATCH:
                ears.caught_up(asked)
            await ears.settled()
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
        replied_in, _, message = post.reply_to.partition(":")
        reply = None
        if replied_in == str(chat):
            reply = ReplyParameters(message_id=int(message), allow_sending_without_reply=True)
        try:
            if post.picture:
                await bot.send_photo(
                    chat,
                    BufferedInputFile(post.picture, "board.png"),
                    reply_parameters=reply,
                    reply_markup=_keyboard(post.buttons),
                )
                return
            text, entities = mark_up(post.pieces)
            await bot.send_message(
                chat,
                text,
                entities=[MessageEntity(type=style, offset=at, length=length) for style, at, length in entities],
                link_preview_options=LinkPreviewOptions(is_disabled=True),
                reply_parameters=reply,
                reply_markup=_keyboard(post.buttons),
            )
        except errors.TelegramMigrateToChat as error:
            await self._groups.moved(chat, error.migrate_to_chat_id)
            await self._send(bot, post, error.migrate_to_chat_id)
        except (errors.TelegramForbiddenError, errors.TelegramBadRequest, errors.TelegramEntityTooLarge) as error:
            raise Undeliverable(_reason(error, post)) from None
        except errors.ClientDecodeError as error:
            # It was posted, even if the library cannot read the copy that comes back.
            if not (isinstance(error.data, dict) and error.data.get("ok")):
                raise

    def check(self) -> AsyncIterator[Finding]:
        return findings(self.config)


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


def _reason(error: errors.TelegramAPIError, post: Post) -> str:
    if isinstance(error, errors.TelegramForbiddenError) or "chat not found" in error.message:
        return PRIVATE_MESSAGES_CLOSED if post.to.kind == "account" else "not_in_room"
    return "not_allowed" if "not enough rights" in error.message else "refused"
