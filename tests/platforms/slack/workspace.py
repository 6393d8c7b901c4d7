"""A workspace with the app of the manifest in docs/platforms.md#slack: its people, and Socket Mode."""

import asyncio
import contextlib
import itertools
import json
import re
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import WSMsgType, web

PAGE = Path(__file__).parents[3] / "docs/platforms.md"
MANIFEST = json.loads(re.search(r"```json\n(.*?)```", PAGE.read_text(), re.DOTALL)[1])
WORKSPACE = "T0HOME"
KINDS = {"public_channel": "channels", "private_channel": "groups", "im": "im"}
ACK_SECONDS = 3


def new_id(letter):
    return letter + secrets.token_hex(5).upper()


class Refused(Exception):
    def __init__(self, error, wait=0):
        self.error, self.wait = error, wait


@dataclass
class Account:
    name: str
    id: str = field(default_factory=lambda: new_id("U"))
    team: str = WORKSPACE
    is_admin: bool = False
    is_bot: bool = False
    # Slack's error for a direct message to them, if there is one.
    unreachable: str = ""
    seen: list = field(default_factory=list)
    # Each button's label, value and conversation.
    keys: list = field(default_factory=list)

    @property
    def user(self):
        facts = {"id": self.id, "team_id": self.team, "name": self.id.lower(), "is_bot": self.is_bot}
        return facts | {"is_admin": self.is_admin, "profile": {"display_name": self.name, "real_name": self.name}}


@dataclass
class Conversation:
    kind: str
    name: str
    members: list
    id: str = ""
    where: str = "room"
    archived: bool = False
    history: list = field(default_factory=list)
    replies: list = field(default_factory=list)


class Workspace:
    def __init__(self):
        self.address = ""
        self.bot = Account("rollkeeper", is_bot=True)
        self.bot_token, self.app_token = f"xoxb-{secrets.token_hex(12)}", f"xapp-{secrets.token_hex(12)}"
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.accounts = {self.bot.id: self.bot}
        self.conversations = {}
        self.user_groups = {}
        self.breaches = []
        self.is_down = False
        self.sockets = []
        # Cleared, nothing passes and no socket closes, as when a route is lost.
        self.reachable = asyncio.Event()
        self.reachable.set()
        self._held = []
        # Every event's payload, and those that are to be sent again on the next connection.
        self.events = []
        self.retries = []
        self.unacknowledged = {}
        self._tickets, self._hooks = set(), {}
        self._throttled_until = self._last_ts = 0
        self._numbers = itertools.count(1)

    def new_conversation(self, kind, name, members, where="room"):
        made = Conversation(kind, name, members, new_id("D" if kind == "im" else "C"), where)
        self.conversations[made.id] = made
        return made

    def direct(self, account):
        found = (each for each in self.conversations.values() if each.kind == "im" and account in each.members)
        return next(found, None) or self.new_conversation("im", "", [account, self.bot], "private")

    async def say(self, conversation, sender, text, **extra):
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        ts = f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06}"
        message = {"type": "message", "user": sender.id, "text": text, "ts": ts, **extra}
        if "thread_ts" not in extra:
            conversation.history.append(message)
        else:
            conversation.replies.append(message)
            parent = next(each for each in conversation.history if each["ts"] == extra["thread_ts"])
            parent.update(thread_ts=parent["ts"], latest_reply=ts)
        if self.bot in conversation.members:
            kind = KINDS[conversation.kind]
            where = {"channel": conversation.id, "channel_type": kind.removesuffix("s")}
            await self.announce(f"message.{kind}", message | where)
        return ts

    async def announce(self, subscription, event):
        if subscription in MANIFEST["settings"]["event_subscriptions"]["bot_events"]:
            self.events.append(
                {"type": "event_callback", "team_id": WORKSPACE, "event_id": new_id("Ev"), "event": event}
            )
            await self._push("events_api", self.events[-1])

    async def slash(self, conversation, sender, text):
        command = MANIFEST["features"]["slash_commands"][0]["command"]
        payload = {"command": command, "text": text, "user_id": sender.id, "channel_id": conversation.id}
        await self._push("slash_commands", payload | self._trigger(conversation, sender))

    async def press(self, conversation, sender, value):
        payload = {"type": "block_actions", "user": {"id": sender.id}, "channel": {"id": conversation.id}}
        action = {"type": "button", "value": value, "action_ts": f"{time.time():.6f}"}
        await self._push("interactive", payload | {"actions": [action]} | self._trigger(conversation, sender))

    async def retire_socket(self):
        await self.sockets[-1][0].send_json({"type": "disconnect", "reason": "warning"})

    def cut_off(self):
        while self.sockets:
            self.sockets.pop()[1].abort()

    def throttle(self, seconds):
        self._throttled_until = time.monotonic() + seconds

    def _trigger(self, conversation, sender):
        hook = secrets.token_hex(8)
        self._hooks[hook] = (conversation, sender, itertools.count(1))
        return {"trigger_id": f"{next(self._numbers)}.{hook}", "response_url": f"{self.address}/hooks/{hook}"}

    async def _push(self, kind, payload, attempt=0):
        """With no socket open, it is lost."""
        if not self.sockets:
            return
        if not self.reachable.is_set():
            self._held.append((kind, payload))
            return
        socket, envelope = self.sockets[-1], secrets.token_hex(16)

        def overdue():
            # An acknowledgement that is held up by a lost route is not the bot's fault.
            if self.unacknowledged.pop(envelope, None) and socket in self.sockets and self.reachable.is_set():
                self.breaches.append(f"an envelope of {kind} was not acknowledged in {ACK_SECONDS} s")

        self.unacknowledged[envelope] = asyncio.get_running_loop().call_later(ACK_SECONDS, overdue)
        try:
            await socket[0].send_json(
                {"type": kind, "envelope_id": envelope, "payload": payload, "retry_attempt": attempt}
            )
        except ConnectionError:
            self.unacknowledged.pop(envelope).cancel()

    async def _link(self, request):
        if request.match_info["ticket"] not in self._tickets:
            raise web.HTTPForbidden
        self._tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append(entry := (socket, request.transport))
        try:
            while self.retries:
                await self._push("events_api", self.retries.pop(0), attempt=1)
            async for frame in socket:
                await self.reachable.wait()
                while self._held:
                    await self._push(*self._held.pop(0))
                if frame.type is WSMsgType.PING:
                    with contextlib.suppress(ConnectionError):
                        await socket.pong(frame.data)
                elif frame.type is WSMsgType.TEXT and (
                    timer := self.unacknowledged.pop(frame.json()["envelope_id"], None)
                ):
                    timer.cancel()
        finally:
            if entry in self.sockets:
                self.sockets.remove(entry)
        return socket
