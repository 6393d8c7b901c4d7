"""What was said while the adapter was away."""

import asyncio
import contextlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Final

import discord

from rollkeeper.durations import SECOND

# The referee takes nothing that is a week old.
OLDEST: Final = timedelta(days=6)
MOST_IN_A_CHANNEL: Final = 1000
# This leaves most of the bot's 50 requests a second for posts.
_PAUSE_SECONDS: Final = 0.07


def newest(server: discord.Guild) -> int:
    """An id that is as late as that of any message in the server, and earlier than any to come."""
    return max([server.id, *(each.last_message_id or 0 for each in _channels(server))])


async def said_after(
    cursor: int, client: discord.Client, server: discord.Guild, direct: Iterable[int], now: int
) -> list[discord.Message]:
    """Ids rise with time throughout Discord, so one cursor serves every channel."""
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
