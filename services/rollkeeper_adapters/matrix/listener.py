"""Following the homeserver's events on one connection, and acting on them."""

import asyncio
import hashlib
import re
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Final

from cachetools import TTLCache
from nio import Api
from yarl import URL

from rollkeeper.durations import SECOND
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import race
from rollkeeper_adapters.kit import Disconnected, Ears, Heard, Notes, Piece, SlowDown, skipping_oddities
from rollkeeper_adapters.matrix import markup
from rollkeeper_adapters.matrix.homeserver import NO_TOKEN, PATIENCE_SECONDS, Homeserver, Json, MatrixError
from rollkeeper_adapters.matrix.private import DirectRooms
from rollkeeper_adapters.matrix.rooms import MODERATOR, MatrixRoom, Upgrades, roles

# A deadline waits for the poll that is under way, since a connection can be dead for long before it closes.
POLL_SECONDS: Final = 2
RETRY_SECONDS: Final = 15
PAGE: Final = 50
SECONDS_BETWEEN_EXPLANATIONS: Final = 600
_ROOM_ID: Final = re.compile("![!-~]{1,254}")

ENCRYPTED_GROUP: Final = (
    "I cannot read this room, because it is encrypted, and encryption cannot be turned off. "
    "To play, make a room with end-to-end encryption switched off, and invite me there."
)
ENCRYPTED_DIRECT: Final = (
    "I cannot read this chat, because it is encrypted, so nothing that you type here counts. "
    "Use my unencrypted chat with you. If you are not in it yet, accept my invitation."
)
NO_LONGER_PRIVATE: Final = (
    "Others can read this chat now, so I take no secret orders here. "
    "Use my new chat with you. If you are not in it yet, accept my invitation."
)


