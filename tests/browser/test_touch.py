"""The play page under a finger, in Chromium and in Firefox."""

import pytest

from tests.browser.browsing import SETTLED
from tests.browser.test_play import do
from tests.support.board_games import imported

pytestmark = pytest.mark.browser
# The page takes no presses while it fades a change in. Holding the fade makes "just after" last as long as is needed.
HOLD = """(window.animate = Element.prototype.animate,
           Element.prototype.animate = function (...given) { animate.apply(this, given).pause(); }, null)"""
RELEASE = "(Element.prototype.animate = animate, document.getAnimations().forEach((each) => each.finish()))"
RECORD = """(window.sent = [], window.post = fetch,
             window.fetch = (to, how) => (how?.body && sent.push(how.body.get('line')), post(to, how)), null)"""
# No first wind: a player on whom it drops an artifact is asked to use that, and is offered no move.
BARE_YARD = b"name,map,scattered\nYard,....../....../....../....../....../......,0\n"
SCROLLS = "scrolls location=yard phase_time=10m"


async def seated(browsed, forum, phone, game, *others):
    """Starts a game with Ana on the phone. Gives its code, and Ana and the others over HTTP."""
    await imported(forum, "locations", BARE_YARD)
    people = [await browsed.visitor(await browsed.link(forum.community, name)) for name in ("Ana", *others)]
    code = (await do(people[0], f"host {game}"))["game"]
    for person in people:
        await do(person, "join")
    await do(people[0], "start")
    await forum.heard()
    (cookie,) = people[0].session.cookie_jar
    await phone.goto(f"{browsed.url}/")
    await phone.value_of(f"document.cookie = '{cookie.key}={cookie.value}'")
    await phone.goto(f"{browsed.url}/play")
    await phone.sees(".badge.turn")
    await phone.value_of(RECORD)
    return code, *people


async def round_one(phone):
    """Waits for the round's messages too. They may come after its heading, and move what is about to be tapped."""
    await phone.sees("#heading", "Round 1")
    await phone.sees("#entries", " round 1")


def square(line):
    return f'#overlay [data-order="{line}"]'


async def free_squares(phone):
    await phone.until("document.querySelector('#overlay .target')")
    return await phone.value_of("[...document.querySelectorAll('#overlay .target')].map((each) => each.dataset.order)")


async def test_a_tap_previews_the_next_sends_and_a_new_order_asks_before_it_replaces_one(browsed, forum, phone):
    _, _, bo = await seated(browsed, forum, phone, SCROLLS, "Bo")
    first, second, *_, last = await free_squares(phone)
    await phone.tap(square(first))
    await phone.sees("#preview", first.split()[-1])
    await phone.tap(square(second))
    await phone.sees("#preview", second.split()[-1])
    assert await phone.value_of("sent") == []
    await phone.tap(square(second))
    await do(bo, last)
    await round_one(phone)
    await phone.sees("#you .tag")
    assert await phone.value_of("sent") == [second]

    # The last, which no other covers.
    move = [line for line in await free_squares(phone) if line.startswith("move")][-1]
    await phone.tap('#overlay > :nth-last-child(1 of [data-order^="move"])')
    await phone.tap("#send")
    await phone.sees("#order", "Your order is in")
    await phone.sees("#entries", f"Your order: {move}")
    assert await phone.text("#lines .primary") is None
    await phone.tap('#choices [data-line="defend"]')
    await phone.sees("#preview .replaces", move.split()[-1])
    await phone.tap("#cancel")
    await phone.until("document.getElementById('preview').hidden")
    assert await phone.value_of("sent") == [second, move]


async def test_a_double_tap_on_the_board_only_previews(browsed, forum, phone):
    await seated(browsed, forum, phone, SCROLLS, "Bo")
    line, *_ = await free_squares(phone)
    await phone.until(SETTLED)
    place = await phone.middle_of(square(line))
    await phone.value_of(HOLD)
    await phone.tap_at(*place)
    await phone.sees("#preview")
    await phone.tap_at(*place)
    await phone.value_of(RELEASE)
    await phone.tap("#cancel")
    await phone.until("document.getElementById('preview').hidden")
    assert await phone.value_of("sent") == []


