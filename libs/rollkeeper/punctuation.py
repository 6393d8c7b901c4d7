"""What keyboards and phones add to the words that were meant."""

import re
import unicodedata
from typing import Final

_NARROW: Final = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {
    ord(variant): ord(usual)
    for usual, variants in {
        ".": "\u3002\uff61\u06d4\u0964",
        ",": "\u3001\uff64\u060c",
        ";": "\u061b",
        "?": "\u061f",
        "'": "\u2018\u2019\u201a\u2032",
        '"': "\u201c\u201d\u201e\u2033\u00ab\u00bb",
        "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212",
        "~": "\u301c",
        # Arabic and Persian keyboards have digits of their own.
        **{str(digit): chr(0x660 + digit) + chr(0x6F0 + digit) for digit in range(10)},
    }.items()
    for variant in variants
}
_QUOTES: Final = "\"'`"
_STOPS: Final = ".,;:!?\u2026\u203c\u2049\ufe0e\ufe0f"
# As typed, and as Slack and Discord send an emoji.
_EMOTICON = re.compile(r"(?:[:;=]-?[()DPp]++|<3|\^_?\^|<a?:\w++:[0-9]++>|:[\w+-]++:)++[.!]*+")


def narrowed(text: str) -> str:
    """Gives full-width characters, smart quotes, dashes and digits their ASCII forms. The length stays the same."""
    return text if text.isascii() else text.translate(_NARROW)


def bare(text: str) -> str:
    """Narrows the text, and takes off the punctuation and emoji at its end and any quotes around it."""
    return _undecorated(unquoted(_undecorated(narrowed(text))))


def unquoted(text: str) -> str:
    """Takes off the one pair of quotes or backticks that encloses all of the text."""
    marks = narrowed(text)
    encloses = len(text) > 2 and marks[0] in _QUOTES and marks.find(marks[0], 1) == len(text) - 1
    return text[1:-1].strip() if encloses else text


def _undecorated(text: str) -> str:
    words = text.split()
    while words:
        word = words.pop()
        end = 0 if _EMOTICON.fullmatch(word) else len(word)
        while end and _is_decoration(word[end - 1]):
            end -= 1
        if end:
            return " ".join([*words, word[:end]])
    return ""


def _is_decoration(char: str) -> bool:
    if char.isascii():
        return char in _STOPS
    # Symbols, skin tones, joiners and keycaps. The keycap of ten is a number.
    return char in _STOPS or (unicodedata.category(char) in ("So", "Sk", "Cf", "Me", "Cn") and char != "\U0001f51f")