class SyncListener:
    def __init__(
        self,
        server: Homeserver,
        notes: Notes,
        rooms: dict[str, MatrixRoom],
        listed: dict[str, str],
        direct: DirectRooms,
        ears: Ears,
    ) -> None:
        self._server = server
        self._notes = notes
        self._rooms = rooms
        self._listed = listed
        self._direct = direct
        self._ears = ears
        self._upgrades = Upgrades(notes, rooms)
        self._since = ""
        self._began = 0
        self._moved = asyncio.Event()
        self._chores: asyncio.Queue[Callable[[], Awaitable[None]]] = asyncio.Queue()
        self._explained: TTLCache[str, bool] = TTLCache(10_000, SECONDS_BETWEEN_EXPLANATIONS)
        # Synapse answers a repeated sync from a cache for two minutes, so each connection's filter is its own.
        self._nonce = secrets.token_hex(8)

    async def run(self) -> None:
        asked = self._ears.now()
        await self._catch_up()
        for room_id, address in self._listed.items():
            self._chores.put_nowait(partial(self._join, room_id, address))
        self._ears.connected()
        self._ears.caught_up(asked)
        await race(self._follow(), self._keep_cursor(), self._do_chores())

    async def _catch_up(self) -> None:
        now = self._ears.now()
        # Only a sync from nowhere has all the state, and the invitations that are still open.
        present = await self._sync("", limit=1, timeout=120)
        self._rooms.clear()
        self._learn(present)
        if cursor := self._notes.get(f"sync/{self._server.me}"):
            began, self._since = cursor.split()
            self._began = int(began)
            try:
                await self._take(await self._sync(self._since, timeout=120))
                return
            except MatrixError as refusal:
                if refusal.status != 400:
                    raise
                log.warning("the homeserver no longer knows the sync token, so what was said meanwhile is lost")
        self._began, self._since = now, present["next_batch"]
        await self._store(self._since)

    async def _follow(self) -> None:
        while True:
            asked = self._ears.now()
            batch = await self._sync(self._since, wait=POLL_SECONDS, timeout=PATIENCE_SECONDS)
            await self._take(batch)
            waited = asked + POLL_SECONDS * SECOND
            self._ears.caught_up(asked if batch.get("rooms") else min(waited, self._ears.now()))

    async def _keep_cursor(self) -> None:
        while await self._moved.wait():
            self._moved.clear()
            since = self._since
            await self._ears.settled()
            await self._store(since)

    async def _store(self, since: str) -> None:
        await self._notes.put(f"sync/{self._server.me}", f"{self._began} {since}")

    async def _sync(self, since: str, *, timeout: int, wait: int = 0, limit: int = PAGE) -> Json:
        nothing = {"types": [self._nonce]}
        room = {"timeline": {"limit": limit}, "ephemeral": nothing, "account_data": nothing}
        wanted = {"presence": {"not_types": ["*"]}, "account_data": nothing, "room": room}
        return await self._server.call(Api.sync(NO_TOKEN, since, wait * 1000, wanted), timeout=timeout)

    def _learn(self, batch: Json) -> None:
        rooms = batch.get("rooms", {})
        for room_id in rooms.get("leave", {}):
            self._rooms.pop(room_id, None)
        for room_id, news in rooms.get("join", {}).items():
            self._rooms.setdefault(room_id, MatrixRoom()).update(_events(news, "state") + _events(news, "timeline"))
        for room_id in rooms.get("invite", {}):
            self._chores.put_nowait(partial(self._join, room_id, room_id))

    async def _take(self, batch: Json) -> None:
        self._learn(batch)
        news: list[tuple[int, str, Json]] = []
        for room_id, joined in batch.get("rooms", {}).get("join", {}).items():
            events = await self._gap(room_id, joined.get("timeline", {})) + _events(joined, "timeline")
            # Rooms are interleaved by time, but each keeps its own order, whatever its servers' clocks say.
            latest = 0
            for event in self._without_history(room_id, events):
                latest = max(latest, event["origin_server_ts"])
                news.append((latest, room_id, event))
        for _, room_id, event in sorted(news, key=lambda item: item[0]):
            with skipping_oddities():
                await self._notice(room_id, event)
        if self._since != batch["next_batch"]:
            self._since = batch["next_batch"]
            self._moved.set()

    async def _gap(self, room_id: str, timeline: Json) -> list[Json]:
        """Fetch the events between the last sync and the start of a timeline that was cut short."""
        missed: list[Json] = []
        start = timeline.get("prev_batch") if timeline.get("limited") else None
        while start:
            try:
                page = await self._server.call(Api.room_messages(NO_TOKEN, room_id, start, self._since, limit=4 * PAGE))
            except MatrixError as refusal:
                log.warning("could not read what was said in a room", status=refusal.status, code=refusal.code)
                break
            missed += page["chunk"]
            start = page.get("end") if page.get("end") != start else None
        return missed[::-1]

    def _without_history(self, room_id: str, events: list[Json]) -> list[Json]:
        """Drop the past that comes with a room when the bot joins, but for a direct chat's first words."""
        opening = "invite" if self._direct.partner(room_id) else "join"
        if not any(self._becomes(event, "join") for event in events):
            return events
        start = max((index for index, event in enumerate(events) if self._becomes(event, opening)), default=0)
        return [e for e in events[start:] if e["origin_server_ts"] * 1000 >= self._began or self._becomes(e, "join")]

    def _becomes(self, event: Json, membership: str) -> bool:
        before, after = _change(event, self._server.me)
        return after == membership != before

    async def _notice(self, room_id: str, event: Json) -> None:
        room, sender, partner = self._rooms[room_id], event["sender"], self._direct.partner(room_id)
        arrived = self._becomes(event, "join") and room.creator != self._server.me
        if sender == self._server.me and not arrived:
            return
        if event["type"] == "m.room.tombstone" and event.get("state_key") == "" and not partner:
            await self._follow_upgrade(room_id, event)
        elif event["type"] == "m.room.member" and room_id == self._direct.remembered(sender):
            # Whatever was posted while they were only invited, they will never read.
            if _change(event, sender) == ("invite", "leave"):
                self._ears.turned_away(sender)
        elif room.encrypted and (arrived or event["type"] == "m.room.encryption"):
            # Someone else must not be able to have a player invited again.
            asker = partner if room.member(partner).membership == "join" else ""
            self._explain(room_id, event, ENCRYPTED_DIRECT if asker else ENCRYPTED_GROUP, asker)
        elif event["type"] == "m.room.encrypted" and sender == partner:
            self._explain(room_id, event, ENCRYPTED_DIRECT, partner)
        elif arrived and partner == room.creator:
            await self._direct.remember(partner, room_id)
        elif event["type"] == "m.room.message" and (text := markup.typed(event["content"])):
            if sender == partner and not room.encrypted:
                await self._direct.remember(sender, room_id)
            elif not partner and room_id == self._direct.remembered(sender) and sender in room.having("join"):
                self._explain(room_id, event, NO_LONGER_PRIVATE, sender)
            self._ears.hear(self._heard(room_id, event, text, private=sender == partner))

    async def _follow_upgrade(self, room_id: str, event: Json) -> None:
        if isinstance(new := event["content"].get("replacement_room"), str) and _ROOM_ID.fullmatch(new):
            await self._upgrades.note(room_id, new, listed=room_id in self._listed_now())
            self._chores.put_nowait(partial(self._join, new, new, via=event["sender"].partition(":")[2]))

    def _listed_now(self) -> set[str]:
        return {self._upgrades.latest(room_id) for room_id in self._listed}

    def _heard(self, room_id: str, event: Json, text: str, *, private: bool) -> Heard:
        room, sender = self._rooms[room_id], event["sender"]
        listed = self._listed_now()
        ours = [self._rooms[each] for each in listed if each in self._rooms]
        level = max((one.level(sender) for one in ours if one.member(sender).membership == "join"), default=0)
        mentions = markup.mentions(event["content"], text)
        for mention in mentions:
            mention.name = room.name_of(mention.account)
        return Heard(
            id=event["event_id"],
            account=sender,
            name=room.name_of(sender),
            text=text,
            room="" if private else self._upgrades.first(room_id),
            private=private,
            at=event["origin_server_ts"] * 1000,
            mentions=mentions,
            staff=level >= MODERATOR,
            roles=roles(level),
            listed=None if private else self._upgrades.latest(room_id) in listed,
            reply_to=event["event_id"],
        )

    def _explain(self, room_id: str, event: Json, words: str, account: str) -> None:
        async def say() -> None:
            await self._server.allowance.take_next()
            key = hashlib.sha256(event["event_id"].encode()).hexdigest()[:24]
            await self._server.post(room_id, markup.notice([Piece("text", words)]), key)

        if room_id not in self._explained:
            self._explained[room_id] = True
            self._chores.put_nowait(say)
            if account:
                self._chores.put_nowait(partial(self._direct.reopen, account))

    async def _join(self, room_id: str, address: str, via: str = "") -> None:
        if room_id not in self._rooms:
            await self._server.allowance.take_next()
            method, path = Api.join(NO_TOKEN, address)
            await self._server.call(
                (method, URL(path, encoded=True).update_query({"via": via} if via else {}).raw_path_qs)
            )

    async def _do_chores(self) -> None:
        while True:
            chore = await self._chores.get()
            try:
                await chore()
            except SlowDown as refusal:
                asyncio.get_running_loop().call_later(refusal.seconds, self._chores.put_nowait, chore)
            except Disconnected:
                # Joining waits on other servers. If ours is gone, syncing will find that out.
                asyncio.get_running_loop().call_later(RETRY_SECONDS, self._chores.put_nowait, chore)
            except MatrixError as refusal:
                log.warning("could not join or write to a room", status=refusal.status, code=refusal.code)


def _change(event: Json, account: str) -> tuple[str, str]:
    """Return the account's membership before and after the event, if the event sets it."""
    if event["type"] != "m.room.member" or event.get("state_key") != account:
        return "", ""
    before = event.get("unsigned", {}).get("prev_content", {})
    return before.get("membership", ""), event["content"].get("membership", "")


def _events(news: Json, section: str) -> list[Json]:
    events: list[Json] = news.get(section, {}).get("events", [])
    return events
