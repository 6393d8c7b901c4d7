"""A platform's rank in the console, and cutting someone off."""

import pytest

from tests.browser.test_play import do, say
from tests.support.harness import said


@pytest.fixture
async def mod(console, forum):
    """Logged in on the strength of a rank that their platform has just vouched for."""
    await forum.do("Eve", "roles")
    await forum.do("Mod", "roles", staff=True)
    return await console.visitor(await console.link(forum.community, "Mod", room=forum))


async def is_staff(visitor, forum):
    page = await visitor.get(f"/c/{forum.community}/disputes")
    assert (await say(visitor, "modlog"))["accepted"] == (page.status == 200)
    return page.status == 200


async def test_a_rank_counts_in_the_console_only_while_it_is_fresh(console, forum):
    await forum.do("Mod", "roles", staff=True, sent_at_us=forum.client.now() - 601_000_000)
    mod = await console.visitor(await console.link(forum.community, "Mod", room=forum))
    assert not await is_staff(mod, forum)
    assert "<code>roles</code>" in (await mod.get(f"/c/{forum.community}/disputes")).text
    assert "<code>roles</code>" in (await say(mod, "public on"))["html"]

    await forum.do("Mod", "roles", staff=True)
    assert await is_staff(mod, forum)
    await forum.do("Mod", "roles")
    assert not await is_staff(mod, forum)


async def test_a_rank_cannot_be_made_into_a_role_from_the_console(mod, forum):
    for line in ("role Mod staff", "role Eve staff", "maprole anyone staff", "logout Eve"):
        assert "where you have that rank" in (await say(mod, line))["html"]
    await do(mod, "mute Eve 1m noise")
    await forum.do("Mod", "role Mod staff", staff=True)
    await do(mod, "role Eve host")


async def test_taking_a_role_away_takes_the_rank_too_and_an_old_line_does_not_bring_it_back(mod, forum):
    old = forum.request("Mod", "roles", staff=True, sent_at_us=forum.client.now())
    await forum.do("Boss", "role Mod player", staff=True)
    await forum.client.send(old)
    assert not await is_staff(mod, forum)
    await forum.do("Boss", "ban Mod 1d gone rogue", staff=True)
    assert "You are banned" in (await say(mod, "host classic"))["html"]


async def test_staff_can_demote_and_log_out_anyone_but_an_operator(console, mod, forum):
    dee, op = [
        await console.visitor(await console.link(forum.community, name, granted))
        for name, granted in (("Dee", "staff"), ("Op", "operator"))
    ]
    unused = await console.link(forum.community, "Mod", room=forum)
    assert await is_staff(dee, forum)
    await forum.do("Boss", "role Dee player", staff=True)
    assert not await is_staff(dee, forum)

    assert (await forum.say("Eve", "logout Mod")).code == "not_staff"
    for name in ("Mod", "Dee", "Op"):
        await forum.do("Boss", f"logout {name}", staff=True)
    assert [(await each.get("/play")).status for each in (mod, dee, op)] == [403, 403, 200]
    assert (await mod.get(unused)).status == 410
    assert "Boss logged Mod out of the console." in said(await forum.do("Boss", "modlog", staff=True))
    assert "Staff have logged you out of the console." in await forum.heard("Mod")


async def test_a_disputes_reason_and_link_go_to_no_one_whose_rank_is_stale(forum):
    await forum.do("Old", "roles", staff=True, sent_at_us=forum.client.now() - 601_000_000)
    await forum.do("New", "roles", staff=True)
    code = (await forum.do("Ana", "roll")).game
    await forum.heard()
    await forum.do("Ana", f"dispute {code}-1 loaded dice")
    assert "loaded dice" in await forum.heard("New")
    assert await forum.heard("Old") == f"A roll of game {code} is disputed. `disputes {code}` shows it to staff."
