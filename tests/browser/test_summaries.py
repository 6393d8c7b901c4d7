"""The pages that sum up many games: which of them they count."""

import re
import secrets
from contextlib import AsyncExitStack

from rollkeeper_console import luck


async def test_the_front_page_counts_the_live_games_of_each_public_community(stack, console):
    busy, quiet, hidden = (f"{name}-{secrets.token_hex(4)}" for name in ("busy", "a-quiet", "hidden"))
    async with AsyncExitStack() as rooms:
        for community, lines in [(busy, ["public on"]), (busy, []), (quiet, ["abort", "public on"]), (hidden, [])]:
            room = await rooms.enter_async_context(stack.room(community))
            await room.open("classic")
            for line in lines:
                await room.do("Mod", line, staff=True)
            await room.heard()
        page = await (await console.visitor()).get("/")
    listed = re.findall(r"(?s)<h3><bdi>(.*?)</bdi>.*?(\w+) live game", page.text)
    assert [each for each in listed if each[0] in (busy, quiet, hidden)] == [(busy, "2"), (quiet, "0")]


async def test_a_communitys_dice_are_its_latest_games_latest_rolls(stack, monkeypatch):
    monkeypatch.setattr(luck, "MOST_ROLLS", 3)
    async with stack.room(f"dice-{secrets.token_hex(4)}") as room:
        for sides in ((4, 6, 8), (10, 12)):
            await room.start("manual", "Ana", "Bo")
            for each in sides:
                await room.do("Host", f"roll {each}")
            await room.do("Host", "win Ana")
        await room.heard()
    report = await luck.Luck().report(stack.database, room.community, luck.OF_COMMUNITY, room.community)
    assert [die.sides for die in report.dice] == [8, 10, 12]
