"""An order that is sent in time counts, whatever stands between it and the referee."""

import time

import pytest

from rollkeeper.client import Client
from rollkeeper.durations import MINUTE, SECOND
from rollkeeper_adapters.kit import Heard, flood
from tests.integration.kit.paper import paper_in
from tests.support.harness import until

FOUR = ("Ana", "Bo", "Cy", "Dee")
HOUR = 60 * MINUTE


@pytest.fixture
async def paper(stack):
    async with paper_in(stack) as paper:
        yield paper


@pytest.fixture
def sent(monkeypatch):
    requests, send = [], Client.send

    def noting(client, request, **options):
        requests.append(request)
        return send(client, request, **options)

    monkeypatch.setattr(Client, "send", noting)
    return requests


async def watermark(paper):
    query = "SELECT through FROM watermarks JOIN adapters ON adapter = name WHERE communities = $1"
    return next((through for (through,) in await paper.stack.sql(query, [paper.community])), 0)


async def watermark_passes(paper, instant):
    async def look():
        return await watermark(paper) > instant

    await until(look)


def hear(paper, who, *lines):
    for number, line in enumerate(lines):
        paper.ears.hear(Heard(id=f"burst {number}", account=who, name=who, text=line, private=True))


@pytest.mark.rules("G-9")
@pytest.mark.parametrize("talk", [24, 60])
async def test_an_order_behind_a_flood_of_talk_is_in_before_the_watermark_passes_it(paper, talk):
    code = await paper.begin("ctf", *FOUR)
    hear(paper, "Bo", *[f"team line {number}" for number in range(talk)], "defend")
    await watermark_passes(paper, paper.client.now())
    assert [order.button.line for order in (await paper.client.game(code, "Bo")).orders] == ["defend"]


async def test_a_flood_of_orders_is_cut_short_too_with_a_warning(paper):
    code = await paper.begin("ctf", *FOUR)
    hear(paper, "Bo", *["defend"] * 3 * flood.BURST, "capture")
    await paper.shows("too fast", "Bo")
    await paper.ears.settled()
    assert [order.button.line for order in (await paper.client.game(code, "Bo")).orders] == ["defend"]


async def test_talk_that_the_gateway_keeps_slowing_holds_no_deadline_for_long(paper):
    # Each costs the gateway's allowance for a second and a half, so all would take five minutes.
    for number in range(200):
        paper.ears.hear(Heard(id=str(number), account="Flo", name="Flo", room=paper.room, text="blah " * 6000))
    await watermark_passes(paper, paper.client.now())


@pytest.mark.rules("G-9")
@pytest.mark.parametrize("gap", ["poll", "reconnection", "button"])
async def test_an_order_that_is_heard_just_after_the_deadline_keeps_the_time_when_it_was_sent(paper, gap, sent):
    code = await paper.begin("ctf", *FOUR)
    await watermark_passes(paper, paper.client.now())
    paper.ears.caught_up(paper.client.now() if gap == "poll" else 0)
    at = paper.client.now() | 1
    await until(lambda: paper.client.now() > at + SECOND)
    if gap == "button":
        await paper.whisper("Bo", "", pressed=f"{code}:{(await paper.client.game(code)).phase}:defend")
    else:
        await paper.whisper("Bo", "defend", at=at)
    assert sent[-1].sent_at_us == at or (gap == "button" and sent[-1].sent_at_us < at)
    assert (await paper.client.game(code, "Bo")).orders


async def test_a_time_in_whole_seconds_puts_an_order_neither_before_its_phase_nor_after_it_was_sent(paper, sent):
    paper.ears.caught_up(paper.client.now() - MINUTE)
    code = await paper.begin("ctf", *FOUR)
    at = paper.client.now() // SECOND * SECOND
    await paper.shows("round 1.", "Bo")
    later = (paper.client.now() // SECOND + 1) * SECOND
    await until(lambda: paper.client.now() > later + 3 * SECOND // 2)
    await paper.whisper("Bo", "defend", at=at)
    assert (await paper.client.game(code, "Bo")).orders
    await paper.whisper("Bo", "capture", at=later)
    assert sent[-1].sent_at_us == later


@pytest.mark.parametrize("step", [-HOUR, HOUR])
async def test_orders_count_after_the_adapters_clock_is_set(paper, monkeypatch, step):
    code = await paper.begin("ctf", *FOUR)
    true_time = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: true_time() + step * 1000)
    await paper.say("Ana", ".close")
    await paper.whisper("Bo", "defend")
    view = await paper.client.game(code, "Bo")
    assert (view.round, len(view.orders)) == (2, 1)


async def test_an_adapter_whose_machine_has_slept_connects_again_before_it_reports_a_watermark(paper, monkeypatch):
    await watermark_passes(paper, paper.client.now())
    paper.ears, since_boot = None, time.clock_gettime_ns
    slept_at = paper.client.now()
    monkeypatch.setattr(time, "clock_gettime_ns", lambda clock: since_boot(clock) + HOUR * 1000)

    async def is_back():
        through = await watermark(paper)
        assert paper.ears or through < slept_at + SECOND // 2
        return paper.ears

    await until(is_back)
