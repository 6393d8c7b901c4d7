"""Turning messages into posts that fit one platform."""

import contextlib
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rollkeeper.client import Client, ClientError
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_adapters.kit import buttons
from rollkeeper_adapters.kit.platform import Platform
from rollkeeper_adapters.kit.posts import Key, Piece, Post, To
from rollkeeper_adapters.kit.splitting import LINE_BREAK, Part, parts_of, pieces_at, split


@dataclass(frozen=True, kw_only=True)
class Letter:
    """A message and its address."""

    # The same after a restart.
    id: str
    to: To
    message: Message
    game: str = ""
    reply_to: str = ""
    # The account whose line it answers.
    asker: str = ""
    is_talk: bool = False


@dataclass(frozen=True)
class PostDraft:
    key: str
    parts: Sequence[Part]
    buttons: Sequence[Key] = ()
    picture: bytes = b""


class Drafter:
    def __init__(self, platform: Platform, client: Client) -> None:
        self._platform = platform
        self._client = client

    def words(self, letter: Letter) -> list[PostDraft]:
        """Split a letter into drafts, without its board."""
        parts, keys = self._content(letter)
        drafts = self._split(letter.id, parts, letter.to)
        return [*drafts[:-1], *(replace(last, buttons=keys) for last in drafts[-1:])]

    def merged(self, letters: Sequence[Letter]) -> PostDraft | None:
        """Combine the letters into one draft, if they fit. Only the last may have buttons."""
        contents = [self._content(letter) for letter in letters]
        parts = [part for each, _ in contents for part in (LINE_BREAK, *each)]
        drafts = self._split(" ".join(letter.id for letter in letters), parts, letters[0].to)
        return replace(drafts[0], buttons=contents[-1][1]) if len(drafts) == 1 else None

    async def with_board(self, letter: Letter, drafts: Sequence[PostDraft]) -> list[PostDraft]:
        limits, code = self._platform.limits(letter.to), letter.message.board
        if not limits.boards:
            return list(drafts)
        picture = await self._board(code, as_picture=True) if limits.picture_bytes else b""
        if not 0 < len(picture) <= limits.picture_bytes:
            return [*drafts, *await self.text_board(letter)]
        if drafts and limits.picture_with_text:
            return [*drafts[:-1], replace(drafts[-1], picture=picture)]
        return [*drafts, PostDraft(_key(letter.id, code), (), picture=picture)]

    async def text_board(self, letter: Letter) -> list[PostDraft]:
        given = "".join(span.board_text for span in letter.message.spans)
        text = given or (await self._board(letter.message.board, as_picture=False)).decode()
        return self._split(f"{letter.id} board", [Piece("block", text)], letter.to)

    def post(self, letter: Letter, draft: PostDraft) -> Post:
        return Post(
            to=letter.to,
            key=draft.key,
            pieces=pieces_at(draft.parts, self._client.now()),
            buttons=draft.buttons,
            picture=draft.picture,
            game=letter.game,
            thread=self.thread_of(letter),
            reply_to=letter.reply_to,
        )

    def thread_of(self, letter: Letter) -> str:
        return letter.message.thread if letter.message.thread and self._platform.limits(letter.to).threads else ""

    def _content(self, letter: Letter) -> tuple[list[Part], list[Key]]:
        message = letter.message
        keys = buttons.keys_for(message.buttons, self._platform.limits(letter.to))
        spans = [span for span in message.spans if not (span.board_text and message.board)]
        # A room's buttons only repeat what its message says.
        if message.buttons and not keys and letter.to.kind == "account":
            spans += buttons.in_words(message.buttons)
        return list(parts_of(spans)), keys

    def _split(self, source: str, parts: Sequence[Part], to: To) -> list[PostDraft]:
        limits = self._platform.limits(to)
        posts = split(parts, lambda each: self._platform.size(each, to) <= limits.size, line_breaks=limits.line_breaks)
        # The words are in the key, so that a post that is split otherwise is never dropped as a repeat.
        return [PostDraft(_key(source, number, each), each) for number, each in enumerate(posts)]

    async def _board(self, code: str, *, as_picture: bool) -> bytes:
        """Fetch a board, or return nothing on failure: a prompt is of more use without its board than late."""
        with contextlib.suppress(ClientError):
            return await self._client.board(code, "png" if as_picture else "text")
        return b""


def _key(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]
