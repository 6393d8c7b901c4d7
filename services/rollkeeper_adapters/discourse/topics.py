"""Public topics, and the one that each of a game's threads gets."""

import contextlib
from typing import Final, NamedTuple

from rollkeeper_adapters.discourse.api import Api, ForumError
from rollkeeper_adapters.discourse.commands import untagged
from rollkeeper_adapters.discourse.markup import escape
from rollkeeper_adapters.discourse.sent import SentPosts, key_for
from rollkeeper_adapters.kit import Notes, Post, Undeliverable

LONGEST_TITLE: Final = 255


def address_of(topic: int) -> str:
    """Return a topic's address, which is its path on the forum."""
    return f"t/{topic}"


def topic_at(address: str) -> int:
    if not (number := address.removeprefix("t/")).isdecimal():
        raise Undeliverable("not_in_room")
    return int(number)


class TopicHome(NamedTuple):
    room: str
    game: str


class ForumTopics:
    def __init__(self, api: Api, notes: Notes, sent: SentPosts) -> None:
        self._api = api
        self._notes = notes
        self._sent = sent

    def home_of(self, topic: int) -> TopicHome:
        """Return the room and game that a topic is about. A thread's topic belongs to the main one."""
        return TopicHome(*self._notes.get(f"home/{topic}").split() or (address_of(topic), ""))

    async def tell(self, post: Post, raw: str) -> None:
        """Post in a topic, or in the main one if the topic replied to or the thread's is gone."""
        main = topic_at(post.to.address)
        with contextlib.suppress(ForumError):
            if post.reply_to:
                topic, number = map(int, post.reply_to.split()[:2])
                await self._sent.once(post.key, raw, topic_id=topic, reply_to_post_number=number)
            elif post.thread:
                await self._sent.once(post.key, raw, topic_id=await self._thread(main, post.game, post.thread))
        await self._sent.once(post.key, raw, topic_id=main)

    async def _thread(self, main: int, game: str, thread: str) -> int:
        note = f"thread/{main}/{game}/{thread}"
        if known := self._notes.get(note):
            return int(known)
        view = await self._api.get(f"/t/{main}.json")
        # The code makes it unlike any other title, as the forum demands.
        title = f"{thread} of {game}: {untagged(view['title'])}"[:LONGEST_TITLE]
        opening = f"{escape(thread)} of {self._link(view['title'], main)} is played here."
        topic = await self._sent.once(key_for(note), opening, title=title, category=view["category_id"])
        await self._notes.put(f"home/{topic}", f"{address_of(main)} {game}")
        await self._sent.once(key_for(note, "link"), f"{self._link(thread, topic)} has its own topic.", topic_id=main)
        await self._notes.put(note, str(topic))
        return topic

    def _link(self, words: str, topic: int) -> str:
        return f"[{escape(words)}]({self._api.url}/{address_of(topic)})"
