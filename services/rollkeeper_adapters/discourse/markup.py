"""Pieces as Discourse's Markdown, which also takes BBCode and HTML."""

import re
from collections.abc import Sequence
from typing import Final

from rollkeeper_adapters.kit import Piece

# Mentions, hashtags, emoji, dates and bare addresses are found after escapes are undone, so only this stops them.
_JOINER: Final = "\u2060"
_TRIGGER = re.compile(r"[@#:;\[^](?!\s)|\.(?=[^\W\d])|\.$|/(?=/)|(?<=8)-(?=\))")
_PUNCTUATION = re.compile(r"""[\\`*_{}<>#+\-=.!|~&^"']""")
# The maths plugin reads `\[`.
_ENTITIES: Final = str.maketrans({"[": "&#91;", "]": "&#93;", "$": "&#36;"})
_LINE_START = re.compile(r"^ |(?<=\d)\)", re.MULTILINE)
_LINE_BREAK = re.compile(r"\r\n?|\n")
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e]")
# The forum looks for these in a post's source, code and all, and notifies whoever they name.
_QUOTE_TAG = re.compile(r"\[(?=/?quote)", re.IGNORECASE)


def render(pieces: Sequence[Piece]) -> str:
    post = ""
    for piece in pieces:
        marked = _mark_up(piece)
        post += _JOINER + marked if post.endswith("`") and marked.startswith("`") else marked
    return post.strip("\n")


def escape(text: str) -> str:
    text = _TRIGGER.sub(rf"\g<0>{_JOINER}", _lines(text))
    text = _PUNCTUATION.sub(r"\\\g<0>", text).translate(_ENTITIES)
    return _LINE_START.sub(lambda found: f"&#{ord(found[0])};", text)


def _mark_up(piece: Piece) -> str:
    if piece.kind == "text":
        return escape(piece.text)
    if piece.kind == "link":
        # Without the brackets, the forum would fetch it for a preview.
        return f"<{piece.text}>"
    if piece.kind == "block":
        text = _QUOTE_TAG.sub(f"[{_JOINER}", _lines(piece.text)).strip("\n")
        fence = _fence(text, shortest=3)
        return f"\n{fence}text\n{text}\n{fence}\n"
    if piece.kind == "quote":
        return escape(_LINE_BREAK.sub(" ", piece.text))
    if not (text := " ".join(_lines(piece.text).split())):
        return ""
    if piece.kind in ("name", "die"):
        # `**` fails between a letter and punctuation.
        return f"<b>{escape(text)}</b>"
    text = _QUOTE_TAG.sub(f"[{_JOINER}", text)
    fence, space = _fence(text, shortest=1), " " if "`" in text else ""
    return f"{fence}{space}{text}{space}{fence}"


def _lines(text: str) -> str:
    return _CONTROL.sub(" ", _LINE_BREAK.sub("\n", text))


def _fence(text: str, *, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
