"""What `rollkeeper doctor` tries, on a connection of its own."""

from collections.abc import AsyncIterator

from rollkeeper_adapters.kit import Config, Disconnected, Finding
from rollkeeper_adapters.showdown.markup import room_id
from rollkeeper_adapters.showdown.session import Refused, ShowdownSession, Silenced

_LADDER = "+*%@★#&~"


async def findings(config: Config) -> AsyncIterator[Finding]:
    name = config["name"]
    try:
        async with ShowdownSession(config).opened() as session:
            yield Finding(f"Connected to {config['server']}.")
            yield Finding(f"Signed in as {name}.")
            for room in map(room_id, config.rooms):
                async for finding in _room(session, room, name):
                    yield finding
            # The server may have looked up the bot's address only now.
            await session.require_voice()
            yield await _links(session, name)
            if session.trusted:
                yield Finding("Is trusted, so it sends a line every 100 ms, and can make group chats.")
            else:
                fact = "Is not trusted, so it sends a line every 600 ms, and relays team talk in private."
                cure = (
                    f"Have the owner of a public room type /roombot {name}. Then stop the adapter, sign in as {name}, "
                    "type /logout, and start it."
                )
                yield Finding(fact, cure, optional=True)
    except Silenced as error:
        yield Finding(error.fact, error.cure)
    except Disconnected as error:
        cure = "Check `server` and `login_server`. A server's address ends in /showdown/websocket."
        yield Finding(f"Cannot sign in at {config['server']}: {error}.", cure)


async def _links(session: ShowdownSession, name: str) -> Finding:
    try:
        await session.tell_self("Checking that I can send links: https://example.org")
    except Refused:
        fact = "Cannot send links, so players cannot log in to the console or open a proof."
        return Finding(fact, f"Have the owner of a public room type /roombot {name}", optional=True)
    return Finding("Can send links.")


async def _room(session: ShowdownSession, room: str, name: str) -> AsyncIterator[Finding]:
    try:
        await session.join(room)
    except Refused as refusal:
        cure = f"Correct `rooms`, or have its staff type there: /roomvoice {name} (or /roomunban {name})"
        yield Finding(f"Cannot join {room}: {refusal.words}", cure)
        return
    rank, needed = session.rooms.rank(room, session.me), (await session.room_info(room)).get("modchat") or ""
    if rank in "!‽":
        yield Finding(f"Is muted or locked in {room}.", f"Have staff type /unmute {name}, or /unlock {name}")
    elif not await _may_speak(session, rank, needed):
        yield Finding(f"Cannot speak in {room}, whose modchat is {needed}.", f"Have its owner type /roombot {name}")
    else:
        yield Finding(f"Can join {room} and speak there.")
    if rank in "*#":
        yield Finding(f"Can show boxes, buttons and pictures in {room}.")
    else:
        fact = f"Has no bot rank in {room}, so it sends plain lines and text boards."
        yield Finding(fact, f"Have its owner type /roombot {name}", optional=True)


async def _may_speak(session: ShowdownSession, rank: str, needed: str) -> bool:
    if needed == "autoconfirmed":
        return rank != " " or bool((await session.details(session.me)).get("autoconfirmed"))
    if needed == "trusted":
        return rank != " " or session.trusted
    return not needed or _LADDER.find(rank) >= _LADDER.find(needed)
