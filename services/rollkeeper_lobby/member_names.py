"""Keeping members' names out of the log when they stand in a file that is no one player's own."""

import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.options import Option
from rollkeeper.engine.reader import Name
from rollkeeper.messages import given_name
from rollkeeper.placeholders import PLACEHOLDER, PREFIX, placeholder, rewrite, spelt, strings_in
from rollkeeper.store.directory import holders
from rollkeeper.store.eventlog import words
from rollkeeper.streams import community_stream
from rollkeeper.v1.bus_pb2 import Setting
from rollkeeper_lobby.draft import Draft

# Those that hold a name, or refer to one.
_FIELDS: Final = ("name", "name_id", "terrain")
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS: Final = 4


async def hide_members(draft: Draft, content: Proto, beside: Iterable[Proto] = ()) -> None:
    """Puts a placeholder for each member's name among the content's names, which is erased when they are forgotten.

    A name that one of the files `beside` has too is written as it is there, since they may refer to each other.
    """
    stream, names = draft.command.stream, set(_names_in(content))
    community = stream.removeprefix(community_stream(""))
    keys = {fold(run) for name in names for _, run in _runs(name)}
    bearers = await holders.bearers(draft.connection, community, keys)
    kept = await words.member_names(draft.connection, community)
    labels = {each.id: each.label for each in kept}
    settled = {fold(spelt(name, labels)): name for other in beside for name in _names_in(other)}
    ids = {(each.person, each.label): each.id for each in kept}

    def hidden(name: str) -> str:
        if (same := settled.get(fold(name))) is not None:
            return same if PLACEHOLDER.search(same) else name
        parts, end = [], 0
        for start, run in _runs(name):
            if start >= end and fold(run) in bearers:
                key = (min(bearer.person for bearer in bearers[fold(run)]), run)
                if key not in ids:
                    ids[key] = PREFIX + secrets.token_hex(12)
                    draft.names.append((stream, Name(ids[key], *key)))
                parts += [name[end:start], placeholder(ids[key])]
                end = start + len(run)
        return "".join([*parts, name[end:]])

    def change(field: str, text: str) -> str:
        if field == "name_id":
            return given_name(hidden(text[1:]))
        return hidden(text) if field in _FIELDS else text

    rewrite(content, change)


async def as_logged(draft: Draft, options: Sequence[Option], given: Iterable[Setting]) -> list[tuple[str, object]]:
    """Options as they were typed, but for a word with a member's name in it, which is as its file was logged."""
    offered = [(option.name, word) for option in options for word in option.words if PLACEHOLDER.search(word)]
    labels = await words.labels_by_id(draft.connection, {i for _, word in offered for i in PLACEHOLDER.findall(word)})
    logged: Mapping[tuple[str, str], str] = {(fold(name), fold(spelt(word, labels))): word for name, word in offered}
    return [(each.name, logged.get((fold(each.name), fold(each.value)), each.value)) for each in given]


def _names_in(content: Proto) -> Iterator[str]:
    return (text[1:] if field == "name_id" else text for field, text in strings_in(content) if field in _FIELDS)


def _runs(name: str) -> Iterator[tuple[int, str]]:
    """Each run of whole words that is more than a letter or a number, with its start, and the longest first."""
    found = list(_WORD.finditer(name))
    for index, first in enumerate(found):
        for last in reversed(found[index : index + _MOST_WORDS]):
            if len(run := name[first.start() : last.end()]) > 1 and not run.isdigit():
                yield first.start(), run
