"""A group chat for each team, which only a trusted bot can make."""

import contextlib
import secrets
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from rollkeeper_adapters.kit import TeamChannels, Undeliverable
from rollkeeper_adapters.showdown.markup import room_id
from rollkeeper_adapters.showdown.session import Session

if TYPE_CHECKING:
    from rollkeeper_adapters.showdown.platform import Showdown

NOTE = "showdown/team/"


class Teams(TeamChannels):
    def __init__(self, showdown: "Showdown") -> None:
        self._showdown = showdown

    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        session, secret = self._showdown.session, secrets.token_hex(5)
        if not session.trusted:
            raise Undeliverable("not_trusted")
        chat = f"groupchat-{session.me}-team{secret}"
        # The fifth in an hour is refused.
        made = f"/makegroupchat Team {secret}"
        await session.ask(room_id(room), made, lambda e: e[:2] == (chat, "users"), "no_group_chat")
        await self._showdown.notes.put(NOTE + chat, " ".join(accounts), accounts=accounts)
        for account in accounts:
            with contextlib.suppress(Undeliverable):
                await self._showdown.reachable(account)
                await session.say("", f"/pm {account}, ", f"/invite {chat}", to=account, refused="not_invited")
        return chat

    async def lets_in(self, account: str, room: str) -> bool:
        """Any global rank does, and whoever enters is sent the last 100 lines."""
        return bool((await self._showdown.session.details(account)).get("group", " ").strip())

    async def present(self, address: str) -> Collection[str]:
        """Nobody, once it has expired, or while anyone from outside the team would read it too."""
        return self._inside(address) if self.is_private(address) else ()

    def is_private(self, address: str) -> bool:
        return self._inside(address) <= set(self._showdown.notes.get(NOTE + address).split())

    def _inside(self, address: str) -> set[str]:
        session = self._showdown.session
        return set(session.rooms.get(address, ())) - {session.me}

    async def close(self, address: str) -> None:
        session = self._showdown.session
        if address in session.rooms:
            await session.ask(address, "/deletegroupchat", lambda event: event[:2] == (address, "expire"))
        await self._showdown.notes.put(NOTE + address, "")

    async def rejoin(self, session: Session) -> None:
        for chat in self._showdown.notes.under(NOTE):
            with contextlib.suppress(Undeliverable):
                await session.join(chat)
