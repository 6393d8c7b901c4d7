"""What was said while the adapter was away. Slack retries an event for minutes at most, so it is read from history."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Final

from slack_sdk.web.async_client import AsyncWebClient

from rollkeeper.durations import DAY, SECOND
from rollkeeper.runtime.logs import log
from rollkeeper_adapters.kit import Ears, Notes, Undeliverable
from rollkeeper_adapters.slack.api import ask_for_all
from rollkeeper_adapters.slack.markup import Json

LONGEST_ABSENCE: Final = 7 * DAY
# Deadlines wait for so many. Each conversation takes a call, and Slack allows about 50 a minute.
MOST_DIRECT: Final = 64


def microseconds(ts: str) -> int:
    seconds, _, fraction = ts.partition(".")
    return int(seconds) * SECOND + int(fraction[:6].ljust(6, "0"))


class Backlog:
    def __init__(self, web: AsyncWebClient, notes: Notes, ears: Ears) -> None:
        self._web = web
        self._notes = notes
        self._ears = ears
        # All up to here was answered before this connection or, on the very first start, was said to nobody.
        self.start = int(notes.get("cursor") or ears.now())
        self._heard = self.start
        self._moved = asyncio.Event()
        self._put_off: list[Json] = []

    async def missed(self) -> list[Json]:
        """Fetch missed messages, oldest first, from the channels and the latest players' direct conversations."""
        if not self._notes.get("cursor"):
            await self._notes.put("cursor", str(self.start))
            return []
        places, days = await self._places(), self._notes.under("active/")
        direct = [place for place in places if place.get("is_im")]
        direct.sort(key=lambda place: (int(days.get(place["user"], 0)), place.get("created", 0)), reverse=True)
        self._put_off = direct[MOST_DIRECT:]
        return await self._said_in([place for place in places if not place.get("is_im")] + direct[:MOST_DIRECT])

    async def missed_elsewhere(self) -> AsyncIterator[Json]:
        """Yield those from the other direct conversations, which may be too many for play to wait for."""
        for place in self._put_off:
            for event in await self._said_in([place]):
                yield event

    async def _places(self) -> list[Json]:
        kinds = "public_channel,private_channel,im"
        return await self._list("users.conversations", "channels", types=kinds, exclude_archived=True)

    async def _said_in(self, places: list[Json]) -> list[Json]:
        seconds, fraction = divmod(max(self.start, self._ears.now() - LONGEST_ABSENCE), SECOND)
        missed = []
        for place in places:
            where = {"channel": place["id"], "channel_type": "im" if place.get("is_im") else "channel"}
            missed += [message | where for message in await self._history(place["id"], f"{seconds}.{fraction:06}")]
        return sorted(missed, key=lambda message: microseconds(message["ts"]))

    async def _history(self, channel: str, oldest: str) -> list[Json]:
        """Fetch a channel's new messages and replies. A whole page is read, to find old parents with new replies."""

        def is_old(message: Json, field: str = "ts") -> bool:
            return microseconds(message.get(field, "0")) <= microseconds(oldest)

        said = await self._list("conversations.history", "messages", channel=channel, until=is_old)
        for parent in [message["ts"] for message in said if not is_old(message, "latest_reply")]:
            said += await self._list("conversations.replies", "messages", channel=channel, ts=parent, oldest=oldest)
        return list({message["ts"]: message for message in said if not is_old(message)}.values())

    async def _list(self, method: str, field: str, **arguments: Any) -> list[Json]:
        try:
            return await ask_for_all(self._web, method, field, **arguments)
        except Undeliverable as refusal:
            log.warning("history not read", reason=refusal.reason)
            return []

    async def active(self, account: str) -> None:
        """Note who has lately dealt with the bot in private, since their conversations are read first."""
        days, today = self._notes.under("active/"), str(self._ears.now() // DAY)
        if days.get(account) == today:
            return
        if account not in days and len(days) >= MOST_DIRECT:
            await self._notes.put(f"active/{min(days, key=lambda other: int(days[other]))}", "")
        await self._notes.put(f"active/{account}", today, accounts=[account])

    def heard(self, at: int) -> None:
        if at > self._heard:
            self._heard = at
            self._moved.set()

    async def keep_cursor(self) -> None:
        while await self._moved.wait():
            self._moved.clear()
            heard = self._heard
            await self._ears.settled()
            await self._notes.put("cursor", str(heard))
