"""A secret, invite-only channel for each team."""

import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence

from rollkeeper_adapters.irc.session import IrcSession
from rollkeeper_adapters.kit import Notes, TeamChannels, Undeliverable

NOTE = "irc/team/"


def is_op(session: IrcSession, channel: str) -> bool:
    return "op" in session.roster.member(session.roster.me).ranks([session.roster.fold(channel)])


async def make_channel(session: IrcSession) -> str:
    channel = f"#team-{secrets.token_hex(6)}"
    await session.join(channel)
    if not await _lock(session, channel):
        raise Undeliverable("cannot_make_channel")
    return channel


async def _lock(session: IrcSession, channel: str) -> bool:
    """Make a channel secret and invite-only, or else leave it. Return whether that worked."""
    # The exception lets the bot back in after a lost connection.
    modes = ("+isI", session.mask) if "INVEX" in session.roster.supports else ("+is",)
    if is_op(session, channel) and (await session.do("MODE", channel, *modes)).command == "MODE":
        return True
    if session.roster.is_in(channel):
        await session.do("PART", channel)
    return False


class SecretChannels(TeamChannels):
    def __init__(self, notes: Notes, session: Callable[[], IrcSession], find: Callable[[str], Awaitable[str]]) -> None:
        self._notes, self._session, self._find = notes, session, find

    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        session = self._session()
        channel = await make_channel(session)
        await self._notes.put(NOTE + channel, " ".join(accounts), accounts=accounts)
        for account in accounts:
            async with session.turn(2):
                if nick := await self._find(account):
                    await session.ask("INVITE", nick, channel, until=lambda line: line.command == "341")
        return channel

    async def present(self, address: str) -> Collection[str]:
        """Return who would read a post: nobody, while anyone from outside the team would read it too."""
        return self._inside(address) if self.is_private(address) else ()

    def is_private(self, address: str) -> bool:
        return self._inside(address) <= set(self._notes.get(NOTE + address).split())

    def _inside(self, address: str) -> set[str]:
        session = self._session()
        return {member.account for member in session.roster.inside(address)} - {session.account}

    async def close(self, address: str) -> None:
        session = self._session()
        for member in session.roster.inside(address):
            if is_op(session, address) and not session.roster.is_me(member.nick):
                await session.do("KICK", address, member.nick, "This team channel is closed.")
        if session.roster.is_in(address):
            await session.do("PART", address)
        await self._notes.put(NOTE + address, "")

    async def rejoin(self, session: IrcSession) -> None:
        for channel in self._notes.under(NOTE):
            await session.join(channel)
            if is_op(session, channel):  # It had emptied, so this is a new one.
                await _lock(session, channel)
