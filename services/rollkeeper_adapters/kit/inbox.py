"""Sending what a platform hears to the referee: each line once, timestamped, and each person's in order."""

import asyncio
import hashlib
import time
from collections import deque
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Final

from cachetools import LRUCache

from rollkeeper.client import Client, ClientError, Unauthorized, Unreachable
from rollkeeper.durations import SECOND
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import spans
from rollkeeper.runtime.logs import log
from rollkeeper.v1.gateway_pb2 import STATUS_IGNORED, Reply, Request
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_adapters.kit import buttons, flood
from rollkeeper_adapters.kit.link import Link
from rollkeeper_adapters.kit.message_sender import MessageSender
from rollkeeper_adapters.kit.platform import Heard, Platform
from rollkeeper_adapters.kit.replies import Replies
from rollkeeper_adapters.kit.teams import TeamRelay

# For each person, while the referee is away.
MOST_UNANSWERED: Final = 500
_MOST_LISTED: Final = 64
_PATIENCE_SECONDS: Final = 10
_DISK_FULL: Final = "My disk is full, so that is not done yet. I will keep trying. Please tell whoever runs me."
_TOO_FAST: Final = Refusal("too_fast", "You are sending too fast, so I have ignored some lines. Wait half a minute.")
# A line that is older than this, by its platform's clock, is from a backlog.
OLD: Final = 5 * SECOND
_FRESH: Final = 3 * SECOND // 2


@dataclass
class _Line:
    heard: Heard
    request: Request
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    # That of the line before it in its room, where it must not overtake that.
    after: asyncio.Event | None = None


class Inbox:
    """The kit's `Ears`."""

    def __init__(
        self, platform: Platform, client: Client, link: Link, sender: MessageSender, replies: Replies, teams: TeamRelay
    ) -> None:
        self._config = platform.config
        self._is_polled = platform.lag_seconds > 0
        self._client = client
        self._link = link
        self._sender = sender
        self._replies = replies
        self._teams = teams
        self._stamps = Timestamps(link, int(platform.lag_seconds * SECOND))
        # Apart, so that no amount of talk costs anyone their order.
        self._orders = flood.FloodControl(platform.line_interval)
        self._talk = flood.FloodControl(platform.line_interval)
        self._seen: LRUCache[str, bool] = LRUCache(50_000)
        self._lines: dict[str, deque[_Line]] = {}
        # Since when the gateway has been telling each of these to slow down.
        self._slowed_at: dict[str, float] = {}
        self._last_late: LRUCache[str, asyncio.Event] = LRUCache(10_000)

    def now(self) -> int:
        return self._client.now()

    def connected(self) -> None:
        log.info("connected")
        self._link.interrupted = True
        self._link.up.set()

    def caught_up(self, through: int | None = None) -> None:
        self._link.heard_through = through

    def hear(self, heard: Heard) -> None:
        heard = replace(heard, name=_encodable(heard.name))
        request = self._request(heard)
        if request is None or request.id in self._seen:
            return
        self._seen[request.id] = True
        if heard.account not in self._lines:
            self._lines[heard.account] = deque()
            self._sender.start(self._ask_in_turn(heard.account))
        if len(self._lines[heard.account]) < MOST_UNANSWERED:
            self._lines[heard.account].append(self._in_room_order(_Line(heard, request)))
        else:
            self._drop(heard, self._talk)

    def turned_away(self, account: str) -> None:
        self._sender.turned_away(account)

    async def settled(self) -> None:
        for account, last in [(account, lines[-1]) for account, lines in self._lines.items() if lines]:
            if not self._is_flooding(account):
                await last.answered.wait()

    def answered_through(self) -> int:
        """Return the time through which every line is answered. A flooder's lines count only briefly."""
        waiting = (lines[0] for account, lines in self._lines.items() if lines and not self._is_flooding(account))
        return min((line.request.sent_at_us for line in waiting), default=self.now())

    def _is_flooding(self, account: str) -> bool:
        return time.monotonic() > self._slowed_at.get(account, float("inf")) + flood.LONGEST_HOLD_SECONDS

    def _in_room_order(self, line: _Line) -> _Line:
        """Make a late line wait for the one before it in its room, or a `join` could overtake its `host`."""
        is_late = self._is_polled or 0 < line.heard.at < self.now() - OLD
        if is_late and not line.request.private and not self._is_flooding(line.heard.account):
            line.after = self._last_late.get(line.request.room)
            self._last_late[line.request.room] = line.answered
        return line

    def _request(self, heard: Heard) -> Request | None:
        button, now = buttons.pressed(heard.pressed), self.now()
        request = Request(
            # With the adapter's name, since a linked person's ids come from several platforms.
            id=hashlib.sha256(f"{self._config.name} {heard.account} {heard.id}".encode()).hexdigest()[:32],
            sent_at_us=self._stamps.sent_at(heard, now, names_its_phase=bool(button.phase)),
            community=heard.community or self._config.community,
            account=heard.account,
            name=heard.name,
            private=heard.private,
            game=button.game or heard.game,
            phase=button.phase,
            message_id="" if heard.minted else heard.id,
            mentions=heard.mentions[:_MOST_LISTED],
            staff=heard.staff or heard.account in self._config.staff,
            roles=heard.roles[:_MOST_LISTED],
            addressed=heard.addressed or bool(heard.pressed),
            line=_encodable(button.line or heard.text),
        )
        if channel := self._teams.at(heard.room):
            request.game, request.private, request.in_team_channel = channel.game, True, not heard.private
            return request if heard.account in channel.accounts else None
        request.room = heard.room
        listed = heard.room in self._config.rooms if heard.listed is None else heard.listed
        request.unlisted = bool(heard.room) and not listed
        return request

    async def _ask_in_turn(self, account: str) -> None:
        lines = self._lines[account]
        while lines:
            line, said_at = lines[0], lines[0].request.sent_at_us
            limit = self._orders if flood.may_be_an_order(line.request.line) else self._talk
            delay = limit.delay(account, said_at)
            if delay > flood.LONGEST_DELAY:
                self._drop(line.heard, limit)
            else:
                if line.after:
                    await line.after.wait()
                reply = await self._ask(line.heard, line.request)
                if line.heard.on_reply:
                    line.heard.on_reply(reply)
                is_command = reply.status != STATUS_IGNORED and (
                    reply.message.spans or not line.request.in_team_channel
                )
                if is_command or self._is_flooding(account):
                    limit.spend(account, said_at)
                if delay:
                    self._sender.start(self._answer_at(said_at + delay, line, reply))
                else:
                    self._replies.send(line.heard, reply, line.request.room)
            lines.popleft().answered.set()
        del self._lines[account]
        self._slowed_at.pop(account, None)

    async def _answer_at(self, instant: int, line: _Line, reply: Reply) -> None:
        await asyncio.sleep(min(instant - self.now(), flood.LONGEST_DELAY) / SECOND)
        self._replies.send(line.heard, reply, line.request.room)

    def _note_retry(self, account: str, code: str) -> None:
        if code != _TOO_FAST.code:
            # The referee's own trouble holds deadlines for anyone.
            self._slowed_at.pop(account, None)
            return
        self._slowed_at.setdefault(account, time.monotonic())
        if self._is_flooding(account):
            # Nor does the rest of the room wait for them.
            for line in self._lines[account]:
                line.answered.set()

    async def _ask(self, heard: Heard, request: Request) -> Reply:
        send = partial(self._client.send, request, on_retry=partial(self._note_retry, heard.account))
        try:
            while True:
                try:
                    return await send(timeout=_PATIENCE_SECONDS)
                except Unreachable as error:
                    if error.code == "disk_full":
                        break
            # Other outages pass by themselves. This one lasts until someone tells the operator.
            notice = Reply(message=Message(spans=spans(_DISK_FULL)), private=True)
            self._replies.send(replace(heard, id=f"{heard.id} held", answer=None), notice, request.room)
            return await send(timeout=None)
        except Unauthorized:
            raise
        except ClientError as error:
            log.warning("a line could not be sent", cause=str(error))
            return Reply(status=STATUS_IGNORED)

    def _drop(self, heard: Heard, limit: flood.FloodControl) -> None:
        if heard.answer or heard.take_reply or limit.should_warn(heard.account):
            self._replies.send(heard, Reply(message=_TOO_FAST.reply().message, private=True), "")


