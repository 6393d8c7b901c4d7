"""What the server's refusal of a line means, and how a line can be put so that it passes."""

import re
from collections.abc import Sequence

from rollkeeper_adapters.kit import Piece
from rollkeeper_adapters.showdown import markup

_NO_LINK = "(a link, which I need bot rank to send)"
_ABOUT_THE_RECIPIENT = re.compile(r"(That|The|This) user |.* (is offline|not found|too busy to answer)")
# A room may translate this refusal, so it is known by its one number, which is from 2 to 60.
_SLOW_CHAT = re.compile(r"(?!Your? )\D*([2-9]|\d\d)\D*")
# The server's own patterns. It reads a zero-width space as a space.
_STRETCHING = re.compile(r"(?! )(.+?)\1{7,}", re.IGNORECASE)
_CAPITALS = re.compile(r"[A-Z\s\u200b-\u200f]{18,}")
_EMOJI = re.compile("[\u2600-\u27bf\U0001f000-\U0001faff]")


def blames_recipient(words: str) -> bool:
    return bool(_ABOUT_THE_RECIPIENT.match(words))


def slow_chat_seconds(words: str) -> int:
    """Return the wait that a slow-chat refusal asks for, or 0 for any other refusal."""
    return int(found[1]) if (found := _SLOW_CHAT.fullmatch(words)) else 0


def line_avoiding(objections: Sequence[str], pieces: Sequence[Piece]) -> str:
    """Render a line without what these refusals object to, as far as that is known."""
    said = " ".join(objections)
    if "to send links" in said or "You have linked to" in said:
        pieces = [Piece("text", _NO_LINK) if piece.kind == "link" else piece for piece in pieces]
    if "a word banned" in said:
        pieces = [_initial(piece) if piece.kind in ("name", "quote") else piece for piece in pieces]
    line = markup.line(pieces)
    if "contains too many capital" in said:
        line = _CAPITALS.sub(lambda run: run[0].lower(), line)
    if "contains too much stretching" in said:
        line = _STRETCHING.sub(lambda run: f"{run[1]}({len(run[0]) // len(run[1])} times) ", line)
    return _EMOJI.sub("\ufffd", line) if "contains emojis" in said else line


def _initial(piece: Piece) -> Piece:
    return Piece(piece.kind, next(filter(str.isalnum, piece.text), "") + "…")
