"""Tracking how far the adapter has heard, and reading what was said while it was away."""

import asyncio
import contextlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Final

import discord

from rollkeeper.durations import SECOND
from rollkeeper_adapters.kit import Ears, Notes

_CURSOR: Final = "cursor"
# The referee takes nothing that is a week old.
OLDEST: Final = timedelta(days=6)
MOST_IN_A_CHANNEL: Final = 1000
# This leaves most of the bot's 50 requests a second for posts.
_PAUSE_SECONDS: Final = 0.07


class Progress:
    """How far the adapter has heard: by time for deadlines, and by message id for the next start."""

    def __init__(self, ears: Ears, notes: Notes) -> None:
        self._ears = ears
        self._notes = notes
        # Since when something may be unheard, by its cause or by the id of the event that is waiting.
        self._gaps: dict[str | int, int] = {}
        self._last_frame = 0
        self._moved = asyncio.Event()
        # The last message that was taken up. 0 on the very first start.
        self.newest = int(notes.get(_CURSOR) or 0)

    def note_frame(self, age: int) -> None:
        self._last_frame = self._ears.now() - age
        self._report()

    def hold(self, cause: str | int, since: int | None = None) -> None:
        self._gaps.setdefault(cause, self._last_frame if since is None else since)
        self._report()

    def release(self, cause: str | int) -> None:
        self._gaps.pop(cause, None)
        self._report()
        self._moved.set()

    def reach(self, message: int) -> None:
        self.newest = max(self.newest, message)
        self._moved.set()

    async def keep_cursor(self) -> None:
        while await self._moved.wait():
            self._moved.clear()
            through = min([self.newest, *(each - 1 for each in self._gaps if isinstance(each, int))])
            await self._ears.settled()
            if through > int(self._notes.get(_CURSOR) or 0):
                await self._notes.put(_CURSOR, str(through))

    def _report(self) -> None:
        self._ears.caught_up(min([self._last_frame, *self._gaps.values()]))


def newest(server: discord.Guild) -> int:
    """Return an id that is as late as that of any message in the server, and earlier than any to come."""
    return max([server.id, *(each.last_message_id or 0 for each in _channels(server))])


async def said_after(
    cursor: int, client: discord.Client, server: discord.Guild, direct: Iterable[int], now: int
) -> list[discord.Message]:
    """Fetch the messages after a cursor. Ids rise with time throughout Discord, so one serves every channel."""
    after = discord.Object(
        max(cursor, discord.utils.time_snowflake(datetime.fromtimestamp(now / SECOND, UTC) - OLDEST))
    )
    channels: list[discord.abc.Messageable] = [
        each
        for each in _channels(server)
        if (each.last_message_id or 0) > after.id and each.permissions_for(server.me).read_message_history
    ]
    channels += (client.get_partial_messageable(each, type=discord.ChannelType.private) for each in direct)
    messages = []
    for channel in channels:
        with contextlib.suppress(discord.Forbidden, discord.NotFound):
            history = channel.history(limit=MOST_IN_A_CHANNEL, after=after, oldest_first=False)
            messages += [each async for each in history]
        await asyncio.sleep(_PAUSE_SECONDS)
    return messages


def _channels(server: discord.Guild) -> list[discord.TextChannel | discord.VoiceChannel | discord.Thread]:
    return [*server.text_channels, *server.voice_channels, *server.threads]
