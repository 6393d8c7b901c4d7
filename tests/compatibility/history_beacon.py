"""What happens once the club has turned the beacon on, in a new run of its database."""

from tests.compatibility.club import STAFF
from tests.support.harness import until


async def start_without_it(club):
    code = (await club.do(STAFF, "host hunger-games round_time=10m", "before")).game
    await club.do_all("before", "Ana: join", "Bo: join", "Cy: join", "Mod: start")
    return code


async def finish_games(club, interrupted):
    """`interrupted` gets fresh dice, and takes up the beacon. A theme's secret draws wait for it too."""
    code = (await club.do(STAFF, "host anonymous round_time=10m", "lighthouse")).game
    await club.do_all("lighthouse", "Ana: join", "Bo: join", "Cy: join", "Mod: start")
    for each in (interrupted, code):
        await club.play(each)
    return {"interrupted": interrupted, "beacon": code}


async def leave_waiting(club, relay):
    """Only two of the four fight, so the game goes on whatever the round brings."""
    code = (await club.do("Gui", "host hunger-games round_time=10m idle_limit=never", "harbour")).game
    await club.do_all("harbour", "Ana: join", "Bo: join", "Cy: join", "Dee: join", "Gui: start", "Ana: attack Bo")
    relay.mode = "down"
    await club.do("Gui", "close", "harbour")
    # Nothing more is logged after that, so the backup and the dump agree.
    await until(lambda: club.is_late(code))
    return {"code": code, "round": (await club.client.game(code)).beacon_wait.round, "beacon": str(relay.beacon)}
