"""Steps that many tests of a campaign share."""

SHEET = "faction Heroes; powers Subdual 2, Speed 1"


async def staff(room, line):
    return await room.do("Mod", line, staff=True)


async def with_characters(room, *names, sheet=SHEET, owner=None):
    for name in names:
        await room.do(owner or name, f"character new {name}; {sheet}")
        await staff(room, f"approve {name}")


async def scheme_by(room, starter, rest=""):
    room.code = (await room.do(starter, f"[SCHEME] A plot; goal: the city; how: quietly{rest}")).game
    return room.code