def _encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and protobuf cannot."""
    return text.encode(errors="replace").decode()


class Timestamps:
    """Decides when a line was sent, and so its phase. A platform's clock is trusted only within limits."""

    def __init__(self, link: Link, lag: int) -> None:
        self._link = link
        self._lag = lag
        self._latest: LRUCache[str, int] = LRUCache(100_000)

    def sent_at(self, heard: Heard, now: int, *, names_its_phase: bool) -> int:
        sent_at = min(self._as_told(heard, now, names_its_phase), now)
        # A person's lines keep their order, but a backlog stays old even if a fresh line has overtaken it.
        if sent_at < (latest := self._latest.get(heard.account, 0)) <= min(sent_at + OLD + SECOND, now):
            sent_at = latest
        self._latest[heard.account] = sent_at
        return sent_at

    def _as_told(self, heard: Heard, now: int, names_its_phase: bool) -> int:
        if heard.at <= 0:
            # A button from an outage has the benefit of the doubt, since it cannot land in an earlier phase.
            return self._heard_through(now) if names_its_phase and self._link.heard_through == 0 else now
        if heard.at < now - OLD:
            return heard.at
        # A time in whole seconds has been rounded down. That favours the sender, unless it is to before their phase.
        may_be_too_early = now < heard.at + _FRESH or self._link.prompted_at.get(heard.account, 0) > heard.at
        at = heard.at + SECOND if heard.at % SECOND == 0 and may_be_too_early else heard.at
        return max(at, self._heard_through(now))

    def _heard_through(self, now: int) -> int:
        through = self._link.heard_through
        if through == 0:
            return self._link.reported_through or now - OLD
        return min(through or now, now - self._lag)
