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
    stored = log_pb2.Event.FromString(_envelope(event.audience, event.body.DESCRIPTOR.full_name))
    stored.at_us, stored.body.value = event.at, event.body.SerializeToString(deterministic=True)
    return stored.SerializeToString()


@lru_cache(maxsize=4096)
def _envelope(to: Audience, kind: str) -> bytes:
    """Serialise an event without its time or body. Parsing this is far quicker than building it again."""
    audience = log_pb2.Audience(everyone=to.everyone, seats=sorted(to.seats))
    return log_pb2.Event(audience=audience, body=any_pb2.Any(type_url=_URL + kind)).SerializeToString()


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
