"""What happens in the stored database before it is saved."""

import asyncio
import re

from rollkeeper.durations import MINUTE
from rollkeeper.engine.registry import games
from rollkeeper.store.eventlog.streams import SNAPSHOT_EVERY
from rollkeeper.v1.gateway_pb2 import STAGE_PLAYING, Note, PointsRecord
from tests.compatibility import history_by_hand as by_hand
from tests.compatibility import history_campaign as campaign
from tests.compatibility.club import STAFF, Club
from tests.support.board_games import ATTIC, army, one_hat
from tests.support.harness import said, until
from tests.unit.games.warband_files import rosters

PEOPLE = ["Ana", "Bo", "Cy", "Dee", "Zoë", "Gui", "Hal"]
THEMES = [game.id for game in games().values() if game.schema]
# Each game's options and number of players. They are short, and nobody is put out for the years that will pass.
TABLES = {
    "classic": ("alliance_time=10m round_time=10m idle_limit=never", 7),
    "hunger-games": ("round_time=10m golf=true lives=2 counter=true", 3),
    "ctf": ("round_time=10m max_rounds=6 idle_limit=never", 5),
    "scrolls": ("phase_time=10m storm_rounds=3 idle_limit=never", 2),
    "warband": ("step_time=10m max_turns=4 idle_limit=never", 2),
    **dict.fromkeys(THEMES, ("round_time=10m idle_limit=never", 3)),
    "spotlight": ("round_time=10m idle_limit=never roll_switch=true immunity=true hp=40", 3),
}
IN_PLAY = ["classic", "ctf", "scheme", "scrolls", "warband", *THEMES]
TYPED_ARMY = """\
Lamplighters
4 Linkman 16pts WS3 BS3 S3 T3 I3 A1 Ld7 Sv5+ | Lamp gun: 24in S4 AP5 rapid fire
Wickmaster 30pts WS4 A2 | Lamp gun | Snuffer: melee S+1 AP4 | Lucky charm
"""
ROSTER = rosters.zipped(rosters.as_xml(rosters.ROSTER))
SHOP = b"name,price,shape,colour\nBeret,37,cap,red\nPin,11,bow,blue\nTiara,500,crown,#ffcc00\n"
# Who asks, what, and what the answer must hold. A game's name in braces is the code of the finished one.
QUESTIONS = [
    ("Ana", "wallet", ["Beret", "112"]),
    ("Ana", "shop", ["Tiara", "500"]),
    ("Ana", "season", ["Winter"]),
    ("Ana", "scoring", ["17"]),
    ("Ana", "!queue", ["Dee", "Cy"]),
    (STAFF, "modlog Eve", ["Eve", "cheating"]),
    (STAFF, "roles", ["Bo", "Game Masters"]),
    (STAFF, "disputes {classic}", ["Ana", "it looks odd"]),
    (STAFF, "points log 2", ["tidying up"]),
    (STAFF, "defaults ctf", ["npc_until_round=2"]),
    ("Ana", "theme ht", ["Hidden Type", "example.org/ht"]),
    ("Ana", "alias", ["fast"]),
    (STAFF, "modlog Hal", ["Hidden Type"]),
    ("Ana", "{manual-with-tools} pl", ["Musical chairs"]),
    ("Ana", "top musical chairs all", ["Ana", "Bo"]),
    ("Cy", "block", ["Gui"]),
    ("Ana", "armies show Lamplighters", ["Wickmaster", "Snuffer", "Lucky charm"]),
    ("Bo", "armies show Night Watch", ["Bellman"]),
    ("Ana", "standings", ["Heroes", "29"]),
    ("Ana", "history", ["The Quiet Job"]),
    ("Ana", "schemes", ["The Mint Job"]),
]


async def live_through(club, far):
    """`far` is the community on a second platform. Gives the games' codes, and the steps that use what they hold."""
    await _earn_and_spend(club)
    await by_hand.stock_the_library(club)
    finished = await _finish_games(club) | await by_hand.finish_games(club)
    finished["unopposed"] = await campaign.write_characters(club)
    await _run_the_community(club, far, finished)
    in_play = dict(zip(IN_PLAY, await asyncio.gather(*(_half_play(club, game) for game in IN_PLAY)), strict=True))
    hosted, steps = await by_hand.half_play(club)
    steps += await campaign.go_away(club, in_play["scheme"])
    return {"finished": finished, "in play": in_play, "by hand": hosted, "next steps": steps}


async def _start(club, game, room, options=""):
    given, size = TABLES[game]
    code = (await club.do(STAFF, f"host {game} {given} {options}", room)).game
    for who in PEOPLE[:size]:
        await club.do(who, "join for luck", room, message_id=f"{room}-{who}")
    await club.do(STAFF, "start", room)
    return code