async def test_the_second_tap_of_a_double_tap_is_ignored_in_the_next_phase(browsed, forum, phone):
    _, _, bo, cy = await seated(browsed, forum, phone, "classic round_time=10m", "Bo", "Cy")
    for each in (bo, cy):
        await do(each, "solo")
    await phone.until(f"document.querySelectorAll('#players .awaited').length === 1 && {SETTLED}")
    await phone.value_of(HOLD)
    await phone.tap_at(*await phone.middle_of('#choices [data-line="solo"]'))
    await round_one(phone)
    await phone.tap_at(*await phone.middle_of('#choices [data-line="attack #2"]'))
    await phone.value_of(RELEASE)
    await phone.tap('#choices [data-line="attack #3"]')
    await phone.sees("#given", "Cy")
    assert await phone.value_of("sent") == ["solo", "attack #3"]


async def test_a_failed_picture_is_retried_and_no_square_is_live_over_the_old_one(browsed, forum, phone):
    code, ana, bo = await seated(browsed, forum, phone, SCROLLS, "Bo")
    first, *_, last = await free_squares(phone)
    shown = "document.querySelector('#picture img')"
    async with phone.fail(f"/play/boards/{code}") as failed:
        await do(ana, first)
        await do(bo, last)
        await phone.sees("#heading", "Round 1")
        await phone.sees("#unloaded", "Trying again")
        assert len(failed) >= 2
        assert await phone.value_of(f"{shown}.naturalWidth > 0 && {shown}.src.includes('phase=1&')")
        assert await phone.value_of("document.querySelectorAll('#overlay *, #you *').length") == 0
    assert any(line.startswith("move") for line in await free_squares(phone))
    assert await phone.value_of(f"{shown}.src.includes('phase=2&')")
    assert await phone.text("#unloaded") is None
    assert (await ana.get(f"/play/boards/{code}?phase=1")).status == 409


# The place in the ring that is nearest to a friend of the chosen model, while clear of everything by 2 pixels.
# It keeps off the ring's edge, to which the way round a friend can be too long.
BESIDE_A_FRIEND = """(() => {
    const isClear = (x, y) =>
        [-2, 2].every((dx) => [-2, 2].every((dy) => document.elementFromPoint(x + dx, y + dy)?.matches('.zone.round')));
    const gap = (x, y, selector) => Math.min(...[...document.querySelectorAll(selector)].map((each) => {
        const box = each.getBoundingClientRect();
        return Math.hypot(x - box.x - box.width / 2, y - box.y - box.height / 2) - box.width / 2;
    }));
    const { left, top, right, bottom } = document.querySelector('.zone.round').getBoundingClientRect();
    let best = { gap: 1000 };
    for (let x = Math.ceil(left); x < right; x += 2) for (let y = Math.ceil(top); y < bottom; y += 2) {
        const here = { x, y, gap: gap(x, y, '.piece:not(.chosen)') };
        const isInside = Math.hypot(2 * x - left - right, 2 * y - top - bottom) < 0.7 * (right - left);
        if (here.gap < best.gap && isInside && gap(x, y, '.target') > 14 && isClear(x, y)) best = here;
    }
    return best;
})()"""


async def test_a_tap_in_a_models_ring_moves_it_there_though_a_friend_is_near(browsed, forum, phone):
    code, *people = await seated(browsed, forum, phone, "warband short step_time=10m", "Bo")
    for each in people:
        await do(each, "army Iron Wardens")
    # The dice say who deploys and moves first.
    while not ((view := await forum.client.game(code)).round and view.seats[0].awaited):
        await do(people[view.seats[1].awaited], "done")
    await forum.heard()
    await phone.goto(f"{browsed.url}/play")
    await phone.tap("#overlay .piece:last-child")
    await phone.until(f"document.querySelector('.zone.round') && {SETTLED}")
    await phone.middle_of(".zone.round")
    model = await phone.text("#tools [aria-pressed=true]")
    place = await phone.value_of(BESIDE_A_FRIEND)
    assert place["gap"] < 6
    await phone.tap_at(place["x"], place["y"])
    await phone.until(
        f"!document.getElementById('preview').hidden || !document.querySelector('.chosen[data-tool={model}]')"
    )
    assert await phone.text("#tools [aria-pressed=true]") == model
    await phone.tap("#send")
    await phone.sees("#entries", f"Your order: move {model[1:]} to ")
