"""Events, and their stored form."""

from functools import lru_cache

from google.protobuf import any_pb2, descriptor_pool, message_factory
from google.protobuf.message import Message as Proto
from msgspec import Struct

from rollkeeper.engine.audience import Audience
from rollkeeper.engine.plugins import load_games
from rollkeeper.v1 import dice_pb2, lobby_pb2, log_pb2, shop_pb2, table_pb2

# Importing a module is what lets `unpack` find its types by name.
_SHARED_TYPES = (dice_pb2, lobby_pb2, shop_pb2, table_pb2)
_URL = "type.googleapis.com/"


class Event(Struct, frozen=True):
    body: Proto
    audience: Audience
    at: int


def pack(body: Proto) -> any_pb2.Any:
    return any_pb2.Any(type_url=_URL + body.DESCRIPTOR.full_name, value=body.SerializeToString(deterministic=True))


def pack_into(packed: any_pb2.Any, body: Proto) -> None:
    """Pack a message where it is wanted, which is far quicker than copying it there."""
    packed.type_url, packed.value = _URL + body.DESCRIPTOR.full_name, body.SerializeToString(deterministic=True)


def unpack(packed: any_pb2.Any) -> Proto:
    """Return the message inside, or the envelope itself if its game is not installed."""
    try:
        kind = _message_type(packed.type_url)
    except KeyError:
        return packed
    return kind.FromString(packed.value)


@lru_cache(maxsize=1024)
def _message_type(url: str) -> type[Proto]:
    # A game's types are unknown until the game is loaded, and a reader of the log may come first.
    load_games()
    return message_factory.GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(url.rpartition("/")[2]))


def encode(event: Event) -> bytes:
    """Serialise a `log_pb2.Event`. Fields are written in order, so the body's own bytes come last."""
    body = event.body.SerializeToString(deterministic=True)
    return _time(event.at) + _header(event.audience, event.body.DESCRIPTOR.full_name, len(body)) + body


@lru_cache(maxsize=1)
def _time(at: int) -> bytes:
    return log_pb2.Event(at_us=at).SerializeToString()


@lru_cache(maxsize=16384)
def _header(to: Audience, kind: str, size: int) -> bytes:
    """Serialise all that comes between an event's time and a body of this size."""
    audience = log_pb2.Audience(everyone=to.everyone, seats=sorted(to.seats))
    stored = log_pb2.Event(audience=audience, body=any_pb2.Any(type_url=_URL + kind, value=bytes(size)))
    return stored.SerializeToString()[: stored.ByteSize() - size]


def decode(data: bytes) -> Event:
    stored = log_pb2.Event.FromString(data)
    return Event(unpack(stored.body), _audience(stored.audience.SerializeToString()), stored.at_us)


@lru_cache(maxsize=4096)
def _audience(data: bytes) -> Audience:
    stored = log_pb2.Audience.FromString(data)
    return Audience(stored.everyone, frozenset(stored.seats))


def by_command(events: list[Event]) -> list[list[Event]]:
    """Group a game's events: each command, then what it caused."""
    groups: list[list[Event]] = []
    for event in events:
        if not groups or isinstance(event.body, table_pb2.TableCommand):
            groups.append([])
        groups[-1].append(event)
    return groups
