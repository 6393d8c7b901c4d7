"""Handling the gateway's events, and answering interactions."""

import asyncio
from typing import Final
from weakref import WeakValueDictionary

import discord

from rollkeeper_adapters.discord import backlog, lines, markup
from rollkeeper_adapters.discord.api import translated
from rollkeeper_adapters.discord.backlog import Progress
from rollkeeper_adapters.discord.channels import DirectChannels
from rollkeeper_adapters.discord.lines import Author, MemberCache
from rollkeeper_adapters.kit import Disconnected, Ears, Heard, Notes, Post, Undeliverable
from rollkeeper_adapters.pulse import Pulse

SILENCE_SECONDS: Final = 15


class GatewayListener:
    """Handles one connection's events, and those of any that the library makes at once when it breaks."""

    def __init__(self, client: discord.Client, server: int, ears: Ears, notes: Notes) -> None:
        self._client = client
        self._server = server
        self._ears = ears
        self._direct = DirectChannels(notes, ears.now)
        self._members = MemberCache(client, server)
        self._progress = Progress(ears, notes)
        self._tasks = asyncio.TaskGroup()
        # Live messages wait here until the backlog has been heard.
        self._held: list[discord.Message] | None = []
        self._server_is_back = asyncio.Event()
        self._pulse = Pulse()
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def run(self) -> None:
        for name in dir(self):
            if name.startswith("on_"):
                self._client.event(getattr(self, name))
        self._progress.hold("backlog", since=0)
        try:
            async with self._tasks:
                for work in (self._catch_up(), self._take_pulse(), self._progress.keep_cursor()):
                    self._tasks.create_task(work)
                await self._client.connect(reconnect=False)
                raise Disconnected("Discord closed the connection")
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def on_socket_raw_receive(self, _frame: str) -> None:
        self._pulse.beat()
        self._progress.note_frame(self._pulse.age())

    async def on_disconnect(self) -> None:
        self._progress.hold("socket")

    async def on_resumed(self) -> None:
        """Carry on, since Discord has replayed all that was missed."""
        self._ears.connected()
        self._progress.release("socket")

    async def on_connect(self) -> None:
        """Start catching up, since Discord replays nothing in a new session."""
        self._fall_behind()
        self._progress.release("socket")

    async def on_guild_available(self, server: discord.Guild) -> None:
        if server.id == self._server:
            self._fall_behind()
            self._server_is_back.set()

    async def on_guild_unavailable(self, server: discord.Guild) -> None:
        if server.id == self._server:
            self._fall_behind()

    async def on_guild_remove(self, server: discord.Guild) -> None:
        if server.id == self._server:
            await self._client.close()

    async def on_message(self, message: discord.Message) -> None:
        if not (lines.is_direct(message) or (message.guild and message.guild.id == self._server)):
            return
        if self._held is None:
            self._take(message)
        else:
            self._held.append(message)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        answer = InteractionReply(interaction)
        if interaction.guild_id in (None, self._server) and (heard := lines.of_interaction(interaction, answer)):
            self._pass_on(interaction.user, heard)
            await answer.defer()

    def _fall_behind(self) -> None:
        self._held = self._held or []
        self._progress.hold("backlog", since=0)

    def _take(self, message: discord.Message) -> None:
        if self._client.user and (heard := lines.of_message(message, self._client.user.id)):
            self._pass_on(message.author, heard)
            self._progress.reach(message.id)

    def _pass_on(self, author: Author, heard: Heard) -> None:
        self._progress.hold(int(heard.id), since=min(heard.at, self._ears.now()))
        self._tasks.create_task(self._hear(author, heard))

    async def _hear(self, author: Author, heard: Heard) -> None:
        # One person's lines keep their order, and nobody waits while another is looked up.
        async with self._turns.setdefault(author.id, asyncio.Lock()):
            if vouched := await self._members.vouch(author, heard):
                self._ears.hear(vouched)
        self._progress.release(int(heard.id))

    async def _catch_up(self) -> None:
        while await self._server_is_back.wait():
            self._server_is_back.clear()
            if not (server := self._client.get_guild(self._server)):
                continue
            missed = []
            if cursor := self._progress.newest:
                direct = await self._direct.recent()
                missed = await backlog.said_after(cursor, self._client, server, direct, self._ears.now())
            else:
                self._progress.reach(backlog.newest(server))
            if self._server_is_back.is_set():
                continue
            messages = {each.id: each for each in [*missed, *(self._held or ())]}
            self._held = None
            for key in sorted(messages):
                self._take(messages[key])
            self._ears.connected()
            self._progress.release("backlog")

    async def _take_pulse(self) -> None:
        """Keep probing the connection, since the library needs over a minute to notice a dead one."""
        await self._client.wait_until_ready()
        await self._pulse.keep(self._probe, patience=SILENCE_SECONDS)

    async def _probe(self) -> None:
        """Ask for the bot's own membership. Discord discourages early heartbeats, and the library mistimes them."""
        server, socket = self._client.get_guild(self._server), self._client.ws
        if not server or server.unavailable:
            # It would not answer, and deadlines are already waiting for its backlog.
            self._pulse.beat()
        elif socket.open:
            await socket.request_chunks(server.id, limit=1, user_ids=[server.me.id])


class InteractionReply:
    def __init__(self, interaction: discord.Interaction) -> None:
        self._interaction = interaction
        self._deferred = asyncio.Event()
        self._is_open = False
        self._is_first = True

    async def defer(self) -> None:
        """Acknowledge the interaction. Discord allows 3 s for this, and then 15 minutes for the answer."""
        try:
            with translated(patient=True):
                await self._interaction.response.defer(ephemeral=True, thinking=True)
            self._is_open = True
        except (Disconnected, Undeliverable):
            # It came too late, as one does that is replayed after a lost connection.
            pass
        finally:
            self._deferred.set()

    async def __call__(self, post: Post) -> None:
        await self._deferred.wait()
        if not self._is_open:
            # The kit then answers in private.
            raise Undeliverable("too_late")
        # In a channel, whoever typed a command as it stands would show it to everybody.
        content = markup.render(post.pieces, slash=self._interaction.guild_id is not None)
        view, files = markup.buttons(post.buttons), markup.attachments(post.picture)
        with translated(patient=True):
            if self._is_first:
                await self._interaction.edit_original_response(content=content, view=view, attachments=files)
            else:
                await self._interaction.followup.send(
                    content, view=view, files=files, ephemeral=True, suppress_embeds=True
                )
        self._is_first = False
