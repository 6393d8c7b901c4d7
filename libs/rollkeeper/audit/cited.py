"""The ids of the names and words that events cite."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from google.protobuf.any_pb2 import Any
from google.protobuf.message import Message as Proto

from rollkeeper.engine.data import submessages
from rollkeeper.engine.events import unpack
from rollkeeper.placeholders import placeholders_in
from rollkeeper.v1.table_pb2 import Join, TellTeam, Text, Throw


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
            cited.names.update(getattr(message, field, "") for field in ("name_id", "faction"))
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
    for inner in () if isinstance(message, TellTeam) else submessages(message):
        yield from _messages_in(inner)
