import asyncio

import pytest

from rollkeeper.community.settings import PUBLIC
from rollkeeper.durations import SECOND
from rollkeeper.store.directory.admin_states import AdminStates, permissions_of
from rollkeeper.v1.gateway_pb2 import STAGE_ABORTED, STATUS_IGNORED, Mention
from rollkeeper.v1.office_pb2 import ROLE_HOST, ROLE_PLAYER, ROLE_STAFF
from tests.support.campaign import staff
from tests.support.harness import said, until

ALOUD = {"private": False}


async def refused(room, who, *lines, **fields):
    return {(await room.say(who, line, **fields)).code for line in lines}


async def who_is_out(room):
    return [seat.player.name for seat in (await room.view()).seats if seat.out]


async def role_in(stack, room, who):
    ((person,),) = await stack.sql("SELECT person FROM accounts WHERE account = $1", room.account(who))
    async with stack.database.connection() as connection:
        return (await permissions_of(connection, await AdminStates().of(connection, room.community), person)).role


async def test_an_unlisted_room_is_ignored_until_staff_enable_it(stack, forum):
    there = {"unlisted": True, **ALOUD}
    for line in (".join", ".nonsense", "/me in", "[SCHEME] A plot; goal: it; how: so"):
        assert (await forum.say("Ana", line, **there)).status == STATUS_IGNORED
    assert await refused(forum, "Ana", ".host classic", ".help", **there) == {"room_disabled"}
    assert await refused(forum, "Ana", "host classic", "roll", unlisted=True) == {"room_disabled"}
    assert not await stack.tables_holding(forum.address)
    assert await refused(forum, "Ana", ".enable", **there) == {"not_staff"}

    await forum.do("Mod", ".enable", staff=True, **there)
    await forum.do("Ana", ".host classic", **there)
    assert await refused(forum, "Mod", "disable", staff=True) == {"room_busy"}
    await forum.do("Ana", "abort")
    await staff(forum, "disable")
    assert await refused(forum, "Ana", ".host classic", **ALOUD) == {"room_disabled"}
    assert f"Mod disabled {forum.address} on test." in said(await staff(forum, "modlog"))


async def test_a_prefix_is_the_communitys_own_and_an_addressed_line_needs_none(forum):
    await staff(forum, "prefix !!")
    for line in (".host classic", "!host classic", "host classic"):
        assert (await forum.say("Ana", line, **ALOUD)).status == STATUS_IGNORED
    assert "`!!host GAME`" in said(await forum.say("Ana", "!!pl", **ALOUD))
    await forum.do("Ana", "!!host classic", **ALOUD)
    for who, line, addressed in (("Ana", "join", True), ("Bo", "!!join", True), ("Cy", "/me in", False)):
        await forum.do(who, line, addressed=addressed, **ALOUD)
    assert "Cy" in said(await forum.do("Ana", "!!pl"))
    assert "`!!join`" in await forum.heard()


async def test_a_rank_lets_someone_be_made_subhost_only_while_it_is_fresh(stack, forum):
    await staff(forum, "hosting staff")
    await forum.do("Mod", "host classic", staff=True)
    await forum.do("Bo", "roles", staff=True)
    aged = "UPDATE accounts SET vouched_at = vouched_at - interval '11 minutes' WHERE account = $1"
    await stack.sql(aged, forum.account("Bo"))
    reply = await forum.say("Mod", "subhost Bo", staff=True)
    assert (reply.code, "10 minutes" in said(reply)) == ("may_not_host", True)

    await forum.do("Bo", "roles", staff=True, sent_at_us=forum.client.now() + SECOND)
    await forum.do("Mod", "subhost Bo", staff=True)


async def test_roles_come_from_staff_or_from_ranks_and_decide_who_hosts(stack, forum):
    await staff(forum, "hosting host")
    assert await refused(forum, "Ana", "host classic", "queue join", "share K7QF2") == {"may_not_host"}
    assert await refused(forum, "Ana", "role Ana staff", "modlog", "public on", "ban Mod 1d no") == {"not_staff"}
    await staff(forum, "role ana host")
    await forum.do("Ana", "host classic")
    await forum.do("Bo", "join")
    assert await refused(forum, "Ana", "subhost Bo") == {"may_not_host"}
    assert await forum.heard("Ana") == "Staff have made you a host."

    await staff(forum, "maprole Game Masters staff")
    ranked = {"roles": ["voice", "game masters"]}
    await forum.do("Bo", "public on", **ranked)
    await forum.do("Bo", "abort", **ranked)
    assert said(await forum.do("Bo", "roles", **ranked)).splitlines() == [
        "You are staff here. Only hosts and staff may host.",
        'Staff: the rank "Game Masters" on test and whoever a platform vouches for.',
        "Hosts: Ana.",
        "Your ranks, for `maprole`: voice and game masters.",
    ]
    assert [await role_in(stack, forum, who) for who in ("Ana", "Bo")] == [ROLE_HOST, ROLE_STAFF]
    assert PUBLIC.of(await stack.database.run(lambda connection: AdminStates().of(connection, forum.community)))

    await staff(forum, "maprole game masters player")
    assert await role_in(stack, forum, "Bo") == ROLE_PLAYER
    assert await refused(forum, "Bo", "public off", **ranked) == {"not_staff"}
    assert [line.split(" ", 2)[2] for line in said(await staff(forum, "modlog")).splitlines()[1:]] == [
        'Mod mapped the rank "game masters" on test to player.',
        "Bo made the games public.",
        'Mod mapped the rank "Game Masters" on test to staff.',
        "Mod made Ana a host.",
        "Mod set hosting to host.",
    ]


