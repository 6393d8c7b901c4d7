"""The forum's two lists of latest posts, and how far they have been read."""

import asyncio
from collections.abc import Iterator
from datetime import datetime
from typing import Final

from rollkeeper.durations import MINUTE
from rollkeeper_adapters.discourse.api import Api, Json
from rollkeeper_adapters.kit import Notes

REQUESTS_IN_A_POLL: Final = 2
_PAGE: Final = 50


def time_of(post: Json, field: str = "created_at") -> int:
    return round(datetime.fromisoformat(post[field]).timestamp() * 1_000_000)


class Latest:
    """Reads the latest posts. Its cursor is an id up to which all is read, and then the later ids that are.

    A post can appear after one with a higher id, so the first number stays a minute behind.
    """

    def __init__(self, api: Api, notes: Notes) -> None:
        self._api = api
        self._notes = notes

    async def fetch(self) -> list[Json]:
        """Fetch all that is unread and some that is not, oldest first. Each has `is_message` added."""
        lists = [self._list("/posts.json", "latest_posts"), self._list("/private-posts.json", "private_posts")]
        posts: list[Json] = []
        for outcome in await asyncio.gather(*lists, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            posts += outcome
        return sorted(posts, key=lambda post: post["id"])

    def unread(self, posts: list[Json]) -> list[Json]:
        """Select the unread posts. On the very first start there are none."""
        if not self._notes.get("cursor"):
            return []
        floor, read = self._cursor()
        return [post for post in self._originals(posts) if post["id"] > floor and post["id"] not in read]

    async def mark_read(self, posts: list[Json], now: int) -> None:
        floor, read = self._cursor()
        before = self._notes.get("cursor")
        floor = max([floor, *(post["id"] for post in posts if not before or time_of(post) < now - MINUTE)])
        later = sorted(each for each in read | {post["id"] for post in posts} if each > floor)
        if (cursor := " ".join(map(str, [floor, *later]))) != before:
            await self._notes.put("cursor", cursor)
        newest = max((at for post in posts if (at := time_of(post)) < now - MINUTE), default=0)
        if newest > int(self._notes.get("read_through") or 0):
            await self._notes.put("read_through", str(newest))

    def _originals(self, posts: list[Json]) -> Iterator[Json]:
        """Leave out the copy that moving a topic's first post makes, with a new id but the same author and time."""
        floor, _ = self._cursor()
        earlier = (time_of(post) - MINUTE for post in posts if post["id"] <= floor)
        read_through = int(self._notes.get("read_through") or max(earlier, default=0))
        seen = set()
        for post in posts:
            origin = (post["user_id"], post["created_at"], post.get("raw"))
            # Mail can bear the time at which it was written.
            if origin not in seen and (time_of(post) > read_through or post.get("via_email")):
                yield post
            seen.add(origin)

    def _cursor(self) -> tuple[int, set[int]]:
        floor, *read = map(int, self._notes.get("cursor").split() or ["0"])
        return floor, set(read)

    async def _list(self, path: str, name: str) -> list[Json]:
        floor, read = self._cursor()
        posts: list[Json] = []
        page = (await self._api.get(path))[name]
        while True:
            posts += [post | {"is_message": name == "private_posts"} for post in page]
            oldest = min((post["id"] for post in page), default=0)
            if len(page) < _PAGE or oldest <= floor or oldest in read or not self._notes.get("cursor"):
                return posts
            page = (await self._api.get(path, before=oldest))[name]
