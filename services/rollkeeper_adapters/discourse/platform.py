"""A forum, where a room is a topic. Nothing is pushed to a bot, so it polls."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Sequence
from functools import partial
from typing import Final

import aiohttp

from rollkeeper.runtime.logs import log
from rollkeeper_adapters.discourse import access, markup
from rollkeeper_adapters.discourse.api import Api, ForumError
from rollkeeper_adapters.discourse.conversations import Conversations
from rollkeeper_adapters.discourse.latest import REQUESTS_IN_A_POLL, Latest
from rollkeeper_adapters.discourse.reader import HOSTING, PostReader
from rollkeeper_adapters.discourse.sent import SentPosts
from rollkeeper_adapters.discourse.topics import ForumTopics
from rollkeeper_adapters.kit import (
    Config,
    Ears,
    Finding,
    Limits,
    Notes,
    Piece,
    Platform,
    Post,
    Rate,
    Setting,
    SetupError,
    To,
    Undeliverable,
    skipping_oddities,
)
from rollkeeper_adapters.kit.platform import MOVED_FROM, positive_number, retry_after_slow_down

# For the key, the picture and the advice below.
_RESERVED: Final = 500
_LARGEST_PICTURE: Final = 4_000_000
# A private post also asks who is in the conversation, and one with a board uploads it.
_REQUESTS_IN_A_POST: Final = 2
_TRY_AGAIN: Final = (
    "I don't read edits. To try again, reply here with the tag and the title on the first line, and the rest below."
)


class Discourse(Platform):
    title = "Discourse"
    settings = (
        Setting("url", "The forum's address, such as https://forum.example.org"),
        Setting("username", "The bot's username", "rollkeeper", asked=True),
        Setting("api_key", "The bot's API key", secret=True),
        Setting("poll_seconds", "Seconds between looks for new posts", "10"),
        # The forum's 60 are shared by all its API keys, and by `rollkeeper doctor`.
        Setting("requests_per_minute", "The most requests to make in a minute", "50"),
        MOVED_FROM,
    )
    server_setting = "url"
    rooms_question = "Categories, by the slug or number in their address, such as games"
    opening_private = "Ask a moderator whether your account can be sent messages."

    def __init__(self, config: Config, notes: Notes) -> None:
        super().__init__(config, notes)
        self._poll_seconds, per_minute = (
            positive_number(config, "poll_seconds"),
            positive_number(config, "requests_per_minute"),
        )
        polling = REQUESTS_IN_A_POLL * 60 / self._poll_seconds
        if per_minute < max(2 * polling, 10):
            cause = "Looking for posts would leave too few requests for answering them."
            raise SetupError(f"{cause} Raise `poll_seconds` or `requests_per_minute`.")
        self._rate = Rate("requests", (per_minute - polling) / 60 / _REQUESTS_IN_A_POST, burst=4)
        self.lag_seconds = self._poll_seconds
        self._api = Api(config["url"], config["username"], config["api_key"], int(per_minute))
        self._latest = Latest(self._api, notes)
        self._sent = SentPosts(self._api, notes)
        self._topics = ForumTopics(self._api, notes, self._sent)
        self.teams = self._conversations = Conversations(self._api, notes, self._sent)
        self._reader = PostReader(self._api, self._sent, self._topics, self._conversations)

    async def listen(self, ears: Ears) -> None:
        async with self._api:
            user = await retry_after_slow_down(partial(access.sign_in, self._api, self.config))
            access.require_staff(user)
            self._conversations.bot = str(user["id"])
            listed = await retry_after_slow_down(partial(access.categories, self._api, self.config))
            if not all(listed.values()):
                log.warning("a listed category is missing, and `rollkeeper doctor` says which")
            categories = {category["id"] for found in listed.values() for category in found}
            self._sent.recall()
            await self._poll(ears, categories, first=True)
            while True:
                await asyncio.sleep(self._poll_seconds)
                await self._poll(ears, categories)

    async def _poll(self, ears: Ears, categories: Collection[int], *, first: bool = False) -> None:
        through, started = ears.now(), time.monotonic()
        posts = await retry_after_slow_down(self._latest.fetch)
        await self._sent.learn((post for post in posts if str(post["user_id"]) == self._conversations.bot), started)
        unread = self._latest.unread(posts)
        if not unread:
            await self._latest.mark_read(posts, through)
        if first:
            ears.connected()
        self._reader.begin(posts)
        for post in unread:
            with skipping_oddities():
                for heard in await retry_after_slow_down(partial(self._reader.read, post, categories)):
                    ears.hear(heard)
        ears.caught_up(through)
        await ears.settled()
        await self._latest.mark_read(posts, through)

    def limits(self, to: To) -> Limits:
        return Limits(
            size=access.LONGEST_POST - _RESERVED,
            rates=[self._rate],
            picture_bytes=_LARGEST_PICTURE,
            picture_with_text=True,
            threads=to.kind == "room",
        )

    def size(self, pieces: Sequence[Piece], to: To) -> int:
        return len(markup.render(pieces))

    async def send(self, post: Post) -> None:
        raw = markup.render(post.pieces)
        if post.reply_to.endswith(HOSTING) and not post.game:
            raw += f"\n\n{_TRY_AGAIN}"
        try:
            if post.picture and not self._sent.has(post.key):
                raw += f"\n\n{await self._upload(post.picture)}"
            match post.to.kind:
                case "room":
                    await self._topics.tell(post, raw)
                case "account":
                    await self._conversations.tell(post.to.address, post.key, raw)
                case "team":
                    await self._conversations.tell_team(post.to.address, post.key, raw)
        except ForumError:
            raise Undeliverable("refused_by_forum") from None

    async def _upload(self, picture: bytes) -> str:
        form = aiohttp.FormData({"upload_type": "composer", "synchronous": "true"})
        form.add_field("file", picture, filename="board.png", content_type="image/png")
        upload = await self._api.request("POST", "/uploads.json", data=form)
        return f"![The board|{upload['width']}x{upload['height']}]({upload['short_url']})"

    def check(self) -> AsyncIterator[Finding]:
        return access.findings(self._api, self.config)
