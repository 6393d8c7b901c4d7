"""Making each post once, even if the adapter dies or the answer is lost."""

import hashlib
import re
import time
from collections.abc import Iterable
from typing import Final

from rollkeeper_adapters.discourse.api import Api, Json
from rollkeeper_adapters.kit import Disconnected, Notes, SlowDown

_MOST_KEYS: Final = 500
# A link's definition shows nothing. Unlike a comment, it counts towards a post's least length.
_MARKER = re.compile(r"\n\[rollkeeper\]: #([0-9a-f]{24})\s*\Z")


def key_for(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]


class SentPosts:
    """The keys of the bot's posts. Each post ends with its key, which also keeps equal words from being refused.

    The bot's own posts come back in each poll, so looking for a key costs no request.
    """

    def __init__(self, api: Api, notes: Notes) -> None:
        self._api = api
        self._notes = notes
        # Each key's topic, oldest first.
        self._topics: dict[str, int] = {}
        self._read_at = self._doubted_at = 0.0

    def recall(self) -> None:
        pairs = (pair.split(":") for pair in self._notes.get("sent").split())
        self._topics = {key: int(topic) for key, topic in pairs} | self._topics

    async def learn(self, own_posts: Iterable[Json], read_at: float) -> None:
        """Record the keys in the bot's own posts. Call this before the cursor passes them."""
        for post in own_posts:
            if marker := _MARKER.search(post.get("raw", "")):
                self._topics[marker[1]] = post["topic_id"]
        self._read_at = read_at
        self._topics = dict(list(self._topics.items())[-_MOST_KEYS:])
        if (note := " ".join(f"{key}:{topic}" for key, topic in self._topics.items())) != self._notes.get("sent"):
            await self._notes.put("sent", note)

    def has(self, key: str) -> bool:
        return key in self._topics

    async def once(self, key: str, raw: str, **where: int | str) -> int:
        """Make a post unless its key has been posted, and return its topic. Raise as the API does."""
        if self._read_at < self._doubted_at:
            raise SlowDown(1, everywhere=True)
        if key not in self._topics:
            post = {"raw": f"{raw}\n\n[rollkeeper]: #{key}", **where}
            try:
                self._topics[key] = (await self._api.request("POST", "/posts.json", json=post))["topic_id"]
            except Disconnected:
                # It may have been made. The next poll will tell.
                self._doubted_at = time.monotonic()
                raise
        return self._topics[key]