async def _earn_and_spend(club):
    files = [
        ("locations", ATTIC, ""),
        ("catalogue", one_hat(), ""),
        ("clothing", SHOP, ""),
        ("army", army("Moths"), "Cy"),
        ("army", ROSTER, "Bo"),
    ]
    await club.do_all("hall", "Bo: wallet", "Cy: wallet", f"Ana: armies add {TYPED_ARMY}")
    await club.do_all(
        "hall", "Ana: armies add Spare; 5 Cadet 9pts WS3 BS3 S3 T3 I3 A1 Ld7 Sv5+", "Ana: armies remove Spare"
    )
    for kind, content, owner in files:
        assert not (await club.client.import_data_file(club.community, kind, content, owner=owner)).faults
    await _start(club, "scrolls", "attic", "location=attic")
    for who, line in [("Ana", "start A1"), ("Bo", "start C3"), (STAFF, "modkill Bo")]:
        await club.do(who, line, "attic")
    await until(lambda: club.accepts("Ana", "buy Beret"))
    await club.do("Ana", "wear Beret")

    # Gui's winnings are taken back, by staff who had no part in the game.
    void = (await club.do("Hal", "host scrolls location=attic", "loft")).game
    await club.do_all("loft", "Gui: join", "Cy: join", "Hal: start", "Gui: start A1", "Cy: start C3", "Hal: modkill Cy")
    await until(lambda: club.accepts(STAFF, f"void {void} it was staged"))
    assert not await club.client.remove_data_file(club.community, "catalogue")


async def _finish_games(club):
    played = [game for game in games().values() if game.id in TABLES or game.demo]
    codes = await asyncio.gather(*(_finish(club, game) for game in played))
    return {game.id: code for game, code in zip(played, codes, strict=True)}


async def _finish(club, game):
    """Scrolls is played in a community of its own, so that its winnings change no wallet of the club's."""
    club = club if game.id in TABLES and game.id != "scrolls" else Club(club.client, game.id)
    code = await _start(club, game.id, game.id) if game.id in TABLES else await _start_demo(club, game)
    await club.play(code)
    return code


async def _start_demo(club, game):
    """With no window to join in, which a busy machine could miss. Only rounds that never close early are hurried."""
    has_window, code = any(option.name == "window" for option in game.options), ""
    speed = 28800 if game.id in ("megascheme", "event-battle") else 1
    await club.do(STAFF, f"defaults {game.id} speed={speed} max_rounds=3 {'window=off' * has_window}")
    for who, line, staff in (line for lines in game.demo for line in lines):
        if not line.startswith("defaults"):
            code = (await club.do(who, line, staff=staff)).game or code
    if has_window:
        await club.do(STAFF, "start")
    return code


async def _run_the_community(club, far, finished):
    await club.do("Eve", "wallet")
    # So many that the league's stream gets a snapshot.
    await asyncio.gather(*(club.do(STAFF, "points Hal +1") for _ in range(SNAPSHOT_EVERY)))
    ladder = [PointsRecord(name="Old Zoë", points=31, wins=2, games=9), PointsRecord(name="Ivo", points=8)]
    assert not (await club.client.import_points(club.community, ladder)).faults
    for line in (
        "role Bo host",
        "maprole Game Masters host",
        "ban Eve 3650d cheating",
        "public on",
        "defaults ctf npc_until_round=2",
        "points Cy +5 tidying up",
        "points claim Zoë as Old Zoë",
        "scoring survivor",
        "season new Winter",
        "scoring default",
        "scoring win=17 second=n-2 host=5 play=1",
        "points Gui, Hal +9",
        "points undo",
        "points Dee +3",
        "prefix !",
    ):
        await club.do(STAFF, line)
    await club.do("Ana", f"dispute {finished['classic']}-1 it looks odd")
    dice = (await club.do("Ana", "pick tea, café", message_id="1")).game
    await club.do_all(
        "hall", f"Bo: dispute {dice}-1 tea again", f"Mod: disputes {dice}", f"Mod: uphold {dice} it is fair"
    )
    await club.do(STAFF, "host manual", "hall")
    await club.do_all("hall", "Dee: queue join", "Mod: host Cy, Freeze Tag")

    offer = re.search(r"link \w{8}", said(await club.do("Ana", "link")))[0]
    await club.do("Ana", re.search(r"link confirm \w{8}", said(await far.do("Ana", offer)))[0])
    # It closes the wallet of whichever of them was merged into the other.
    await until(lambda: club.accepts("Ana", "buy Pin"))
    await club.do("Ana", "wear Beret")
    await far.do("Ana", "say good luck, all", "porch")
    await club.do("Fay", "forget me")
    await club.do("Fay", "forget me confirm")
    await club.client.write_note(Note(key="cursor", value="42", accounts=["Ana"]))


async def _half_play(club, game):
    """Into its second round, with an order given and another awaited for 10 minutes. A theme may have one round."""
    code = await campaign.start_scheme(club) if game == "scheme" else await _start(club, game, f"{game}-again")
    if game == "warband":
        await club.do_all("warband-again", "Ana: army Lamplighters", "Bo: army Night Watch")

    def is_at_rest(view):
        return any(seat.awaited for seat in view.seats) and view.due_at_us > club.client.now() + 5 * MINUTE

    await club.play(code, until=lambda view: view.round >= (1 if game in THEMES else 2) and is_at_rest(view))
    before = await club.client.game(code)
    await club.play(code, until=lambda view: view.seats != before.seats and is_at_rest(view))
    # By chance it may be over already.
    return code if (await club.client.game(code)).stage == STAGE_PLAYING else await _half_play(club, game)
