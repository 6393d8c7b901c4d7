import pytest

from rollkeeper.v1 import gateway_pb2 as pb
from tests.platforms.driver import PATIENCE, order_through_silence, saw, sees
from tests.platforms.irc.world import BOT, ROOM
from tests.support.harness import command, until

pytestmark = [pytest.mark.platforms, pytest.mark.timeout(900)]


async def test_me_in_joins_and_someone_without_an_account_is_told_once(venues):
    venue = await venues("irc")
    (ana,) = await venue.users("Ana")
    guest = await venue.place.guest("Guest")
    await venue.host(ana, "ctf")
    for line in ("/me in", ".join"):
        await guest.say(line)
    await ana.say("/me in")
    await venue.when(lambda view: view.seat, ana)
    await sees(guest, "you need an account", "private")
    await sees(guest, "1 player.", "room")
    assert len(saw(guest, "you need an account")) == len((await venue.view()).seats) == 1


async def test_a_secret_follows_the_account_and_never_goes_to_whoever_took_the_nick_unseen(venues):
    venue = await venues("irc")
    ana, bo, cy, dee = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.host(ana, "ctf")
    await venue.join(*users)
    await sees(dee, "", "private")
    for leaver in (bo, cy):
        await leaver.do(f"PART {ROOM}")
    await bo.rename("Robert")
    await ana.rename("Anita")
    strangers = [await venue.place.guest(nick, joins=False) for nick in ("Bo", "Ana")]

    await ana.say(".start")
    for user in (ana, cy, dee):
        await sees(user, "round 1.", "private")
    await sees(ana, "Bo, my private messages do not reach you.", "room")
    await bo.whisper("defend")
    await sees(bo, "defend", "private")
    assert not [stranger.seen for stranger in strangers if stranger.seen]


async def test_a_team_channel_is_locked_outlives_a_lost_connection_and_is_closed_with_the_game(venues):
    # At the default rate, since a team's channel takes the commands that count most towards a flood.
    venue = await venues("irc", lines_per_second=1)
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.begin("ctf round_time=10m", *users)
    mate = await venue.teammate(ana, users)
    enemy = next(user for user in users if user not in (ana, mate))
    for user in users:
        await sees(user, "your team's channel", "team")
    await enemy.do(f"JOIN {ana.team}", "473")

    await venue.place.cut_bot_off()
    await venue.bot.logs("connected", times=2)
    await ana.whisper("team still here")
    await sees(mate, "still here", "team")

    await ana.say(".abort")
    await venue.when(lambda view: view.stage == pb.STAGE_ABORTED)
    await until(lambda: (BOT, ["PART", ana.team]) in ana.lines, PATIENCE)


async def test_no_deadline_passes_while_the_connection_is_silent(venues):
    venue = await venues("irc")
    ana, *_ = users = await venue.users("Ana", "Bo", "Cy", "Dee")
    await venue.begin("ctf round_time=10s", *users)
    await order_through_silence(venue, ana, venue.place.reachable)


async def test_only_staff_bring_the_bot_to_a_channel_and_its_ops_are_not_staff(venues):
    venue = await venues("irc")
    ana, moderator = await venue.place.user("Ana"), await venue.place.user("Mo", staff=True)
    for line in ("JOIN #mine", "JOIN #side"):
        await ana.do(line)
    await ana.do(f"INVITE {BOT} #mine", "341")
    await moderator.do("JOIN #side")
    await ana.do("MODE #side +o Mo")
    await moderator.do(f"INVITE {BOT} #side", "341")
    await until(lambda: (BOT, ["JOIN", "#side"]) in ana.lines, PATIENCE)
    assert (BOT, ["JOIN", "#mine"]) not in ana.lines

    await ana.do("PRIVMSG #side :.enable")
    await sees(ana, "Only staff")


