"""What happens in the stored database before it is saved."""

import asyncio
import re

from rollkeeper.engine.registry import games
from rollkeeper.v1.gateway_pb2 import STAGE_PLAYING, Note
from tests.compatibility.club import STAFF, Club
from tests.support.board_games import ATTIC, army, one_hat
from tests.support.harness import said, until

PEOPLE = ["Ana", "Bo", "Cy", "Dee", "Zoë", "Gui", "Hal"]
# Each game's options and number of players. They are short, and nobody is put out for the years that will pass.
TABLES = {
    "classic": ("alliance_time=1h round_time=1h idle_limit=never", 7),
    "hunger-games": ("round_time=1h", 3),
    "ctf": ("round_time=1h max_rounds=6 idle_limit=never", 5),
    "scrolls": ("phase_time=1h storm_rounds=3 idle_limit=never", 2),
    "warband": ("step_time=1h max_turns=4 idle_limit=never", 2),
}
IN_PLAY = ["classic", "ctf", "scheme", "scrolls", "warband"]
FACTIONS = {"Blaze": "Villains", "Gale": "Heroes", "Tinker": "Heroes"}
# A scheme rolls dice only to order equal powers, so all are equal. The immunities make the battle last.
SHEET = "powers Destruction 3, Subdual 3; immunities Destruction 1, Subdual 1"
SHOP = b"name,price,shape,colour\nBeret,37,cap,red\nTiara,500,crown,#ffcc00\n"
# Who asks, what, and what the answer must hold. A game's name in braces is the code of the finished one.
QUESTIONS = [
    ("Ana", "wallet", ["Beret", "123"]),
    ("Ana", "shop", ["Tiara", "500"]),
    ("Ana", "season", ["Winter"]),
    ("Ana", "scoring", ["17"]),
    ("Ana", "!queue", ["Dee"]),
    (STAFF, "modlog Eve", ["Eve", "cheating"]),
    (STAFF, "roles", ["Bo", "Game Masters"]),
    (STAFF, "disputes {classic}", ["Ana", "it looks odd"]),
    (STAFF, "points log", ["tidying up"]),
    (STAFF, "defaults ctf", ["npc_until_round=2"]),
]


async def live_through(club, far):
    """`far` is the community on a second platform. Gives the codes of the games, finished and then in play."""
    await _earn_and_spend(club)
    finished = await _finish_games(club)
    await _run_the_community(club, far, finished["classic"])
    return finished, {game: await _half_play(club, game) for game in IN_PLAY}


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
    ]
    await club.do("Cy", "wallet")
    for kind, content, owner in files:
        assert not (await club.client.import_data_file(club.community, kind, content, owner=owner)).faults
    await _start(club, "scrolls", "attic", "location=attic")
    for who, line in [("Ana", "start A1"), ("Bo", "start C3"), (STAFF, "modkill Bo")]:
        await club.do(who, line, "attic")

    async def bought():
        return not (await club.say("Ana", "buy Beret")).code

    await until(bought)
    await club.do("Ana", "wear Beret")
    assert not await club.client.remove_data_file(club.community, "catalogue")


async def _finish_games(club):
    """Scrolls is among them, in a community of its own, so that its winnings change no wallet of the club's."""
    codes = {}
    for game in games().values():
        own = Club(club.client, game.id)
        if game.id in TABLES:
            codes[game.id] = await _start(player := own if game.id == "scrolls" else club, game.id, game.id)
            await player.play(codes[game.id])
        elif game.demo:
            for lines in game.demo:
                replies = await asyncio.gather(*(own.do(who, line, staff=staff) for who, line, staff in lines))
                codes[game.id] = replies[0].game or codes.get(game.id)
            await own.play(codes[game.id])

    codes["manual"] = (await club.do(STAFF, "host manual Charades", "stage")).game
    for who, line in [("Ana", "join"), ("Fay", "join"), (STAFF, "start"), (STAFF, "roll 2d6"), (STAFF, "win Fay")]:
        await club.do(who, line, "stage")
    return codes


async def _run_the_community(club, far, disputed):
    await club.do("Eve", "wallet")
    for line in (
        "role Bo host",
        "maprole Game Masters host",
        "ban Eve 3650d cheating",
        "public on",
        "defaults ctf npc_until_round=2",
        "points Cy +5 tidying up",
        "season new Winter",
        "scoring win=17 play=1",
        "points Dee +3",
        "prefix !",
    ):
        await club.do(STAFF, line)
    await club.do("Ana", f"dispute {disputed}-1 it looks odd")
    await club.do("Ana", "pick tea, café", message_id="1")
    await club.do(STAFF, "host manual", "hall")
    await club.do("Dee", "queue join")

    offer = re.search(r"link \w{8}", said(await club.do("Ana", "link")))[0]
    await club.do("Ana", re.search(r"link confirm \w{8}", said(await far.do("Ana", offer)))[0])
    await club.do("Fay", "forget me")
    await club.do("Fay", "forget me confirm")
    await club.client.write_note(Note(key="cursor", value="42", accounts=["Ana"]))

    for name, faction in FACTIONS.items():
        await club.do(name, f"character new {name}; faction {faction}; {SHEET}")
        await club.do(STAFF, f"approve {name}")
    await club.do("Bo", "character new Señora Niebla; faction Rogues; powers Obfuscation 4; traits Gadgeteer")


async def _half_play(club, game):
    """Into its second round, with an order given and another awaited."""
    if game == "scheme":
        await club.do(STAFF, "defaults scheme max_rounds=4 window=off", "forum")
        code = (await club.do("Blaze", "[SCHEME] The Mint Job; goal: the gold; how: quietly", "forum")).game
        for who, line in [("Gale", "oppose"), ("Tinker", "oppose"), (STAFF, "start")]:
            await club.do(who, line, "forum", game=code)
    else:
        code = await _start(club, game, f"{game}-again")

    await club.play(code, until=lambda view: view.round >= 2)
    before = await club.client.game(code)
    await club.play(code, until=lambda view: view.seats != before.seats)
    # By chance it may be over already.
    return code if (await club.client.game(code)).stage == STAGE_PLAYING else await _half_play(club, game)
