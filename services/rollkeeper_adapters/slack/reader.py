"""Turning Slack's envelopes into what the kit hears."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Final

from slack_sdk.socket_mode.request import SocketModeRequest

from rollkeeper_adapters.kit import Ears, Heard, Post, skipping_oddities
from rollkeeper_adapters.slack.backlog import Backlog, microseconds
from rollkeeper_adapters.slack.markup import Json, as_typed, mentioned
from rollkeeper_adapters.slack.people import People
from rollkeeper_adapters.slack.socket_mode import Envelopes

Answer = Callable[[Post], Awaitable[None]]

# Each may take a call to Slack, which everyone's lines wait for.
MOST_MENTIONS: Final = 8
_SPEECH = (None, "me_message", "thread_broadcast", "file_share")


class EnvelopeReader:
    def __init__(self, ears: Ears, people: People, backlog: Backlog, answerer: Callable[[str], Answer]) -> None:
        self._ears = ears
        self._people = people
        self._backlog = backlog
        self._answerer = answerer

    async def follow(self, envelopes: Envelopes) -> None:
        for event in await self._backlog.missed():
            with skipping_oddities():
                await self._read_message(event)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._finish_backlog())
            while True:
                at, request = await envelopes.get()
                if request:
                    with skipping_oddities():
                        await self._read(request, at)
                else:
                    self._ears.caught_up(at)

    async def _finish_backlog(self) -> None:
        async for event in self._backlog.missed_elsewhere():
            with skipping_oddities():
                await self._read_message(event)
        await self._backlog.keep_cursor()

    async def _read(self, request: SocketModeRequest, arrived: int) -> None:
        payload = request.payload
        if request.type == "slash_commands":
            await self._read_slash(payload, arrived)
        elif request.type == "interactive" and payload.get("type") == "block_actions":
            await self._read_press(payload, arrived)
        elif request.type == "events_api":
            event = payload.get("event", {})
            kind = event.get("type", "")
            if kind == "user_change":
                self._people.changed(event["user"]["id"])
            elif kind.startswith("subteam_"):
                self._people.groups_changed()
            elif kind == "message" and not (request.retry_attempt and microseconds(event["ts"]) <= self._backlog.start):
                await self._read_message(event)

    async def _read_message(self, event: Json) -> None:
        if event.get("bot_id") or not event.get("user"):
            return
        subtype, at = event.get("subtype"), microseconds(event["ts"])
        if subtype in _SPEECH and (text := event.get("text")):
            private = event.get("channel_type") == "im"
            await self._hear(
                f"{event['channel']}:{event['ts']}",
                event["user"],
                f"/me {text.strip('_')}" if subtype == "me_message" else text,
                room="" if private else event["channel"],
                private=private,
                # History has only the edited words.
                at=microseconds(event.get("edited", event)["ts"]),
                reply_to=event.get("thread_ts", ""),
            )
        # Even the bot's own joining moves the cursor, so a channel's earlier lines are never read.
        self._backlog.heard(at)

    async def _read_slash(self, payload: Json, at: int) -> None:
        account = payload["user_id"]
        text = payload.get("text", "").strip() or "help"
        answer = self._answerer(payload["response_url"])
        room = _room(payload["channel_id"])
        await self._hear(payload["trigger_id"], account, text, room=room, private=True, answer=answer, at=at)

    async def _read_press(self, payload: Json, at: int) -> None:
        account, action = payload["user"]["id"], payload["actions"][0]
        room = _room(payload.get("channel", {}).get("id", ""))
        # In a direct conversation an ordinary message is as private, and lasts.
        answer = self._answerer(payload["response_url"]) if room else None
        if data := action.get("value"):
            key = payload["trigger_id"]
            await self._hear(key, account, "", pressed=data, room=room, private=True, answer=answer, at=at)

    async def _hear(self, key: str, account: str, text: str, **rest: Any) -> None:
        if (person := await self._people.find(account)).bot:
            return
        names = {other: (await self._people.find(other)).name for other in mentioned(text)[:MOST_MENTIONS]}
        text, mentions = as_typed(text, names)
        roles = await self._people.roles(account)
        if rest["private"]:
            await self._backlog.active(account)
        who: Json = {"account": account, "name": person.name, "staff": person.staff, "roles": roles}
        self._ears.hear(Heard(id=key, text=text, mentions=mentions, **who, **rest))


def _room(channel: str) -> str:
    return "" if channel.startswith("D") else channel
