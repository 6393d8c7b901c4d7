"""Sending letters as fast as the platform allows, the most urgent first."""

import asyncio
import contextlib
from collections import deque
from dataclasses import replace
from typing import Final

from rollkeeper.client import Client
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.metrics import POSTS
from rollkeeper_adapters.kit.drafts import Drafter, Letter, PostDraft
from rollkeeper_adapters.kit.feed_cursor import ALONE, FeedCursor
from rollkeeper_adapters.kit.lanes import Lane, Lanes, Pacer, Waiting
from rollkeeper_adapters.kit.link import Link, describe
from rollkeeper_adapters.kit.platform import PRIVATE_MESSAGES_CLOSED, Disconnected, Platform, SlowDown, Undeliverable
from rollkeeper_adapters.kit.posts import To

MOST_AT_ONCE: Final = 16
MOST_MERGED: Final = 32
SEND_SECONDS: Final = 120
# Of a post that fails for no known reason.
MOST_TRIES: Final = 5
_LAST_CALL_SECONDS: Final = 0.5


class Outbox:
    def __init__(self, platform: Platform, client: Client, link: Link, feed_cursor: FeedCursor) -> None:
        self.drafter = Drafter(platform, client)
        self._platform = platform
        self._client = client
        self._link = link
        self._feed_cursor = feed_cursor
        self._lanes = Lanes()
        self._pacer = Pacer()
        self._busy: set[To] = set()
        self._changed = asyncio.Event()
        self._sends: set[asyncio.Task[None]] = set()
        self._finishing = False
        POSTS.start("sent", "rate_limited", "undeliverable", "failed")

    def put(self, letter: Letter) -> asyncio.Future[str]:
        """Queue a letter. The future's result is the reason if it is undeliverable, or else ""."""
        waiting = Waiting(letter, self._client.now())
        # In a room, neither another game nor one person's questions may stand before a game's results.
        asker = letter.asker if letter.to.kind == "room" else ""
        # Nor may a team's talk stand before a prompt.
        thread = self.drafter.thread_of(letter)
        self._lanes.add((letter.to, letter.game, thread, letter.reply_to, asker, letter.is_talk), waiting)
        self._changed.set()
        return asyncio.shield(waiting.outcome)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as sends:
            while True:
                await self._link.up.wait()
                self._changed.clear()
                wait = self._start_sends(sends)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._changed.wait()

    async def finish(self) -> None:
        """Keep sending for a moment, in which each reply is sent or stored, and then wait for the posts under way."""
        await asyncio.sleep(_LAST_CALL_SECONDS)
        self._finishing = True
        if self._sends:
            await asyncio.wait(self._sends)

    def _start_sends(self, sends: asyncio.TaskGroup) -> float | None:
        """Start every send that may go now, and return the seconds until another could."""
        if self._finishing:
            return None
        now, waits = self._client.now(), []
        if self._lanes.has_late_prompt(now):
            self._link.interrupted = True
        for lane in self._lanes.in_turn(now):
            if lane.to in self._busy or len(self._busy) >= MOST_AT_ONCE:
                # Look again all the same, in case a prompt grows late.
                waits.append(0.5)
                continue
            rates = self._platform.limits(lane.to).rates
            if (wait := self._pacer.wait(lane.to, rates)) > 0:
                waits.append(min(wait, 0.5))
                continue
            self._pacer.spend(rates)
            self._lanes.served(lane)
            self._busy.add(lane.to)
            # At once, so that the lane is not swept away before its task begins.
            lane.under_way = lane.under_way or [lane.queue.popleft()]
            send = sends.create_task(self._serve(lane))
            self._sends.add(send)
            send.add_done_callback(self._sends.discard)
        return min(waits, default=None)

    async def _serve(self, lane: Lane) -> None:
        try:
            lane.drafts = lane.drafts or deque(await self._draft(lane))
            if lane.drafts:
                await self._send_next(lane)
            if not lane.drafts:
                self._finish(lane, "")
        except SlowDown as refusal:
            POSTS.add(1, "rate_limited")
            log.info("rate-limited", seconds=refusal.seconds)
            self._pacer.hold(None if refusal.everywhere else lane.to, refusal.seconds)
        except Undeliverable as refusal:
            POSTS.add(1, "undeliverable")
            await self._give_up(lane, refusal.reason)
        except Exception as error:
            POSTS.add(1, "failed")
            lane.failures += 1
            log.warning("a post failed", cause=describe(error))
            if lane.failures >= MOST_TRIES and not isinstance(error, Disconnected | OSError):
                await self._give_up(lane, "rejected")
            else:
                self._pacer.hold(lane.to, min(2 ** min(lane.failures, 10) / 4, 30))
        finally:
            self._busy.remove(lane.to)
            self._changed.set()

    async def _send_next(self, lane: Lane) -> None:
        letter, draft = lane.under_way[-1].letter, lane.drafts[0]
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self._platform.send(self.drafter.post(letter, draft))
        except Undeliverable as refusal:
            if not draft.picture or refusal.reason == PRIVATE_MESSAGES_CLOSED:
                raise
            # Perhaps only pictures are forbidden there.
            words = [replace(draft, picture=b"")] if draft.parts else []
            lane.drafts = deque([*words, *await self.drafter.text_board(letter)])
            return
        POSTS.add(1, "sent")
        lane.drafts.popleft()
        lane.failures = 0
        if lane.drafts:
            self._feed_cursor.reach(letter.id, draft.key)

    async def _draft(self, lane: Lane) -> list[PostDraft]:
        merged = await self._merge(lane)
        letter = lane.under_way[-1].letter
        drafts = [merged] if merged else self.drafter.words(letter)
        # A board is drawn as it stands now, so it goes with the last letter that calls for it.
        if (board := letter.message.board) and all(each.letter.message.board != board for each in lane.queue):
            drafts = await self.drafter.with_board(letter, drafts)
        keys, reached = [draft.key for draft in drafts], self._feed_cursor.reached(letter.id)
        return drafts[keys.index(reached) + 1 :] if reached in keys else drafts

    async def _merge(self, lane: Lane) -> PostDraft | None:
        """Merge as many more letters as fit the same post, since platforms limit posts rather than words."""
        first, *_ = letters = [each.letter for each in lane.under_way]
        key, merged = self._feed_cursor.begun(first.id), None
        while key != ALONE and not lane.under_way[0].goes_alone and lane.queue and len(letters) < MOST_MERGED:
            last, letter = letters[-1].message, lane.queue[0].letter
            if last.buttons or last.board or self._feed_cursor.begun(letter.id) != key:
                break
            if not (longer := self.drafter.merged([*letters, letter])):
                break
            letters.append(letter)
            lane.under_way.append(lane.queue.popleft())
            merged = longer
        if key and (merged := self.drafter.merged(letters)):
            merged = replace(merged, key=key)
        await self._feed_cursor.begin([letter.id for letter in letters], merged.key if merged else ALONE)
        return merged

    async def _give_up(self, lane: Lane, reason: str) -> None:
        """Fail a post. A merged one is retried letter by letter, since one person's words can trip a filter."""
        if len(lane.under_way) == 1 or reason == PRIVATE_MESSAGES_CLOSED:
            self._finish(lane, reason)
            return
        await self._feed_cursor.begin([each.letter.id for each in lane.under_way], ALONE)
        for each in lane.under_way:
            each.goes_alone = True
        lane.queue.extendleft(reversed(lane.under_way))
        lane.under_way, lane.drafts, lane.failures = [], deque(), 0

    def _finish(self, lane: Lane, reason: str) -> None:
        if reason:
            log.info("undeliverable", reason=reason, to=lane.to.kind)
        for each in lane.under_way:
            each.outcome.set_result(reason)
        lane.under_way, lane.drafts, lane.failures = [], deque(), 0
