"""Splitting a post into what the referee is to hear. The referee finds commands in bold by itself."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from rollkeeper.chat.lines import own_lines
from rollkeeper.commands.codes import as_code

MOST_LINES: Final = 5

_TITLE_TAG = re.compile(r"\[ ?(scheme|megascheme|fight|event) ?\]", re.IGNORECASE)
# Forums use `event` and `fight` for other things.
_TOPIC_TAGS: Final = ("megascheme", "scheme")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Only the referee knows the community's prefix, and ignores the rest. `-Gale` signs a post, and `~~` strikes out.
_PREFIXED = re.compile(r" {0,3}(?:(?!\.\.)[!$%&+,./;=?^]{1,3}[A-Za-z]|[-~][a-z])")
_TEAM_TALK = re.compile(r"\W*+(?:(\w{5,12})\s+)?team\b", re.IGNORECASE)
_BOLD = re.compile(r"\*\*|__|\[b\]|<(?:b|strong)\b", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w@])@(\w(?:[\w.-]{0,58}[^\W_])?)")


def hosting(title: str, tags: Iterable[str], raw: str) -> str:
    """Return a tagged topic as one post that begins with its tag, or "" if it has none."""
    found, lowered = _TITLE_TAG.search(title), {tag.lower() for tag in tags}
    tag = found[1] if found else next((tag for tag in _TOPIC_TAGS if tag in lowered), "")
    # A title is plain text, and a post is not.
    heading = _PUNCTUATION.sub(r"\\\g<0>", untagged(title))
    return f"[{tag.upper()}] {heading}\n\n{raw}" if tag else ""


def untagged(title: str) -> str:
    return " ".join(_TITLE_TAG.sub(" ", title).split()).strip("-:\u2013\u2014 ")


def parts(raw: str, *, private: bool) -> list[str]:
    """Split a post into each line that may be a command with the prefix, and the rest."""
    talk = _TEAM_TALK.match(raw)
    if talk and (private or is_prefixed(raw)) and (not talk[1] or as_code(talk[1])):
        return [raw]
    lines = raw.strip("\r\n").splitlines()
    found = list(_prefixed(lines))[:MOST_LINES]
    # The referee refuses a message that has a command among other lines.
    taken = {number for span in found for number in range(span.start, span.stop)}
    rest = "\n".join(line for number, line in enumerate(lines) if number not in taken) if found else raw
    commands = ["\n".join(lines[span]).strip() for span in found]
    # In private the referee answers everything, even words that only make a message long enough.
    has_more = _BOLD.search(rest) or any(_prefixed(rest.splitlines()))
    if not rest.strip() or (private and commands and not has_more):
        return commands
    return [*commands, rest]


def is_prefixed(text: str) -> bool:
    return bool(_PREFIXED.match(text))


def mentioned(text: str) -> list[str]:
    return list(dict.fromkeys(_MENTION.findall(text)))


def _prefixed(lines: list[str]) -> Iterator[slice]:
    """Find the lines of each prefixed command. One goes on after a line that ends with a semicolon."""
    end = 0
    for number in own_lines(lines):
        if number >= end and is_prefixed(lines[number]) and not _BOLD.search(lines[number]):
            end = number + 1
            while end < len(lines) and lines[end - 1].rstrip().endswith(";") and lines[end].strip():
                end += 1
            yield slice(number, end)
