"""What `rollkeeper doctor` tries, on a connection of its own."""

import asyncio
import secrets
from collections.abc import AsyncIterator

from rollkeeper_adapters.irc.session import IrcSession, Untrusted
from rollkeeper_adapters.irc.teams import make_channel
from rollkeeper_adapters.kit import Config, Disconnected, Finding, Undeliverable

_CHANSERV_SECONDS = 2
_CURES = {
    "471": "It is full. As an op, raise the limit: /mode {room} +l NUMBER",
    "473": "It is invite-only. As an op, type: /mode {room} +I {mask}",
    "474": "The bot is banned. As an op, find the ban with /mode {room} b, and lift it with /mode {room} -b MASK",
    "475": "It has a key. As an op, make it invite-only instead: /mode {room} -k+iI KEY {mask}",
}
_CHECK_ADDRESS = "Check `server`, `port` and `tls` against the network's own page. TLS is usually on port 6697."
_CHECK_CERTIFICATE = (
    "`server` must be a name on the certificate. If the network signs its own, get the PEM file from its operators, "
    "and set `certificate` to its path."
)


async def findings(config: Config, nick: str) -> AsyncIterator[Finding]:
    try:
        # Under another nick, so that a running adapter keeps its own.
        async with IrcSession(config, f"{nick[:12]}{secrets.randbelow(1000)}").opened() as session:
            yield Finding(f"Connected to {config['server']}, which has accounts.")
            yield Finding(f"Signed in as {session.account}.")
            for room in config.rooms:
                yield await _room(session, room)
                if session.roster.is_in(room):
                    yield _voice(session, room)
            yield await _teams(session)
    except Disconnected as error:
        cure = _CHECK_CERTIFICATE if isinstance(error, Untrusted) else _CHECK_ADDRESS
        yield Finding(f"Cannot use {config['server']}, port {config['port']}: {error}.", cure)


async def _room(session: IrcSession, room: str) -> Finding:
    if not room.startswith(tuple(session.roster.supports.get("CHANTYPES", "#"))) or {" ", ","} & {*room}:
        return Finding(f"{room} is not a channel.", "Write it in `rooms` with its sign, such as #games.")
    answer = await session.join(room)
    if answer.command != "JOIN":
        cure = _CURES.get(answer.command, "Ask its ops to let the bot in, or correct `rooms`.")
        return Finding(f"Cannot join {room}: {answer.params[-1]}", cure.format(room=room, mask="*!*@BOTS_HOST"))
    async with session.turn():
        modes = (await session.ask("MODE", room, until=lambda line: line.command == "324"))[-1].param(2)
    # ChanServ gives its voice a moment after the join, which the server does not wait for.
    await asyncio.sleep(0 if _has_voice(session, room) else _CHANSERV_SECONDS)
    if "m" in modes and not _has_voice(session, room):
        return Finding(f"{room} is moderated (+m), and the bot cannot speak there.", session.voice_cure(room))
    return Finding(f"Can join {room} and speak there.")


def _voice(session: IrcSession, room: str) -> Finding:
    if _has_voice(session, room):
        return Finding(f"Has a voice in {room}, so it can write to any number of players there.")
    fact = f"Has no voice in {room}, so a network such as Libera.Chat lets it write to 10 players, then one a minute."
    return Finding(fact, session.voice_cure(room), optional=True)


def _has_voice(session: IrcSession, room: str) -> bool:
    roster = session.roster
    return bool(roster.member(roster.me).ranks([roster.fold(room)]))


async def _teams(session: IrcSession) -> Finding:
    try:
        await make_channel(session)
    except Undeliverable:
        cure = "Team talk is relayed in private. For channels, ask the network's operators to let the bot make them."
        return Finding("Cannot make team channels.", cure, optional=True)
    return Finding("Can make team channels.")
