"""Groups: where each one is now, and who its admins are."""

import re
from collections.abc import Collection
from typing import Final

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError, TelegramMigrateToChat
from cachetools import TTLCache

from rollkeeper_adapters.kit import Config, Notes

ID_CURE: Final = "Open the group at web.telegram.org/a, and list the number after the # in the address, with its minus."
# Anyone can add the bot to a group and upgrade it, and each upgrade takes a note.
MOST_MOVES: Final = 500
ADMIN_SECONDS: Final = 60


def is_group_id(room: str) -> bool:
    return bool(re.fullmatch("-[0-9]+", room))


class Groups:
    """A group that becomes a supergroup gets a new chat id. Its room keeps the old one, and so keeps its games."""

    def __init__(self, config: Config, notes: Notes) -> None:
        self._rooms = config.rooms
        self._notes = notes
        self._admins: TTLCache[str, Collection[int]] = TTLCache(len(config.rooms) + 1, ADMIN_SECONDS)

    def chat_of(self, room: str) -> int:
        return int(self._notes.get(f"moved/{room}") or room)

    def room_of(self, chat: int) -> str:
        return next((old for old, new in self._notes.under("moved/").items() if new == str(chat)), str(chat))

    def is_listed(self, room: str) -> bool:
        return room in self._rooms or str(self.chat_of(room)) in self._rooms

    async def moved(self, old: int, new: int) -> None:
        if self.chat_of(str(old)) == new:
            return
        if str(old) in self._rooms or len(self._notes.under("moved/")) < MOST_MOVES:
            await self._notes.put(f"moved/{old}", str(new))

    def members_changed(self, chat: int) -> None:
        for room in (str(chat), self.room_of(chat)):
            self._admins.pop(room, None)

    async def staff(self, bot: Bot) -> set[int]:
        """Return the admins of the listed groups. Asking for them also finds a move that was missed."""
        staff: set[int] = set()
        for room in self._rooms:
            if (admins := self._admins.get(room)) is None:
                admins = self._admins[room] = await self._ask_for_admins(bot, self.chat_of(room))
            staff.update(admins)
        return staff

    async def _ask_for_admins(self, bot: Bot, chat: int) -> Collection[int]:
        try:
            return [admin.user.id for admin in await bot.get_chat_administrators(chat)]
        except TelegramMigrateToChat as error:
            await self.moved(chat, error.migrate_to_chat_id)
            return await self._ask_for_admins(bot, error.migrate_to_chat_id)
        except (TelegramBadRequest, TelegramForbiddenError):
            return ()
