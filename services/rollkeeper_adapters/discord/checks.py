"""What `rollkeeper doctor` finds. It keeps off the gateway, where Discord rations connections."""

from collections.abc import AsyncIterator
from typing import Final, NamedTuple

import discord

from rollkeeper_adapters.discord import api
from rollkeeper_adapters.kit import Config, Finding, SetupError


class Need(NamedTuple):
    flag: str
    title: str
    # What happens without it. Empty if nothing can be played.
    otherwise: str = ""


NEEDS: Final = (
    Need("view_channel", "View Channel"),
    Need("send_messages", "Send Messages"),
    Need("read_message_history", "Read Message History", "what is said while the bot is away is lost"),
    Need("attach_files", "Attach Files", "boards are sent as text"),
    Need("create_private_threads", "Create Private Threads", "team talk is relayed in private"),
    Need("send_messages_in_threads", "Send Messages in Threads", "team talk is relayed in private"),
)


async def findings(config: Config) -> AsyncIterator[Finding]:
    try:
        async with api.signed_in(config) as client:
            yield Finding(f"Discord answers, and the token is that of {client.user}.")
            for finding in _of_application(client):
                yield finding
            server = await api.our_server(client, config)
            invitation = api.invitation(client, config)
            yield Finding(f"The bot is in the server {server.name}. Its invite link is {invitation}")
            yield await _of_commands(client, server, invitation)
            me = await server.fetch_member(client.user.id if client.user else 0)
            for room in config.rooms:
                for finding in await _of_room(me, room):
                    yield finding
    except SetupError as error:
        fact, _, cure = str(error).partition(". ")
        yield Finding(f"{fact}.", cure)
    except (discord.HTTPException, *api.NETWORK_ERRORS) as error:
        cause = f"HTTP {error.status}" if isinstance(error, discord.HTTPException) else type(error).__name__
        cure = "Check this machine's connection, and the setting `api` if you have set it."
        yield Finding(f"Discord does not answer at {config['api']} ({cause}).", cure)


def _of_application(client: discord.Client) -> list[Finding]:
    found = [Finding("The Message Content Intent is on.")]
    if not api.may_read_content(client):
        fact = "The Message Content Intent is off, so channels take only slash commands, and teams get no threads."
        cure = (
            f"In {api.PORTAL}, switch on Bot > Privileged Gateway Intents > Message Content Intent, and restart. "
            "From 10,000 users, apply for it there."
        )
        found = [Finding(fact, cure, optional=True)]
    if client.application and client.application.interactions_endpoint_url:
        cure = f"In {api.PORTAL}, clear General Information > Interactions Endpoint URL."
        found.append(Finding("Discord sends slash commands and buttons to a web address, not to the bot.", cure))
    return found


async def _of_commands(client: discord.Client, server: discord.Guild, invitation: str) -> Finding:
    try:
        await client.http.get_guild_commands(client.application_id or 0, server.id)
    except discord.Forbidden:
        cure = f"Invite it again, with the applications.commands scope, and restart: {invitation}"
        return Finding("The bot may not register slash commands.", cure, optional=api.may_read_content(client))
    return Finding("The bot may register slash commands.")


async def _of_room(me: discord.Member, room: str) -> list[Finding]:
    cure = f"{api.COPYING_IDS} a text channel > Copy Channel ID, and put that in `rooms`."
    unknown = [Finding(f"{room} is not the id of a text channel in this server.", cure)]
    try:
        channel = await me.guild.fetch_channel(int(room)) if api.is_id(room) else None
    except discord.Forbidden:
        return [_lack(NEEDS[0], f"the channel {room}")]
    except (discord.NotFound, discord.InvalidData):
        return unknown
    if not isinstance(channel, discord.TextChannel):
        return unknown
    allowed, place = channel.permissions_for(me), f"#{channel.name}"
    lacks = [_lack(need, place) for need in NEEDS if not getattr(allowed, need.flag)]
    return lacks or [Finding(f"In {place}, the bot has {', '.join(need.title for need in NEEDS)}.")]


def _lack(need: Need, place: str) -> Finding:
    fact = f"In {place}, the bot lacks {need.title}" + (f", so {need.otherwise}." if need.otherwise else ".")
    cure = f"Right-click the channel > Edit Channel > Permissions, add the bot's role, and allow {need.title}."
    return Finding(fact, cure, optional=bool(need.otherwise))