@pytest.mark.parametrize(
    ("sanction", "code", "barred", "allowed"),
    [
        ("ban", "banned", ["join", "host ctf", "queue join", "roll", "team hi", "buy hat", "link"], ["pl", "queue"]),
        ("hostban", "hostbanned", ["host ctf", "queue join", "share K7QF2"], ["roll", "join"]),
        ("mute", "muted", ["team hi", "roll", "pick a, b", "dispute 1 why"], ["join", "queue join"]),
    ],
)
async def test_a_sanction_bars_what_it_should_until_it_is_lifted(forum, sanction, code, barred, allowed):
    await forum.open("classic")
    mention = Mention(text="@bo", account=forum.account("Bo"), name="Bo")
    await forum.do("Mod", f"{sanction} @bo 2 days for spam", staff=True, mentions=[mention])
    assert await refused(forum, "Bo", *barred) == {code}
    told = await forum.say("Bo", f".{barred[0]}", **ALOUD)
    assert (told.private, ': "for spam".' in said(told)) == (True, True)
    for line in allowed:
        await forum.do("Bo", line)
    assert f"Mod gave Bo a {sanction} of 2d: for spam" in said(await staff(forum, "modlog Bo"))

    await staff(forum, f"un{sanction} Bo")
    assert code not in await refused(forum, "Bo", barred[0])
    assert await refused(forum, "Mod", f"un{sanction} Bo", staff=True) == {"not_sanctioned"}
    assert await refused(forum, "Mod", f"{sanction} Mod 1h oops", staff=True) == {"is_staff"}
    assert "You are no longer" in await forum.heard("Bo")


async def test_a_ban_empties_a_seat_changes_no_first_answer_and_runs_out(forum):
    await forum.open("classic", "Ana", "Bo", "Dee")
    joining = forum.request("Cy", "join", id="once", sent_at_us=forum.client.now())
    first = await forum.client.send(joining)
    await forum.do("Host", "start")
    await staff(forum, "ban Cy 1h cheating")
    assert await until(lambda: who_is_out(forum)) == ["Cy"]
    assert await forum.client.send(joining) == first
    await forum.do("Eli", "pl")
    await staff(forum, "ban Eli 1h cheating")
    assert await refused(forum, "Host", "sub Ana Eli", "subhost Eli") == {"banned", "may_not_host"}

    await forum.do("Host", "abort")
    await forum.open("classic")
    await staff(forum, "ban Host 1s cheating")
    await forum.hears(f"A member of staff aborts game {forum.code}.")
    assert (await forum.view()).stage == STAGE_ABORTED

    async def hosts():
        return await refused(forum, "Host", "host classic") == {""}

    await until(hosts)


@pytest.mark.parametrize(
    ("who", "lines"), [("Mod", ["ban Cy 1h cheating"]), ("Cy", ["forget me", "forget me confirm"])]
)
async def test_a_seat_is_emptied_although_the_lobby_dies_after_the_commit(stack, forum, who, lines):
    await forum.start("classic", "Ana", "Bo", "Cy", "Dee")
    # The lobby reads this table before it sends a removal, and not to decide the command.
    async with stack.held_up("LOCK checkpoints"):
        for line in lines:
            await forum.do(who, line, staff=who == "Mod")
        stack.kill("lobby")
        assert await who_is_out(forum) == []
    await stack.removals_done()
    assert [seat.out for seat in (await forum.view()).seats] == [False, False, True, False]


async def test_a_ban_finds_a_seat_that_the_projector_has_yet_to_list(stack, forum):
    await forum.open("classic", "Ana")
    await forum.do("Cy", "pl")
    await forum.heard()
    with stack.frozen("projector"):
        joining = asyncio.create_task(forum.do("Cy", "join"))
        await until(lambda: stack.sql("SELECT FROM names WHERE code = $1 AND label = 'Cy'", forum.code))
        await staff(forum, "ban Cy 1h cheating")
        # Its reply waits for a listing that the removal may overtake.
        joining.cancel()
    await stack.removals_done()
    assert [seat.player.name for seat in (await forum.view()).seats] == ["Ana"]


async def test_a_ban_that_is_read_again_spares_what_was_joined_or_hosted_since(stack, forum):
    await forum.open("classic", "Ana", "Cy")
    before = await stack.sql("SELECT partition, position FROM checkpoints WHERE reader = 'removals'")
    await staff(forum, "ban Cy 1h cheating")
    await stack.removals_done()
    assert [seat.player.name for seat in (await forum.view()).seats] == ["Ana"]
    await staff(forum, "unban Cy")
    await forum.do("Cy", "join")
    hosted = (await forum.do("Cy", "host classic", room="another")).game

    await stack.removals_done()
    rewind = """
        UPDATE checkpoints c SET position = old.position
        FROM unnest($1::int[], $2::bigint[]) AS old (partition, position)
        WHERE reader = 'removals' AND c.partition = old.partition
    """
    await stack.sql(rewind, *zip(*before, strict=True))
    await stack.sql("NOTIFY removals")
    await stack.removals_done()
    assert [seat.player.name for seat in (await forum.view()).seats] == ["Ana", "Cy"]
    assert (await forum.client.game(hosted)).stage != STAGE_ABORTED
