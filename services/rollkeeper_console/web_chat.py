"""The web chat as a platform of the adapter kit."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Iterator, Sequence
from typing import Final

from rollkeeper.client import Unreachable
from rollkeeper.community.people import WEB
from rollkeeper.durations import SECOND
from rollkeeper.v1.gateway_pb2 import Reply
from rollkeeper.v1.message_pb2 import Button
from rollkeeper_adapters.kit import Config, Ears, Finding, Heard, Limits, Notes, Piece, Platform, Post, To
from rollkeeper_adapters.kit.buttons import data_of
from rollkeeper_console.viewer import Viewer

_CONNECTING_SECONDS: Final = 10
_LIMITS: Final = Limits(size=2**20, rates=(), boards=False)


class WebChat(Platform):
    """The web chat. Pages read their history from the feed, so sending a post only wakes the pages that show it."""

    title = "Web chat"
    settings = ()
    rooms_question = ""
    opening_private = ""
    line_interval = SECOND // 2

    def __init__(self) -> None:
        super().__init__(Config(name=WEB, community="", rooms=()), Notes())
        self._ears: asyncio.Future[Ears] = asyncio.Future()
        self._pages: dict[asyncio.Event, Sequence[To]] = {}
        self._under_way: dict[Hashable, asyncio.Task[Reply]] = {}

    async def listen(self, ears: Ears) -> None:
        ears.connected()
        ears.caught_up()
        self._ears.set_result(ears)
        await asyncio.Future()

    def limits(self, to: To) -> Limits:
        return _LIMITS

    def size(self, pieces: Sequence[Piece], to: To) -> int:
        return len(pieces)

    async def send(self, post: Post) -> None:
        self.wake(post.to)

    async def check(self) -> AsyncIterator[Finding]:
        yield Finding("The web chat is part of the console.")

    async def ask(self, viewer: Viewer, address: str, said: Button, message_id: str) -> Reply:
        """Send a private line about a room, and wait for the reply, through any outage.

        `message_id` is the browser's. Without one, the line adds no luck.
        """
        try:
            ears = await asyncio.wait_for(asyncio.shield(self._ears), _CONNECTING_SECONDS)
        except TimeoutError:
            raise Unreachable("The web chat has not reached the gateway yet.") from None
        replies = asyncio.Queue[Reply]()
        heard = Heard(
            id=message_id or secrets.token_hex(12),
            minted=not message_id,
            community=viewer.community,
            account=viewer.account,
            name=viewer.name,
            staff=viewer.is_staff,
            room=address,
            listed=True,
            private=True,
            pressed=data_of(said),
            take_reply=replies.put_nowait,
        )
        ears.hear(heard)
        return await replies.get()

    async def once(self, key: Hashable, saying: Callable[[], Coroutine[None, None, Reply]]) -> Reply:
        """Join the work that is under way with this key, or else start it. It goes on if the caller gives up."""
        if key not in self._under_way:
            self._under_way[key] = asyncio.create_task(saying())
            self._under_way[key].add_done_callback(lambda _: self._under_way.pop(key))
        return await asyncio.shield(self._under_way[key])

    def wake(self, to: To) -> None:
        for woken, shown in self._pages.items():
            if to in shown:
                woken.set()

    @contextlib.contextmanager
    def showing(self, *places: To) -> Iterator[asyncio.Event]:
        """Yield an event that is set whenever one of the places has news."""
        woken = asyncio.Event()
        self._pages[woken] = places
        try:
            yield woken
        finally:
            del self._pages[woken]
