"""One table across real servers, and an operator's first evening."""

import asyncio
import re
import secrets
import signal
from itertools import permutations

import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.ctf_pb2 import CtfView
from rollkeeper_local.home import Home
from tests.platforms.driver import PATIENCE, play_out, saw, sees
from tests.support.harness import ROLLKEEPER, clean_environment, command, until

pytestmark = [pytest.mark.platforms, pytest.mark.timeout(1800)]


async def test_capture_the_flag_is_played_across_showdown_irc_and_matrix(venues):
    community = f"club-{secrets.token_hex(4)}"
    showdown, irc, matrix = [await venues(each, community=community) for each in ("showdown", "irc", "matrix")]
    seating = {"Ana": showdown, "Bo": showdown, "Cy": irc, "Dee": irc, "Eli": matrix, "Fay": matrix}
    ana, _, cy, _, eli, _ = players = {await venue.place.user(name): venue for name, venue in seating.items()}

    await showdown.host(ana, "ctf round_time=20m")
    code = irc.code = matrix.code = showdown.code
    await ana.say(".share")
    await sees(ana, f"share {code}", "room")
    for user in (cy, eli):
        await user.say(f".share {code}")
        await sees(user, "commitment", "room")
    for user, venue in players.items():
        await venue.join(user)

    # Cy has a seat through IRC, so the same person gets none through Matrix.
    cy_elsewhere = await matrix.place.user("Cyril")
    await cy_elsewhere.whisper("link")
    offer = re.search(r"link (\w{6,})", (await sees(cy_elsewhere, "link ", "private")).text)
    await cy.whisper(f"link {offer[1]}")
    confirmation = re.search(r"link confirm \w{8}", (await sees(cy, "link confirm", "private")).text)
    await cy_elsewhere.whisper(confirmation[0])
    await matrix.when(lambda view: view.seat, cy_elsewhere)
    await cy_elsewhere.say(".join")
    await sees(cy_elsewhere, "You already have seat")

    await ana.say(".start")
    view = await showdown.when(lambda view: view.stage == pb.STAGE_PLAYING)
    sides = {each.seat: each.team for each in CtfView.FromString(view.detail.value).members}
    teams = {user: sides[(await venue.view(user)).seat] for user, venue in players.items()}
    # Each has a teammate on another platform, so talk both leaves and reaches all three.
    talk = {user: f"word from {name}" for user, name in zip(players, seating, strict=True)}
    for user in players:
        await user.whisper(f"team {talk[user]}")
    for speaker, listener in permutations(players, 2):
        if teams[speaker] == teams[listener]:
            await sees(listener, talk[speaker])

    view = await play_out(players)
    assert (view.stage, len(view.seats)) == (pb.STAGE_FINISHED, 6)
    assert not any(seat.modkilled for seat in view.seats)
    (winner,) = (seat.player.name for seat in view.seats if seat.won)
    for user in players:
        await sees(user, f"{winner} wins Capture the Flag!", "room")
        assert not [other for other in players if teams[other] != teams[user] and saw(user, talk[other])]
        assert not saw(user, "word from", "room")
    assert verify(read_bundle(await irc.client.export(code))).rolls > 0


async def test_an_operator_goes_from_a_password_to_a_first_game(worlds, servers, tmp_path):
    async with (await worlds("irc")).place() as place:
        env = clean_environment(
            ROLLKEEPER_HOME=str(tmp_path),
            ROLLKEEPER_DATABASE_URL=await servers.new_database(),
            ROLLKEEPER_BROKER_URL=servers.broker_url,
            ROLLKEEPER_LISTEN=f"127.0.0.1:{Home(tmp_path).port('gateway')}",
        )
        given = {key: ",".join(value) if isinstance(value, list) else value for key, value in place.settings.items()}
        answers = [word for key, value in given.items() for word in ("--set", f"{key}={value}")]
        status, output = await command("init", "irc", *answers, env=env | {"ROLLKEEPER_IRC_PASSWORD": "wrong"})
        assert (status, "FAIL" in output, "ROLLKEEPER_IRC_PASSWORD" in output) == (1, True, True), output

        env["ROLLKEEPER_IRC_PASSWORD"] = place.secrets["password"]
        up = await asyncio.create_subprocess_exec(*ROLLKEEPER, "up", env=env, stdout=asyncio.subprocess.PIPE)
        try:
            await up.stdout.readuntil(b"Its adapters are irc.")
            await until(place.bot_is_listening, PATIENCE)
            ana = await place.user("Ana")
            for line, answer in (
                (".host hunger-games", "is hosting"),
                (".addbot 3", "3 players"),
                (".start", " wins "),
            ):
                await ana.say(line)
                await sees(ana, answer, "room")
            status, output = await command("doctor", env=env)
            assert (status, "It is connected" in output) == (0, True), output
        finally:
            up.send_signal(signal.SIGINT)
            await up.communicate()
        assert place.secrets["password"] not in (tmp_path / "rollkeeper.toml").read_text()
        assert not place.breaches
