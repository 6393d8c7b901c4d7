import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from tests.support.harness import said


@pytest.mark.rules("CTF-2", "CTF-3", "CTF-4", "CTF-5")
async def test_teams_talk_and_steer_their_npcs_in_private_through_the_services(stack, room):
    await room.start("ctf", "Ana", "Bo", "Cy", "Dee", "Eli")
    names = [seat.player.name for seat in (await room.view()).seats]
    steers = {name: "npc" in said(await room.do(name, "orders")) for name in names[:5]}
    (first, second), red = ([name for name in steers if steers[name] == green] for green in (True, False))

    await room.do(first, "npc rename Rexford")
    await room.do(first, f"npc attack {red[0]}")
    await room.do(first, "team all on one")
    assert f"npc Rexford attack {red[0]}" in await room.heard(second)
    assert "all on one" in await room.heard(second)
    assert "NPC1 is now called Rexford" in await room.heard()
    for outsider in (None, *red):
        assert "all on one" not in await room.heard(outsider)
        assert "Rexford attack" not in await room.heard(outsider)
    assert "chance of a capture" in said(await room.do(first, "orders"))

    await room.do(red[1], "leave")
    assert (await room.view()).seats[names.index(red[1])].player.name == "NPC2"
    stack.kill("resolver")
    await room.do(second, f"npc rex attack {red[0]}")
    await room.do("Host", "close")
    await room.hears(f"Rexford attacks {red[0]}")
    await room.do("Host", "abort")
    assert verify(read_bundle(await room.client.export(room.code))).rules_unchecked == ""
    assert await stack.tables_holding("Rexford") == {"public.names"}
