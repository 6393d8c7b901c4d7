"""What a delivery says beside its message, and the results that a game leaves."""

from rollkeeper.v1.message_pb2 import PRIORITY_PROMPT
from tests.support.harness import said


async def latest(room, who):
    await room.heard()
    return [each for each in room.deliveries if each.account == room.account(who)][-1]


async def teams(room, names):
    found = {}
    for name in names:
        found.setdefault((await latest(room, name)).team.id, []).append(name)
    return list(found.values())


async def test_a_lasting_team_is_named_on_its_prompts_and_talk_until_its_people_change(stack, forum):
    room = forum
    names = ["Ana", "Bo", "Cy", "Dee"]
    await room.open("ctf", *names[:3])
    assert (await room.do("Dee", "join")).direct
    assert not (await room.do("Host", "start")).direct
    (first, second), _ = await teams(room, names)
    prompt = await latest(room, second)
    assert (prompt.message.priority, prompt.name, prompt.home) == (PRIORITY_PROMPT, second, room.address)
    assert (prompt.team.accounts, prompt.team.talk) == ([room.account(first), room.account(second)], "")

    assert said(await room.do(first, "team by relay")) == f"Sent to {second}."
    relayed = (await latest(room, second)).team
    assert said(await room.do(first, "in here", in_team_channel=True, game=room.code)) == ""
    in_channel = (await latest(room, second)).team
    assert (relayed.id, relayed.said_in_channel) == (prompt.team.id, False)
    assert (in_channel.id, in_channel.said_in_channel) == (prompt.team.id, True)
    assert "" != relayed.talk != in_channel.talk
    assert "public.feed_messages" not in await stack.tables_holding(room.account(first))

    await room.do("Zed", "status")
    await room.do("Host", f"sub {first} Zed")
    changed = (await latest(room, "Zed")).team
    assert changed.id != prompt.team.id
    assert changed.accounts == [room.account(second), room.account("Zed")]

    await room.do("Host", "abort")
    await room.heard()
    assert [each for each in room.deliveries if each.game_over] == [each for each in room.deliveries if each.room][-1:]
    assert await stack.sql("SELECT FROM views.results WHERE code = $1", room.code) == []


async def test_a_finished_game_leaves_a_result_for_each_person_which_a_bot_makes_unranked(stack, room):
    query = """
        SELECT name, won, ranked FROM views.results JOIN accounts USING (person) WHERE code = $1 ORDER BY seat
    """
    await room.start("hunger-games", "Ana", "Bo")
    view = await room.play_out()
    await room.heard()
    assert not any(each.HasField("team") for each in room.deliveries)
    assert list(map(tuple, await stack.sql(query, room.code))) == [(s.player.name, s.won, True) for s in view.seats]
    rollers = "SELECT DISTINCT name FROM views.rolls JOIN accounts USING (person) WHERE code = $1"
    assert {row[0] for row in await stack.sql(rollers, room.code)} == {"Ana", "Bo"}

    await room.open("classic", "Ana", "Bo")
    for line in ("addbot", "start", "modkill #3", "modkill Bo"):
        await room.say("Host", line)
    await room.hears("wins Classic!")
    assert [(name, ranked) for name, _, ranked in await stack.sql(query, room.code)] == [("Ana", False), ("Bo", False)]
    assert len(await stack.sql("SELECT FROM views.results WHERE code = $1", room.code)) == 2
