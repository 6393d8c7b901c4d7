"""Who is in the bot's channels, under which account and with which ranks."""

import string
from collections.abc import Iterable
from dataclasses import dataclass, field

from rollkeeper_adapters.irc.client import IrcMessage

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_LOWER_1459 = str.maketrans(string.ascii_uppercase + "[]\\~", string.ascii_lowercase + "{}|^")
_RANKS = {"q": "owner", "a": "admin", "o": "op", "h": "halfop", "v": "voice"}


def lower(name: str) -> str:
    """Lower-case only ASCII, since otherwise two accounts could become one."""
    return name.translate(_LOWER)


def account_of(written: str) -> str:
    return "" if written in ("*", "0") else lower(written)


@dataclass
class ChannelMember:
    nick: str
    account: str = ""
    # The mode letters held, for each channel shared with the bot.
    modes: dict[str, set[str]] = field(default_factory=dict)

    def ranks(self, channels: Iterable[str]) -> set[str]:
        return {_RANKS[mode] for channel in channels for mode in self.modes.get(channel, ()) if mode in _RANKS}


class Roster:
    def __init__(self) -> None:
        self.supports = {"PREFIX": "(ov)@+", "CHANMODES": "beI,k,l,", "CASEMAPPING": "rfc1459"}
        self.me = ""
        # For each channel that the bot is in: the server's time when it joined.
        self.joined: dict[str, str] = {}
        self._members: dict[str, ChannelMember] = {}

    def fold(self, name: str) -> str:
        return name.translate(_LOWER_1459 if self.supports["CASEMAPPING"] == "rfc1459" else _LOWER)

    def is_me(self, nick: str) -> bool:
        return self.fold(nick) == self.fold(self.me)

    def is_in(self, channel: str) -> bool:
        return self.fold(channel) in self.joined

    def member(self, nick: str) -> ChannelMember:
        """Look up a nick. One that is in none of the channels has no account and no ranks."""
        return self._members.get(self.fold(nick)) or ChannelMember(nick)

    def inside(self, channel: str) -> list[ChannelMember]:
        return [member for member in self._members.values() if self.fold(channel) in member.modes]

    def nicks_of(self, account: str) -> list[str]:
        return [member.nick for member in self._members.values() if member.account == account]

    def follow(self, line: IrcMessage) -> None:
        match line.command, line.params:
            case "001", [me, *_]:
                self.me = me
            case "005", [_, *tokens, _]:
                self.supports.update(token.partition("=")[::2] for token in tokens)
            case "JOIN", [channel, account, *_]:
                if self.is_me(line.nick):
                    self.joined[self.fold(channel)] = line.tags.get("time", "")
                self._add(line.nick, channel).account = account_of(account)
            case "353", [*_, channel, names] if self.is_in(channel):
                self._list(channel, names.split())
            case "354", [_, nick, account]:
                self.member(nick).account = account_of(account)
            case "ACCOUNT", [account]:
                self.member(line.nick).account = account_of(account)
            case "NICK", [nick, *_]:
                self._rename(line.nick, nick)
            case "PART", [channel, *_]:
                self._remove(line.nick, channel)
            case "KICK", [channel, nick, *_]:
                self._remove(nick, channel)
            case "QUIT", _:
                self._members.pop(self.fold(line.nick), None)
            case "MODE", [channel, changes, *arguments] if self.is_in(channel):
                self._change_modes(channel, changes, arguments)

    def _prefixes(self) -> dict[str, str]:
        modes, _, signs = self.supports["PREFIX"].removeprefix("(").partition(")")
        return dict(zip(signs, modes, strict=False))

    def _add(self, nick: str, channel: str) -> ChannelMember:
        member = self._members.setdefault(self.fold(nick), ChannelMember(nick))
        member.modes.setdefault(self.fold(channel), set())
        return member

    def _list(self, channel: str, names: list[str]) -> None:
        prefixes = self._prefixes()
        for name in names:
            nick = name.lstrip("".join(prefixes))
            self._add(nick, channel).modes[self.fold(channel)] = {prefixes[sign] for sign in name.removesuffix(nick)}

    def _rename(self, old: str, new: str) -> None:
        if self.is_me(old):
            self.me = new
        if member := self._members.pop(self.fold(old), None):
            member.nick = new
            self._members[self.fold(new)] = member

    def _remove(self, nick: str, channel: str) -> None:
        if self.is_me(nick):
            self.joined.pop(self.fold(channel), None)
        for member in self.inside(channel) if self.is_me(nick) else [self.member(nick)]:
            member.modes.pop(self.fold(channel), None)
            if not member.modes:  # The server will say no more of this nick, so anyone may come to hold it.
                self._members.pop(self.fold(member.nick), None)

    def _change_modes(self, channel: str, changes: str, arguments: list[str]) -> None:
        lists, always, when_set, *_ = self.supports["CHANMODES"].split(",")
        rest, adding = iter(arguments), True
        for mode in changes:
            if mode in "+-":
                adding = mode == "+"
            elif mode in self._prefixes().values():
                held = self.member(next(rest, "")).modes.get(self.fold(channel), set())
                (held.add if adding else held.discard)(mode)
            elif mode in lists + always or (adding and mode in when_set):
                next(rest, "")
