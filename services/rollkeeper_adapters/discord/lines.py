"""Turning a message, a slash command or a button into a line for the referee, with its author's rank."""

import contextlib
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any, Final, NamedTuple, cast

import discord
from cachetools import TTLCache

from rollkeeper.v1.gateway_pb2 import Mention
from rollkeeper_adapters.discord import commands
from rollkeeper_adapters.discord.api import NETWORK_ERRORS
from rollkeeper_adapters.kit import Heard, Post

_MENTION = re.compile(r"<@!?([0-9]{1,20})>")
_SPOKEN: Final = (discord.MessageType.default, discord.MessageType.reply)
RANK_SECONDS: Final = 60

Author = discord.User | discord.Member


class _Named(NamedTuple):
    username: str
    shown: str


def is_direct(message: discord.Message) -> bool:
    return message.channel.type is discord.ChannelType.private


def of_message(message: discord.Message, bot: int) -> Heard | None:
    # Even without the intent, Discord shows the bot a line that mentions it.
    line = re.sub(rf"^<@!?{bot}>\s*", "", message.content)
    if message.author.bot or message.webhook_id or message.type not in _SPOKEN or not line:
        return None
    named = {str(user.id): _Named(user.name, user.display_name) for user in message.mentions}
    text, mentions = _with_mentions(line, named)
    return Heard(
        id=str(message.id),
        account=str(message.author.id),
        name=message.author.display_name,
        text=text,
        room="" if is_direct(message) else str(message.channel.id),
        private=is_direct(message),
        addressed=line != message.content,
        at=_time_of(message.id),
        mentions=mentions,
        reply_to="" if is_direct(message) else str(message.id),
    )


def of_interaction(interaction: discord.Interaction, answer: Callable[[Post], Awaitable[None]]) -> Heard | None:
    used = cast(dict[str, Any], interaction.data)
    is_press = interaction.type is discord.InteractionType.component
    if not is_press and interaction.type is not discord.InteractionType.application_command:
        return None
    text, mentions = _with_mentions("" if is_press else commands.line_of(used), _named_in(used.get("resolved", {})))
    return Heard(
        id=str(interaction.id),
        account=str(interaction.user.id),
        name=interaction.user.display_name,
        text=text,
        pressed=used["custom_id"] if is_press else "",
        room=str(interaction.channel_id) if interaction.guild_id else "",
        private=True,
        at=_time_of(interaction.id),
        mentions=mentions,
        answer=answer,
    )


def _named_in(resolved: Mapping[str, Any]) -> dict[str, _Named]:
    nicknames = {account: member.get("nick") for account, member in resolved.get("members", {}).items()}
    return {
        account: _Named(user["username"], nicknames.get(account) or user.get("global_name") or user["username"])
        for account, user in resolved.get("users", {}).items()
    }


def _with_mentions(text: str, named: Mapping[str, _Named]) -> tuple[str, list[Mention]]:
    """Spell each mention as `@username`, which is unique, and which a teammate can read on any platform."""
    mentions = {}

    def spelled(found: re.Match[str]) -> str:
        who = named.get(found[1])
        typed = f"@{who.username}" if who else found[0]
        mentions[typed] = Mention(text=typed, account=found[1], name=who.shown if who else "")
        return typed

    return _MENTION.sub(spelled, text), list(mentions.values())


def _time_of(snowflake: int) -> int:
    return ((snowflake >> 22) + discord.utils.DISCORD_EPOCH) * 1000


class MemberCache:
    """Looks up members, since only a live event in the server comes with its author's roles."""

    def __init__(self, client: discord.Client, server: int) -> None:
        self._client = client
        self._server = server
        self._known: TTLCache[int, discord.Member | None] = TTLCache(10_000, RANK_SECONDS)

    async def vouch(self, author: Author, heard: Heard) -> Heard | None:
        """Add the author's nickname and rank to a line. Return None if they are not in the server."""
        try:
            member = await self._member(author)
        except (discord.HTTPException, *NETWORK_ERRORS):
            # An order must not be lost for want of a rank.
            return heard
        if member is None:
            return None
        roles = [role.name for role in member.roles if not role.is_default()]
        # The owner and administrators have every permission.
        return replace(heard, name=member.display_name, roles=roles, staff=member.guild_permissions.manage_guild)

    async def _member(self, author: Author) -> discord.Member | None:
        member = None
        if isinstance(author, discord.Member):
            member = author
        elif author.id in self._known:
            return self._known[author.id]
        elif server := self._client.get_guild(self._server):
            with contextlib.suppress(discord.NotFound):
                member = await server.fetch_member(author.id)
        self._known[author.id] = member
        return member
