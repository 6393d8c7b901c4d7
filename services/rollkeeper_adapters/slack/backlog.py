"""What was said while the adapter was away. Slack retries an event for minutes at most, so it is read from history."""

import asyncio
from typing import Final

from slack_sdk.web.async_client import AsyncWebClient

from rollkeeper.durations import DAY, SECOND
from rollkeeper.runtime.logs import log
from rollkeeper_adapters.kit import Ears, Notes, Undeliverable
from rollkeeper_adapters.slack.api import ask_for_all
from rollkeeper_adapters.slack.markup import Json

LONGEST_ABSENCE: Final = 7 * DAY
# Each conversation takes a call, and Slack allows about 50 a minute.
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

    async def missed(self) -> list[Json]:
        """Message events, oldest first."""
        if not self._notes.get("cursor"):
            await self._notes.put("cursor", str(self.start))
            return []
        seconds, fraction = divmod(max(self.start, self._ears.now() - LONGEST_ABSENCE), SECOND)
        missed = []
        for place in await self._places():
            where = {"channel": place["id"], "channel_type": "im" if place.get("is_im") else "channel"}
            oldest = f"{seconds}.{fraction:06}"
            try:
                said = await ask_for_all(
                    self._web, "conversations.history", "messages", channel=place["id"], oldest=oldest
                )
            except Undeliverable as refusal:
                log.warning("history not read", reason=refusal.reason)
            else:
                missed += [message | where for message in said]
        return sorted(missed, key=lambda message: microseconds(message["ts"]))

    async def _places(self) -> list[Json]:
        kinds = "public_channel,private_channel,im"
        try:
            places = await ask_for_all(self._web, "users.conversations", "channels", types=kinds, exclude_archived=True)
        except Undeliverable as refusal:
            log.warning("history not read", reason=refusal.reason)
            return []
        days = self._notes.under("active/")
        direct = [place for place in places if place.get("is_im")]
        direct.sort(key=lambda place: (int(days.get(place["user"], 0)), place.get("created", 0)), reverse=True)
        return [place for place in places if not place.get("is_im")] + direct[:MOST_DIRECT]

    async def active(self, account: str) -> None:
        """Notes who has lately dealt with the bot in private, since theirs are the conversations to read."""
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
