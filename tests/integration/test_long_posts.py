"""Parsing long posts, which is slow, must not hold the gateway's event loop."""

import asyncio

from rollkeeper.chat import grammar
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.v1.gateway_pb2 import STATUS_IGNORED, Request
from rollkeeper_gateway.disk import Disk
from rollkeeper_gateway.intake.reading import BatchReader
from rollkeeper_gateway.lookups.room_policies import RoomPolicies
from rollkeeper_gateway.lookups.senders import Senders


async def test_other_work_runs_between_the_long_posts_of_a_batch(stack, monkeypatch):
    happened, parse = [], grammar.overheard_line

    def noted(line, **options):
        happened.append("post")
        asyncio.get_running_loop().call_soon(happened.append, "other work")
        return parse(line, **options)

    monkeypatch.setattr(grammar, "overheard_line", noted)
    senders = Senders(stack.database, b"key")
    reader = BatchReader(stack.database, senders, RoomPolicies(stack.database, senders, AdminStates()), 20, Disk(""))
    common = {"community": "club", "room": "topic", "line": "A **long** story. " * 500}
    posts = [Request(id=who, account=who, sent_at_us=stack.database.now(), **common) for who in ("Ana", "Bo", "Cy")]
    replies = await reader.read(Adapter("forum", "discourse", ["club"], False), posts)
    assert [each.status for each in replies] == [STATUS_IGNORED] * 3
    assert happened[:5] == ["post", "other work", "post", "other work", "post"]
