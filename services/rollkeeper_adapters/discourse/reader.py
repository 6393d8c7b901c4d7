"""Turning the forum's posts into what the kit hears."""

import contextlib
from collections.abc import Collection
from dataclasses import replace
from typing import Final
from urllib.parse import quote

from cachetools import TTLCache

from rollkeeper.durations import MINUTE
from rollkeeper.v1.gateway_pb2 import Mention
from rollkeeper_adapters.discourse import commands
from rollkeeper_adapters.discourse.api import Api, ForumError, Json
from rollkeeper_adapters.discourse.conversations import Conversations, Participants
from rollkeeper_adapters.discourse.latest import time_of
from rollkeeper_adapters.discourse.sent import SentPosts, key_for
from rollkeeper_adapters.discourse.topics import ForumTopics, address_of
from rollkeeper_adapters.kit import Heard, SlowDown, Undeliverable

# Ends the `reply_to` of a topic's first post, if it hosts a game.
HOSTING: Final = "hosting"
_REGULAR: Final = 1
_GROUPS_SECONDS: Final = 120
# Each costs a request, unless that person has posted lately.
_MOST_LOOK_UPS: Final = 3
_MOST_MENTIONS: Final = 10
_EDITING_GRACE: Final = 5 * MINUTE
_NOT_PRIVATE: Final = "Others can read this conversation, so I take nothing from it. I am writing to you alone."
_PRIVATE: Final = "Only you and I are in this conversation. Send me your orders here."


class PostReader:
    def __init__(self, api: Api, sent: SentPosts, topics: ForumTopics, conversations: Conversations) -> None:
        self._api = api
        self._sent = sent
        self._topics = topics
        self._conversations = conversations
        self._groups: TTLCache[str, list[str]] = TTLCache(10_000, _GROUPS_SECONDS)
        # These two are as fresh as the poll.
        self._accounts: dict[str, str] = {}
        self._audiences: dict[int, Participants | None] = {}

    def begin(self, posts: list[Json]) -> None:
        self._accounts = {post["username"].lower(): str(post["user_id"]) for post in posts if post.get("username")}
        self._audiences = {}

    async def read(self, post: Json, categories: Collection[int]) -> list[Heard]:
        account, topic = str(post["user_id"]), post["topic_id"]
        # The forum's own bots have ids below zero.
        if not account.isdecimal() or account == self._conversations.bot or post["post_type"] != _REGULAR:
            return []
        if post.get("hidden") or post.get("user_deleted"):
            return []
        heard = Heard(
            id=str(post["id"]),
            account=account,
            name=post["username"],
            at=_written_at(post),
            staff=bool(post.get("admin") or post.get("moderator")),
        )
        if not post["is_message"]:
            room, game = self._topics.home_of(topic)
            listed, reply_to = post["category_id"] in categories, f"{topic} {post['post_number']}"
            heard = replace(heard, room=room, game=game, listed=listed, reply_to=reply_to)
        elif account in self._conversations.members(topic):
            heard = replace(heard, room=address_of(topic))
        elif await self._is_private(post):
            await self._conversations.adopt(account, topic)
            heard = replace(heard, private=True)
        else:
            return []
        raw = await self._as_first_written(post)
        if heard.listed and post["post_number"] == 1 and (hosting := await self._hosting(post, raw)):
            heard, parts = replace(heard, reply_to=f"{heard.reply_to} {HOSTING}"), [hosting]
        else:
            parts = commands.parts(raw, private=heard.private)
        # Talk in the rest of the forum must cost no requests.
        if heard.listed is not False or any(map(commands.is_prefixed, parts)):
            heard = replace(heard, roles=await self._roles(post))
        named = await self._mentions([part for part in parts if heard.private or commands.is_prefixed(part)])
        return [
            replace(heard, id=f"{heard.id}.{n}", text=part, mentions=[each for each in named if each.text in part])
            for n, part in enumerate(parts)
        ]

    async def _is_private(self, post: Json) -> bool:
        topic = post["topic_id"]
        if topic not in self._audiences:
            self._audiences[topic] = await self._conversations.audience(topic)
        if (audience := self._audiences[topic]) is None:
            return False
        if audience.is_within([str(post["user_id"])]):
            return True
        # Once a day, so that nobody believes that their order was taken. Sending may wait for a poll, and this is one.
        account, day = str(post["user_id"]), post["created_at"][:10]
        with contextlib.suppress(ForumError, SlowDown, Undeliverable):
            await self._sent.once(key_for(topic, day), _NOT_PRIVATE, topic_id=topic)
            # A newcomer cannot start a conversation.
            if not self._sent.has(key := key_for(topic, day, account)):
                await self._conversations.tell(account, key, _PRIVATE)
        return False

    async def _as_first_written(self, post: Json) -> str:
        """Return a post's first version. It may have been edited since, even after a deadline."""
        first = post if post["version"] == 1 else await self._api.find(f"/posts/{post['id']}.json", version=1)
        return str((first or {}).get("raw", ""))

    async def _hosting(self, post: Json, raw: str) -> str:
        if by_title := commands.hosting(post["topic_title"], (), raw):
            return by_title
        view = await self._api.find(f"/t/{post['topic_id']}.json") or {}
        # Older forums give only the names.
        tags = [tag if isinstance(tag, str) else tag["name"] for tag in view.get("tags") or ()]
        return commands.hosting(post["topic_title"], tags, raw)

    async def _roles(self, post: Json) -> list[str]:
        account = str(post["user_id"])
        if (groups := self._groups.get(account)) is None:
            user = await self._api.find(f"/admin/users/{account}.json") or {}
            groups = self._groups[account] = [each["name"] for each in user.get("groups", ()) if not each["automatic"]]
        # The automatic groups' names change with the forum's language.
        ranks = [f"{rank}s" for rank in ("admin", "moderator") if post.get(rank)]
        return [*groups, *ranks, *(f"trust_level_{level}" for level in range(post["trust_level"] + 1))]

    async def _mentions(self, texts: list[str]) -> list[Mention]:
        names = commands.mentioned("\n".join(texts))[:_MOST_MENTIONS]
        for name in [name.lower() for name in names if name.lower() not in self._accounts][:_MOST_LOOK_UPS]:
            found = await self._api.find(f"/u/{quote(name)}.json")
            # Some names, such as `search`, are pages of the forum's own.
            self._accounts[name] = str((found or {}).get("user", {}).get("id", ""))
        return [
            Mention(text=f"@{name}", account=account, name=name)
            for name in names
            if (account := self._accounts.get(name.lower()))
        ]


def _written_at(post: Json) -> int:
    """Return when a post's words were written. An edit in the first five minutes makes no new version."""
    created, updated = time_of(post), time_of(post, "updated_at")
    return updated if post["version"] == 1 and created < updated <= created + _EDITING_GRACE else created
