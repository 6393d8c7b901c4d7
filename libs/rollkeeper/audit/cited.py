"""The ids of the names and words that events cite."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Final, NamedTuple

from google.protobuf.any_pb2 import Any
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message as Proto

from rollkeeper.engine.events import unpack
from rollkeeper.placeholders import placeholders_in
from rollkeeper.v1.table_pb2 import Join, TellTeam, Text, Throw

_CITING: Final = frozenset(kind.DESCRIPTOR for kind in (Any, Join, Text, Throw))


class Cited(NamedTuple):
    names: set[str]
    luck: set[str]
    # Never team talk, which stays a digest for ever.
    texts: set[str]


def cited_in(bodies: Iterable[Proto]) -> Cited:
    cited = Cited(set(), set(), set())
    for body in bodies:
        cited.names.update(placeholders_in(body))
        for message in _messages_in(body):
            cited.names.update(getattr(message, field) for field in _naming(message.DESCRIPTOR))
            if isinstance(message, Join):
                cited.luck.add(message.luck.id)
            elif isinstance(message, Throw):
                cited.luck.add(message.message.id)
            elif isinstance(message, Text):
                cited.texts.add(message.id)
    return cited._replace(texts=cited.texts - cited.luck)


def _messages_in(message: Proto) -> Iterator[Proto]:
    message = unpack(message) if isinstance(message, Any) else message
    yield message
    for field, value in () if isinstance(message, TellTeam) else message.ListFields():
        if field.message_type and _may_cite(field.message_type):
            for inner in [value] if isinstance(value, Proto) else value:
                yield from _messages_in(inner)


@cache
def _naming(kind: Descriptor) -> list[str]:
    return [field for field in ("name_id", "faction") if field in kind.fields_by_name]


@cache
def _may_cite(kind: Descriptor) -> bool:
    """Say whether a kind of message can hold an id at any depth. Dice and paths, the bulk of a game, cannot."""
    kinds = [] if kind.GetOptions().map_entry else [kind]
    for each in kinds:
        kinds += {field.message_type for field in each.fields if field.message_type} - set(kinds)
    return any(each in _CITING or _naming(each) for each in kinds)
