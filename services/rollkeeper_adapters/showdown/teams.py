"""A group chat for each team, which only a trusted bot can make."""

import contextlib
import secrets
from collections.abc import Callable, Collection, Sequence

from rollkeeper_adapters.kit import Notes, TeamChannels, Undeliverable
from rollkeeper_adapters.showdown.markup import room_id
from rollkeeper_adapters.showdown.session import ShowdownSession

NOTE = "showdown/team/"


class GroupChats(TeamChannels):
    def __init__(self, notes: Notes, session: Callable[[], ShowdownSession]) -> None:
        self._notes, self._session = notes, session

    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        session, secret = self._session(), secrets.token_hex(5)
        if not session.trusted:
            raise Undeliverable("not_trusted")
        chat = f"groupchat-{session.me}-team{secret}"
        # The fifth in an hour is refused.
        made = f"/makegroupchat Team {secret}"
        await session.ask(room_id(room), made, lambda e: e[:2] == (chat, "users"), "no_group_chat")
        await self._notes.put(NOTE + chat, " ".join(accounts), accounts=accounts)
        for account in accounts:
            with contextlib.suppress(Undeliverable):
                await session.require_reachable(account)
                await session.say("", f"/pm {account}, ", f"/invite {chat}", to=account, refused="not_invited")
        return chat

    async def lets_in(self, account: str, room: str) -> bool:
        """Return whether the account has a global rank, which can enter any group chat and read its last 100 lines."""
        return bool((await self._session().details(account)).get("group", " ").strip())

    async def present(self, address: str) -> Collection[str]:
        """Return who would read a post: nobody, once the chat has expired or while an outsider is in it."""
        return self._inside(address) if self.is_private(address) else ()

    def is_private(self, address: str) -> bool:
        return self._inside(address) <= set(self._notes.get(NOTE + address).split())

    def _inside(self, address: str) -> set[str]:
        session = self._session()
        return set(session.rooms.get(address, ())) - {session.me}

    async def close(self, address: str) -> None:
        session = self._session()
        if address in session.rooms:
            await session.ask(address, "/deletegroupchat", lambda event: event[:2] == (address, "expire"))
        await self._notes.put(NOTE + address, "")

    async def rejoin(self, session: ShowdownSession) -> None:
        for chat in self._notes.under(NOTE):
            with contextlib.suppress(Undeliverable):
                await session.join(chat)
