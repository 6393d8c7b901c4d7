"""One Discord server."""

from collections.abc import AsyncIterator, Sequence
from typing import Any, Final

import discord
from discord.gateway import DiscordWebSocket
from yarl import URL

from rollkeeper.runtime.logs import log
from rollkeeper_adapters.discord import api, checks, commands, markup
from rollkeeper_adapters.discord.channels import DirectChannels, TeamThreads
from rollkeeper_adapters.discord.listener import GatewayListener
from rollkeeper_adapters.kit import (
    PRIVATE_MESSAGES_CLOSED,
    Config,
    Disconnected,
    Ears,
    Finding,
    Limits,
    Notes,
    Piece,
    Platform,
    Post,
    Rate,
    Setting,
    SlowDown,
    To,
    Undeliverable,
)

LONGEST_MESSAGE: Final = 2000
LARGEST_FILE: Final = 10 * 2**20
# Discord resets the token of a bot that starts more than 1,000 sessions in a day.
SESSIONS_IN_RESERVE: Final = 20

# Of 50 requests a second. A first private message takes two, and members have to be looked up.
_EVERYWHERE: Final = Rate("discord", 15, burst=5)


class Discord(Platform):
    title = "Discord"
    settings = (
        Setting("token", "The bot's token, from Bot > Reset Token in the Developer Portal", secret=True),
        Setting("server", "The server's id (in Developer Mode, right-click the server > Copy Server ID)"),
        Setting("api", "The address of Discord's API", default="https://discord.com/api/v10"),
    )
    rooms_question = "The channels' ids (right-click a channel > Copy Channel ID)"
    opening_private = "Right-click this server, choose Privacy Settings, and allow Direct Messages."

    def __init__(self, config: Config, notes: Notes) -> None:
        super().__init__(config, notes)
        self._client: discord.Client | None = None
        self._has_registered = False
        self._direct: DirectChannels
        self.teams = TeamThreads(notes, self._connected)

    async def listen(self, ears: Ears) -> None:
        self._direct = DirectChannels(self.notes, ears.now)
        try:
            # Asking for an intent that the operator has not switched on would end the connection.
            async with api.signed_in(self.config) as client:
                server = await api.our_server(client, self.config)
                await _find_gateway(client)
                await self._register_commands(client, server)
                content = api.may_read_content(client)
            async with api.signed_in(self.config, content=content) as self._client:
                await GatewayListener(self._client, server.id, ears, self.notes).run()
        except (discord.DiscordException, *api.NETWORK_ERRORS) as error:
            raise Disconnected(type(error).__name__) from None
        finally:
            self._client = None

    def limits(self, to: To) -> Limits:
        return Limits(
            size=LONGEST_MESSAGE,
            # Never more than 5 in any 5 s.
            rates=(_EVERYWHERE, Rate(to.address, 0.6, burst=2)),
            buttons=25,
            button_bytes=100,
            picture_bytes=LARGEST_FILE if self._permissions(to).attach_files else 0,
            picture_with_text=True,
        )

    def size(self, pieces: Sequence[Piece], to: To) -> int:
        # The post may yet be shown in either way.
        ways = {False, any(piece.kind == "command" for piece in pieces)}
        return max(markup.length(markup.render(pieces, slash=slash)) for slash in ways)

    async def send(self, post: Post) -> None:
        client, is_direct = self._connected(), post.to.kind == "account"
        if not api.is_id(post.to.address):
            raise Undeliverable(PRIVATE_MESSAGES_CLOSED if is_direct else "not_in_room")
        with api.translated():
            channel = await self._direct.to(client, post.to.address) if is_direct else int(post.to.address)
            question: Any = None
            if post.reply_to and not is_direct and self._permissions(post.to).read_message_history:
                question = discord.MessageReference(
                    message_id=int(post.reply_to), channel_id=channel, fail_if_not_exists=False
                )
            await client.get_partial_messageable(channel).send(
                markup.render(post.pieces, slash=not (is_direct or client.intents.message_content)),
                view=markup.buttons(post.buttons),
                files=markup.attachments(post.picture),
                reference=question,
                # The library adds `enforce_nonce`.
                nonce=post.key,
                suppress_embeds=True,
            )

    def check(self) -> AsyncIterator[Finding]:
        return checks.findings(self.config)

    def _connected(self) -> discord.Client:
        if self._client is None or self._client.is_closed():
            raise Disconnected("not connected")
        return self._client

    def _permissions(self, to: To) -> discord.Permissions:
        """Return the bot's known permissions in a place. Refused requests count towards a ban."""
        channel = self._client.get_channel(int(to.address)) if self._client and api.is_id(to.address) else None
        if isinstance(channel, discord.TextChannel):
            return channel.permissions_for(channel.guild.me)
        return api.PERMISSIONS

    async def _register_commands(self, client: discord.Client, server: discord.Guild) -> None:
        if self._has_registered:
            return
        definitions: Any = [commands.definition(word) for word in commands.COMMANDS.values()]
        try:
            with api.translated():
                await client.http.bulk_upsert_guild_commands(client.application_id or 0, server.id, definitions)
            self._has_registered = True
        except (SlowDown, Undeliverable) as refusal:
            log.warning("the slash commands were not registered; `rollkeeper doctor` may say why", cause=str(refusal))


async def _find_gateway(client: discord.Client) -> None:
    _, address, sessions = await client.http.get_bot_gateway()
    if sessions["remaining"] < SESSIONS_IN_RESERVE:
        raise Disconnected("the day's connections to Discord are nearly used up")
    DiscordWebSocket.DEFAULT_GATEWAY = URL(address)
