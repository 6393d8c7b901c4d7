"""The channels that the bot opens: one with each player, and a private thread for each team."""

import contextlib
from collections.abc import Callable, Collection, Sequence
from typing import Final

import discord
from cachetools import TTLCache

from rollkeeper.durations import SECOND
from rollkeeper.runtime.logs import log
from rollkeeper_adapters.discord.api import is_id, translated
from rollkeeper_adapters.discord.markup import one_line
from rollkeeper_adapters.kit import Notes, TeamChannels, Undeliverable

DIRECT_DAYS: Final = 14
PRESENCE_SECONDS: Final = 10
LONGEST_TITLE: Final = 100

_DIRECT: Final = "direct/"
_THREAD: Final = "thread/"


class DirectChannels:
    """Remembers direct channels, since Discord lists none to a bot, and limits how fast it opens them."""

    def __init__(self, notes: Notes, now: Callable[[], int]) -> None:
        self._notes = notes
        self._now = now

    async def to(self, client: discord.Client, account: str) -> int:
        known = self._notes.get(_DIRECT + account).partition(" ")[0]
        channel = int(known) if known else (await client.create_dm(discord.Object(account))).id
        if self._notes.get(_DIRECT + account) != (note := f"{channel} {self._today()}"):
            await self._notes.put(_DIRECT + account, note, accounts=[account])
        return channel

    async def recent(self) -> list[int]:
        """Return the channels used lately, and forget the others."""
        channels = []
        for account, note in self._notes.under(_DIRECT).items():
            channel, day = map(int, note.split())
            if self._today() - day <= DIRECT_DAYS:
                channels.append(channel)
            else:
                await self._notes.put(_DIRECT + account, "")
        return channels

    def _today(self) -> int:
        return self._now() // (86_400 * SECOND)


class TeamThreads(TeamChannels):
    def __init__(self, notes: Notes, client: Callable[[], discord.Client]) -> None:
        self._notes = notes
        self._client = client
        self._present: TTLCache[str, list[str]] = TTLCache(1000, PRESENCE_SECONDS)

    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        client = self._client()
        parent = client.get_channel(int(room)) if is_id(room) else None
        # Talk that the bot cannot read would never reach a teammate who is not in the thread.
        if not (isinstance(parent, discord.TextChannel) and client.intents.message_content):
            raise Undeliverable("no_threads")
        allowed = parent.permissions_for(parent.guild.me)
        if not (allowed.create_private_threads and allowed.send_messages_in_threads):
            raise Undeliverable("not_permitted")
        with translated():
            # Adding to a thread that is not invitable needs Manage Messages.
            thread = await parent.create_thread(name=one_line(title, LONGEST_TITLE), invitable=True)
        for account in accounts:
            try:
                with translated(patient=True):
                    await thread.add_user(discord.Object(account))
            except Undeliverable as refusal:
                log.warning("a player was not added to their team's thread", reason=refusal.reason)
        try:
            with translated(patient=True):
                # Otherwise a member could let an opponent in by mentioning them.
                await thread.edit(invitable=False)
        except Undeliverable:
            log.warning("a team's thread cannot be closed to invitations", cure="Allow the bot Manage Threads.")
            await self.close(str(thread.id))
            raise
        await self._notes.put(f"{_THREAD}{thread.id}", " ".join(accounts), accounts=accounts)
        return str(thread.id)

    async def lets_in(self, account: str, room: str) -> bool:
        parent = self._client().get_channel(int(room)) if is_id(room) else None
        if not isinstance(parent, discord.TextChannel):
            return False
        with translated(patient=True), contextlib.suppress(discord.NotFound):
            return parent.permissions_for(await parent.guild.fetch_member(int(account))).manage_threads
        return False

    async def present(self, address: str) -> Collection[str]:
        if (present := self._present.get(address)) is None:
            present = []
            # Listing them all at once needs a further privileged intent.
            for account in self._notes.get(_THREAD + address).split():
                with contextlib.suppress(Undeliverable), translated(patient=True):
                    await self._client().http.get_thread_member(address, account)
                    present.append(account)
            self._present[address] = present
        return present

    async def close(self, address: str) -> None:
        with contextlib.suppress(Undeliverable), translated(patient=True):
            await self._client().http.edit_channel(address, archived=True)
        await self._notes.put(_THREAD + address, "")
