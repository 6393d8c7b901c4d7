"""The club's campaign of Schemes: its sheets, the staff's corrections, and a scheme that some are away from."""

from tests.compatibility.club import STAFF

FACTIONS = {"Blaze": "Villains", "Gale": "Heroes", "Tinker": "Heroes"}
# A scheme rolls dice only to order equal powers, so all are equal. The immunities make the battle last.
SHEET = "powers Destruction 3, Subdual 3; immunities Destruction 1, Subdual 1"


async def write_characters(club):
    for name, faction in FACTIONS.items():
        await club.do(name, f"character new {name}; faction {faction}; {SHEET}")
        await club.do(STAFF, f"approve {name}")
    await club.do_all(
        "hall",
        "Bo: character new Señora Niebla; faction Rogues; powers Obfuscation 4; traits Gadgeteer",
        *(f"Cy: character new {name}; faction Rogues; powers Speed 1" for name in ("Moth", "Titan", "Wisp")),
        *("Mod: approve Moth", "Mod: character edit Moth; powers Speed 2", "Mod: character give Moth to Dee"),
        *("Mod: reject Titan; too strong", "Mod: approve Wisp", "Cy: character retire Wisp"),
        "Mod: standings Heroes +29 for the flood",
        "Mod: defaults scheme max_rounds=4 window=off",
    )
    # The next entry releases Blaze from it.
    code = (await club.do("Blaze", "[SCHEME] The Quiet Job; goal: the silver; how: alone", "forum")).game
    await club.do(STAFF, f"{code} start", "forum")
    return code


async def start_scheme(club):
    code = (await club.do("Blaze", "[SCHEME] The Mint Job; goal: the gold; how: quietly", "forum")).game
    for who, line in [("Gale", "oppose"), ("Tinker", "oppose"), (STAFF, "start")]:
        await club.do(who, line, "forum", game=code)
    return code


async def go_away(club, code):
    """Gives the steps that show that both arrangements hold."""
    await club.do("Tinker", f"{code} Standing: Subdual against Blaze")
    await club.do("Gale", f"{code} Standin: Hal")
    return [
        ("Tinker", f"{code} orders", ["Subdual against Blaze"]),
        ("Hal", f"{code} Cover: Subdual against Blaze", []),
    ]
