"""Games that are hosted by hand, rolls by hand, the library of themes, and talk."""

from tests.compatibility.club import STAFF
from tests.support.harness import until

NOTATION = ["4d6kh3", "1d20+5 adv", "6d10>=7", "1-100", "(2d6+1)*2", "4dF", "3d6!"]
# The words that were told in private.
TOLD = "meet me at the café"
# Those of all the games that are hosted by hand.
TITLES = ["Charades", "Manual Game", "Musical chairs", "Sardines"]


async def stock_the_library(club):
    await club.do_all(
        "hall",
        "Mod: themes add Hidden Type; about: Each has a secret type.; link: https://example.org/ht; also: ht",
        "Mod: themes add Pâté Race",
        "Mod: themes add Tag",
        "Mod: themes edit Tag; name: Freeze Tag",
        "Mod: alias fast host hg round_time=30s",
    )


async def finish_games(club):
    plain = (await club.do(STAFF, "host manual Charades", "stage")).game
    await club.do_all("stage", "Ana: join", "Fay: join", "Mod: start", "Mod: roll 2d6", "Mod: win Fay")

    # A granted turn, with every tool.
    await club.do(STAFF, "host Hal, ht", "green room")
    tools = (await club.do("Ana", "join", "green room")).game
    await club.do_all(
        "green room",
        *("Bo: join", "Cy: join", "Gui: join", "Gui: leave", "Hal: start", "Hal: add Dee"),
        *("Hal: settheme Musical chairs", "Hal: hp all 50", "Hal: hp Ana -5, Bo -10", "Hal: note Ana has the idol"),
        *("Hal: setteam Ana, Bo Red", "Ana: team stay close", "Hal: elim Cy", "Hal: revive Cy", "Hal: undo"),
        *("Hal: timer 1h", "Hal: timer off", "Hal: collect", "Hal: collect off", "Hal: collect 1h"),
        *("Ana: submit rock", "Bo: submit paper", "Dee: submit scissors", "Hal: reveal"),
        *("Hal: allowroll Red", "Hal: pick", "Hal: shuffle a, b, c", "Hal: randtheme"),
        *(f"Ana: roll {each}" for each in NOTATION),
        "Hal: share",
    )
    await club.do(STAFF, f"share {tools}", "wings")
    await until(lambda: club.accepts(STAFF, "unshare", "wings"))
    await club.do("Hal", "win Ana second Bo third Dee", "green room")

    await until(lambda: club.accepts(STAFF, f"{tools} rematch", "encore"))
    await club.do(STAFF, "abort", "encore")
    return {"manual": plain, "manual-with-tools": tools}


async def half_play(club):
    """One sealed choice is in. Gives the game's code, and the steps that end it."""
    code = (await club.do(STAFF, "host manual Sardines", "cellar")).game
    await club.do_all(
        "cellar",
        *("Ana: join", "Bo: join", "Cy: join", "Mod: start", "Mod: hp all 45", "Mod: note Bo has the torch"),
        *("Mod: allowroll Bo", "Mod: elim Cy", "Mod: collect", "Ana: submit under the stairs"),
        *(f"Ana: tell Bo {TOLD}", "Bo: reply gladly", "Cy: block Gui"),
    )
    return code, [
        ("Ana", f"{code} orders", ["under the stairs"]),
        ("Bo", f"{code} submit in the attic", []),
        (STAFF, f"{code} reveal", []),
        (STAFF, f"{code} undo", []),
        ("Bo", f"{code} roll 4d6kh3", []),
        ("Bo", f"{code} pl", ["Sardines", "45", "has the torch"]),
        (STAFF, f"{code} win Cy second Ana", []),
    ]
