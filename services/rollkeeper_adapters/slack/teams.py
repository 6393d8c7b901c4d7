"""A private channel for each team."""

import contextlib
import re
import secrets
from collections.abc import Callable, Collection, Sequence

from slack_sdk.web.async_client import AsyncWebClient

from rollkeeper_adapters.kit import Disconnected, Notes, SlowDown, TeamChannels, Undeliverable
from rollkeeper_adapters.slack.api import translated


class PrivateChannels(TeamChannels):
    def __init__(self, web: Callable[[], AsyncWebClient], notes: Notes) -> None:
        self._web = web
        self._notes = notes
        self.bot = ""

    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        # An archived channel keeps its name, so each needs a new one.
        name = "-".join([*re.findall("[a-z0-9]+", title[:60].lower()), secrets.token_hex(2)])
        with translated():
            address: str = (await self._web().conversations_create(name=name, is_private=True))["channel"]["id"]
        try:
            with translated():
                await self._web().conversations_invite(channel=address, users=accounts, force=True)
        except (Disconnected, SlowDown, Undeliverable):
            with contextlib.suppress(Disconnected, SlowDown, Undeliverable):
                await self.close(address)
            raise
        await self._notes.put(f"team/{address}", " ".join(accounts), accounts=accounts)
        return address

    async def present(self, address: str) -> Collection[str]:
        """Return who would read a post: nobody, once a member has invited an outsider."""
        try:
            with translated():
                members: list[str] = (await self._web().conversations_members(channel=address, limit=200))["members"]
        except Undeliverable:
            return ()
        # Without a note of the team, nobody can be told from an outsider.
        return members if set(members) <= {self.bot, *self._notes.get(f"team/{address}").split()} else ()

    async def close(self, address: str) -> None:
        with translated():
            await self._web().conversations_archive(channel=address)
        await self._notes.put(f"team/{address}", "")
