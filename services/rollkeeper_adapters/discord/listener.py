"""From the gateway's events to what the kit hears."""

import asyncio
from typing import Final
from weakref import WeakValueDictionary

import discord

from rollkeeper_adapters.discord import backlog, lines
from rollkeeper_adapters.discord.answers import Answer
from rollkeeper_adapters.discord.channels import DirectChannels
from rollkeeper_adapters.discord.members import Author, Members
from rollkeeper_adapters.discord.progress import Progress
from rollkeeper_adapters.kit import Disconnected, Ears, Heard, Notes
from rollkeeper_adapters.pulse import Pulse

SILENCE_SECONDS: Final = 15


class Listener:
    """It lasts for one connection, and for any that the library makes at once when that one breaks."""

    def __init__(self, client: discord.Client, server: int, ears: Ears, notes: Notes) -> None:
        self._client = client
        self._server = server
        self._ears = ears
        self._direct = DirectChannels(notes, ears.now)
        self._members = Members(client, server)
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
        """Discord has replayed all that was missed."""
        self._ears.connected()
        self._progress.release("socket")

    async def on_connect(self) -> None:
        """A new session, in which Discord replays nothing."""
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
        answer = Answer(interaction)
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
        """The library needs over a minute to notice a dead connection."""
        await self._client.wait_until_ready()
        await self._pulse.keep(self._probe, patience=SILENCE_SECONDS)

    async def _probe(self) -> None:
        """Asks for the bot's own membership. Discord discourages early heartbeats, and the library mistimes them."""
        server, socket = self._client.get_guild(self._server), self._client.ws
        if not server or server.unavailable:
            # It would not answer, and deadlines are already waiting for its backlog.
            self._pulse.beat()
        elif socket.open:
            await socket.request_chunks(server.id, limit=1, user_ids=[server.me.id])