async def test_doctor_finds_all_well_and_upsets_no_running_adapter(venues):
    venue = await venues("irc")
    (ana,) = await venue.users("Ana")
    status, output = await command("doctor", env=venue.env)
    assert status == 0, output
    assert "Can join #games and speak there." in output
    assert "Can make team channels." in output
    assert not ana.seen
    await ana.whisper("rules G-1")
    await sees(ana, "fair die", "private")
    assert len(venue.bot.logged("connected")) == 1


async def test_doctor_gives_the_cure_for_each_channel(venues):
    venue = await venues("irc", start=False, settings={"rooms": [ROOM, "#invited", "#banned", "games"]})
    for line in (f"MODE {ROOM} +m", "JOIN #invited", "MODE #invited +i", "JOIN #banned", "MODE #banned +b Ref*"):
        await venue.place.founder.do(line)
    status, output = await command("doctor", env=venue.env)
    assert status == 1
    for cure in ("FLAGS #games referee +V", "/mode #invited +I", "/mode #banned -b", "games is not a channel"):
        assert cure in output


async def test_a_limit_on_targets_is_logged_with_its_cure_and_a_voice_lifts_it(venues):
    venue = await venues("irc")
    venue.place.most_targets = 1
    ana, bo = await venue.users("Ana", "Bo")
    await ana.whisper("rules G-1")
    await sees(ana, "fair die", "private")
    await bo.whisper("rules G-1")
    await venue.bot.logs("the network limits how many people the bot writes to")
    assert "+V" in venue.bot.logged("the network limits how many people the bot writes to")[0]["cure"]
    await venue.place.founder.do(f"MODE {ROOM} +v {BOT}")
    await sees(bo, "fair die", "private")


async def test_doctor_asks_for_a_voice_until_the_bot_has_one(venues):
    venue = await venues("irc")
    status, output = await command("doctor", env=venue.env)
    assert (status, "Has no voice in #games" in output, "FLAGS #games referee +V" in output) == (0, True, True)

    await give_voice(await venue.place.user("Ana", staff=True))
    _, output = await command("doctor", env=venue.env)
    assert "Has a voice in #games" in output


async def give_voice(op):
    for line in (f"REGISTER {ROOM}", f"FLAGS {ROOM} referee +V"):
        await op.do(f"PRIVMSG ChanServ :{line}")
    await until(lambda: any(who == "ChanServ" and "Flags for" in words[-1] for who, words in op.lines))


async def test_a_wrong_password_or_a_port_without_tls_is_named(venues):
    venue = await venues("irc", start=False)
    variable = next(name for name in venue.env if name.endswith("_PASSWORD"))
    for arguments in (["doctor"], ["adapter", venue.adapter.name]):
        status, output = await command(*arguments, env=venue.env | {variable: "wrong"})
        assert status != 0
        assert variable in output

    venue = await venues("irc", start=False, settings={"tls": "yes"})
    status, output = await command("doctor", env=venue.env)
    assert status == 1
    assert "Check `server`, `port` and `tls`" in output
    venue.place.breaches.clear()


async def test_the_bot_signs_in_over_tls_and_speaks_in_a_moderated_channel_by_the_cure_that_doctor_gives(venues):
    venue = await venues("irc", start=False, tls=True)
    ana = await venue.place.user("Ana", staff=True)
    await give_voice(ana)
    await ana.do(f"MODE {ROOM} +m")
    await (await venue.launch()).logs("connected")
    await venue.host(ana, "ctf")


@pytest.mark.parametrize(
    ("certificate", "words"), [("", "its certificate is not trusted"), ("absent.pem", "No certificate can be read")]
)
async def test_a_certificate_that_is_not_trusted_is_refused(venues, certificate, words):
    venue = await venues("irc", start=False, tls=True, settings={"certificate": certificate})
    status, output = await command("doctor", env=venue.env)
    assert status == 1
    assert words in output
    assert "`certificate` to" in output


async def test_a_network_without_accounts_is_refused(venues):
    venue = await venues("irc", start=False, accounts=False)
    status, output = await command("doctor", env=venue.env)
    assert status == 1
    assert "This network has no accounts" in output
