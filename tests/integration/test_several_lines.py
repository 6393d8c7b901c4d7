"""Messages of several lines, and a phone's, in a room, in private and in a team's channel."""

from rollkeeper.v1.gateway_pb2 import STATUS_IGNORED
from tests.support.harness import said


async def test_a_command_on_a_later_line_is_refused_wherever_it_is_said_and_reaches_nobody(stack, room):
    await room.open("ctf", "Ana", "Bo", "Cy")
    assert (await room.say("Dee", "good luck\n.join", private=False)).code == "several_commands"
    assert (await room.say("Dee", ". well\n... ok", private=False)).status == STATUS_IGNORED
    await room.do("Dee", ". Join!", private=False)
    await room.do("Host", "Start.")

    channel = {"in_team_channel": True, "game": room.code}
    assert (await room.say("Ana", "team quuxcover me\n.capture")).code == "several_commands"
    assert (await room.say("Ana", "quuxcover me\u2028.capture", **channel)).code == "several_commands"
    assert await stack.tables_holding("quuxcover") == set()

    await room.do("Ana", "quuxcover me\nattack Bo if you can", **channel)
    assert await stack.tables_holding("quuxcover me attack Bo") == {"public.texts"}
    assert "defend" in said(await room.do("Ana", ". Defend.", **channel))
