import pytest

from rollkeeper.engine.audience import EVERYONE, NOBODY, only
from rollkeeper.engine.events import Event, decode, encode, pack
from rollkeeper.v1 import log_pb2
from rollkeeper.v1.table_pb2 import Text


@pytest.mark.parametrize("at", [0, 1, 1_800_000_000_000_000])
@pytest.mark.parametrize("to", [NOBODY, EVERYONE, only(range(1, 200))])
def test_an_event_is_stored_as_protobuf_would_write_it_whole(at, to):
    audience = log_pb2.Audience(everyone=to.everyone, seats=sorted(to.seats))
    # Around each size at which a length takes another byte.
    for size in (*range(140), *range(16_330, 16_390)):
        event = Event(Text(digest=b"x" * size), to, at)
        whole = log_pb2.Event(at_us=at, audience=audience, body=pack(event.body))
        assert encode(event) == whole.SerializeToString()
        assert decode(encode(event)) == event
