"""Turning Telegram's updates into what the kit hears."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Iterator, Sequence
from functools import partial
from typing import Final

from aiogram import Bot
from aiogram.exceptions import AiogramError
from aiogram.types import CallbackQuery, Chat, Message, ReplyParameters, Update, User
from cachetools import TTLCache

from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.durations import SECOND
from rollkeeper.v1.gateway_pb2 import Mention
from rollkeeper_adapters.kit import Ears, Heard
from rollkeeper_adapters.telegram.groups import Groups
from rollkeeper_adapters.telegram.markup import read_slash
from rollkeeper_adapters.telegram.topics import GENERAL, Topics

# In a group, any other command needs the bot's name, since `/ban` may well be meant for another bot.
MENU: Final = {verb: command.menu for verb, command in VOCABULARY.items() if command.menu}
WELCOME: Final = (
    "Hello! I referee games in groups, and I can now send you your prompts here. "
    "Go back to your group and say /join to take a seat, or say /help."
)
ANONYMOUS: Final = (
    "I can't tell who you are when you post as the group or as a channel. "
    "Turn off Remain Anonymous in your admin rights, or send as your own account."
)
# These two go round the kit's pacing, so they are rare enough to fit in what its rates leave over.
NOTICE_SECONDS: Final = 120
USERNAME_SECONDS: Final = 24 * 3600
_LIKE_A_COMMAND = re.compile(r"[.!][a-zA-Z]")


def times_of(updates: Sequence[Update], since: int) -> Iterator[int]:
    """Yield when each update happened, none before `since`. A press has no date, so it takes the earliest.

    It then keeps its place among the same player's typed orders, and is not late for having waited.
    """
    for update in updates:
        if update.message:
            at = _date(update.message)
        elif update.callback_query and isinstance(prompt := update.callback_query.message, Message):
            # The date is rounded down, perhaps to before the game opened.
            at = max(since, _date(prompt) + SECOND)
        else:
            at = since
        since = max(since, at)
        yield at


def _date(message: Message) -> int:
    return int(message.date.timestamp()) * SECOND


def _topic(message: Message) -> int:
    """Return a message's topic. Outside topics, a thread's id is only that of a chain of replies."""
    return (message.is_topic_message and message.message_thread_id) or GENERAL


class UpdateReader:
    def __init__(self, bot: Bot, username: str, groups: Groups, topics: Topics, ears: Ears) -> None:
        self._bot = bot
        self._username = username.lower()
        self._groups = groups
        self._topics = topics
        self._ears = ears
        self._errands: set[asyncio.Task[None]] = set()
        self._told: TTLCache[int, bool] = TTLCache(10_000, NOTICE_SECONDS)
        # A bot cannot look a username up, so it knows only those of people who have spoken.
        self._speakers: TTLCache[str, User] = TTLCache(10_000, USERNAME_SECONDS)

    async def read(self, update: Update, at: int) -> None:
        if change := update.chat_member or update.my_chat_member:
            self._groups.members_changed(change.chat.id)
        elif update.callback_query:
            await self._read_press(update.callback_query, at)
        elif message := update.message:
            if message.migrate_to_chat_id:
                await self._groups.moved(message.chat.id, message.migrate_to_chat_id)
            elif message.migrate_from_chat_id:
                await self._groups.moved(message.migrate_from_chat_id, message.chat.id)
            elif message.new_chat_members or message.left_chat_member:
                self._groups.members_changed(message.chat.id)
            # What someone forwards is not what they say.
            elif message.text and not (message.forward_origin or message.is_automatic_forward):
                await self._read_line(message, message.text, at)

    def stop(self) -> None:
        for errand in self._errands:
            errand.cancel()

    async def _read_press(self, press: CallbackQuery, at: int) -> None:
        # The button spins until this arrives. The referee's reply follows as a message, which lasts.
        self._run(self._bot.answer_callback_query(press.id))
        if press.data:
            room = self._room(press.message.chat) if press.message else ""
            self._ears.hear(
                Heard(
                    id=f"press:{press.id}",
                    account=str(press.from_user.id),
                    name=press.from_user.full_name,
                    pressed=press.data,
                    room=room,
                    private=True,
                    at=at,
                    staff=press.from_user.id in await self._groups.staff(self._bot),
                    listed=self._groups.is_listed(room) if room else None,
                )
            )

    async def _read_line(self, message: Message, text: str, at: int) -> None:
        room, sender = self._room(message.chat), message.from_user
        slash = read_slash(text)
        if slash and not (slash.bot == self._username if slash.bot else not room or slash.verb in MENU):
            slash = None
        if message.sender_chat or not sender:
            if slash or _LIKE_A_COMMAND.match(text):
                self._tell(message, ANONYMOUS)
            return
        if sender.is_bot:
            return
        if sender.username:
            self._speakers[sender.username.lower()] = sender
        if slash and not room and (slash.verb, slash.argument) == ("start", ""):
            # This is the app's Start button, and must not start the sender's game.
            self._tell(message, WELCOME)
            return
        addressed = bool(slash and slash.verb != "me")
        if slash and addressed:
            text = f"{slash.verb} {slash.argument}".strip()
        if message.chat.is_forum:
            self._topics.heard_in.add(room)
        self._ears.hear(
            Heard(
                id=f"{self._bot.id}:{message.chat.id}:{message.message_id}",
                account=str(sender.id),
                name=sender.full_name,
                text=text,
                room=room,
                private=not room,
                addressed=addressed,
                at=at,
                mentions=list(self._mentions(message)),
                staff=sender.id in await self._groups.staff(self._bot),
                listed=self._groups.is_listed(room) if room else None,
                reply_to=f"{message.chat.id}:{message.message_id}:{_topic(message)}",
                on_reply=partial(self._topics.learn, room, _topic(message), text) if message.chat.is_forum else None,
            )
        )

    def _room(self, chat: Chat) -> str:
        return "" if chat.type == "private" else self._groups.room_of(chat.id)

    def _mentions(self, message: Message) -> Iterator[Mention]:
        for entity in message.entities or ():
            typed = entity.extract_from(message.text or "")
            user = self._speakers.get(typed[1:].lower()) if entity.type == "mention" else entity.user
            if user and not user.is_bot:
                yield Mention(text=typed, account=str(user.id), name=user.full_name)

    def _tell(self, message: Message, words: str) -> None:
        if message.chat.id not in self._told:
            self._told[message.chat.id] = True
            reply = ReplyParameters(message_id=message.message_id, allow_sending_without_reply=True)
            topic = _topic(message) or None
            self._run(self._bot.send_message(message.chat.id, words, message_thread_id=topic, reply_parameters=reply))

    def _run(self, call: Awaitable[object]) -> None:
        """Start an optional call in the background, ignoring its failure."""

        async def attempt() -> None:
            with contextlib.suppress(AiogramError):
                await call

        errand = asyncio.create_task(attempt())
        self._errands.add(errand)
        errand.add_done_callback(self._errands.discard)
