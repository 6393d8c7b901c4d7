import asyncio
from collections import Counter
from types import SimpleNamespace

import pytest

from rollkeeper.bus.sender import DISK_FULL
from rollkeeper.client import Client
from rollkeeper.store.directory.adapters import Adapter, grant
from rollkeeper.store.eventlog import deadlines
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.intake.admission import AdmissionControl
from rollkeeper_gateway.intake.capacity import FEWEST_IN_FLIGHT, MOST_IN_FLIGHT, SLOW_SECONDS, Capacity
from rollkeeper_gateway.intake.reading import NO_DATABASE, TOO_FAST
from tests.integration.test_faults import FOUR
from tests.support.harness import Room, until


def fill(capacity, community):
    return sum(capacity.take(community) for _ in range(3 * MOST_IN_FLIGHT))


def test_a_flood_leaves_another_community_an_equal_share():
    capacity = Capacity()
    assert fill(capacity, "loud") == capacity.limit
    assert fill(capacity, "quiet") == capacity.limit // 2
    assert not capacity.take("loud")


def test_a_great_many_communities_are_still_bounded():
    capacity = Capacity()
    assert sum(capacity.take(f"community {n}") for n in range(5 * MOST_IN_FLIGHT)) == 2 * MOST_IN_FLIGHT


def test_slow_answers_lower_the_limit_and_quick_ones_raise_it_again():
    capacity = Capacity()
    for seconds, limit in ((2 * SLOW_SECONDS, FEWEST_IN_FLIGHT), (0, MOST_IN_FLIGHT)):
        for _ in range(15):
            for _ in range(fill(capacity, "loud")):
                capacity.give_back("loud", seconds)
        assert (capacity.limit, capacity.in_flight) == (limit, 0)


async def test_deadlines_wait_for_an_adapter_that_was_told_to_retry_and_for_no_other(database, monkeypatch):
    loud, quiet = (Adapter(name, name, None, reports_watermarks=False) for name in ("loud", "quiet"))
    monkeypatch.setattr(Capacity, "take", lambda *_: False)
    admission, replies = AdmissionControl(database, dispatcher=None), []
    admission.take(loud, [pb.Request(community="club")], replies.append)
    assert [reply.code for reply in replies] == ["overloaded"]
    async with database.connection() as connection:
        for adapter in (loud, quiet):
            await grant(connection, adapter, adapter.name)
        await deadlines.report_gateway(connection, "one", database.now(), admission.turned_away(3600), [])
        await deadlines.report_gateway(connection, "another", database.now(), [], [])
        await deadlines.vouch(connection, 0)
        assert await connection.fetchval("SELECT array_agg(adapter) FROM watermarks") == ["quiet"]
    assert admission.turned_away(0) == []


@pytest.mark.rules("G-9")
@pytest.mark.parametrize(("reply", "held"), [(NO_DATABASE, ["irc"]), (DISK_FULL, ["irc"]), (TOO_FAST, [])])
async def test_a_moments_outage_holds_deadlines_too_but_a_fast_typist_does_not(database, reply, held):
    async def take(*_):
        return [asyncio.ensure_future(asyncio.sleep(0, reply))]

    admission, replies = AdmissionControl(database, SimpleNamespace(take=take)), asyncio.Queue()
    admission.take(Adapter("irc", "irc", None, reports_watermarks=False), [pb.Request()], replies.put_nowait)
    assert await replies.get() == reply
    assert admission.turned_away(3600) == held


async def test_a_flood_is_told_to_retry_while_another_community_plays_through_the_same_adapter(stack):
    async with Client(stack.settings.gateway, await stack.token(communities=["loud", "quiet"])) as client:
        loud, quiet = Room(client, "loud"), Room(client, "quiet")
        await asyncio.gather(loud.start("hunger-games", *FOUR), quiet.start("hunger-games", *FOUR))

        def once(room, who, line, number):
            """Below `send`, which would hide each RETRY."""
            request = room.request(who, line, id=f"flood-{number}", sent_at_us=client.now(), game=room.code)
            return asyncio.ensure_future(client._converse().ask(request))

        # So that the flood is more than the system can handle, however fast the machine is.
        with stack.frozen("resolver"):
            flood = [once(loud, f"Stranger {n % 100}", "attack Bo", n) for n in range(MOST_IN_FLIGHT + 500)]
            behind_it = once(quiet, "Ana", "orders", 0)
            assert (await behind_it).status == pb.STATUS_ACCEPTED
        answers = Counter((reply.status, reply.code) for reply in await asyncio.gather(*flood))

        assert answers[pb.STATUS_RETRY, "overloaded"] >= 500
        assert {code for status, code in answers if status != pb.STATUS_RETRY} <= {"not_seated"}
        await until(lambda: any(line["event"] == "overloaded" for line in stack.logged("gateway")))
        await asyncio.gather(loud.do("Ana", "attack Bo"), quiet.do("Ana", "attack Bo"))
