"""What the kit hands to a platform: posts that already fit it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


class To(NamedTuple):
    kind: Literal["room", "account", "team"]
    address: str


class Piece(NamedTuple):
    """A run of characters. None of them is markup, so escape every kind but `link`.

    Only `text`, which is the referee's, and `block`, which needs a font of fixed width, hold line breaks.
    A `name` and a `quote` are a user's words. `code` is to be typed in private, or is a hash. A `command` is to
    be typed where the post is shown. A `link` is one of the console's addresses, and must arrive as it is.
    Right-to-left words come between U+200E U+2068 and U+2069 U+200E, which must arrive too.
    """

    kind: Literal["text", "name", "quote", "code", "command", "link", "die", "block"]
    text: str


class Key(NamedTuple):
    """A button. When it is pressed, pass its `data` back as `Heard.pressed`."""

    # Plain text, which may hold a user's name.
    label: str
    data: str


class Rate(NamedTuple):
    """A token bucket. Posts whose rates have the same name share it."""

    name: str
    per_second: float
    burst: int = 1


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one post to some place can be."""

    size: int
    rates: Sequence[Rate]
    # Otherwise a message's lines are run together, and each line of a block is a post of its own.
    line_breaks: bool = True
    # How many buttons, and the bytes of `data` in each. Those that do not fit become text.
    buttons: int = 0
    button_bytes: int = 100
    # Otherwise the platform shows boards by itself, and none is posted.
    boards: bool = True
    # The largest PNG. A board that is larger is sent as text.
    picture_bytes: int = 0
    # A picture is a post of its own, with no pieces, unless it can go with a post of full size.
    picture_with_text: bool = False
    # Each of a game's threads is a place of its own.
    threads: bool = False


@dataclass(frozen=True, kw_only=True)
class Post:
    to: To
    # 24 hex digits, the same whenever this post is sent again, for a platform that can drop a repeat.
    key: str
    pieces: Sequence[Piece]
    buttons: Sequence[Key] = ()
    picture: bytes = b""
    # The game's code, if it is about one game.
    game: str = ""
    # With `Limits.threads`: the part of that game, such as "Front 2".
    thread: str = ""
    # On a reply in a room: the line's `Heard.reply_to`.
    reply_to: str = ""
