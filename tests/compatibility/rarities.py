"""Games in memory, with seeded dice, for the events that a club's few games cannot be counted on to have."""

from random import Random

from rollkeeper.engine.events import unpack
from rollkeeper.engine.view import view_for
from rollkeeper.games import schemes
from rollkeeper.scenario.sandbox import HOST
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.table_pb2 import Follow, Quarantine, TableCommand
from tests.compatibility.kinds import kinds_in
from tests.support import beacon_tables
from tests.support.tables import do, remind, signed_up, started
from tests.unit.games.schemes import support as campaign
from tests.unit.games.scrolls import support as scrolls

PLAYERS = ("Ana", "Bo", "Cy", "Dee", "Eli", "Fay")
# Each game's number of players, its options, and how many seeds are tried.
SEARCHED = {
    "classic": (6, {}, 3),
    "ctf": (5, {"max_rounds": 8}, 3),
    "hot-potato": (4, {"lives": 2}, 3),
    "exclusions": (4, {}, 3),
    "scrolls": (6, {"idle_limit": 0}, 40),
    "warband": (2, {"max_turns": 6, "length": 36, "pickups": True, "idle_limit": 0}, 4),
}


def rarities():
    """Return games by name, each with a kind of message that none of the others has. The longest are dropped first."""
    boxes = dict(_candidates())
    kinds = {name: kinds_in(box.events) for name, box in boxes.items()}
    for name in sorted(boxes, key=lambda name: -len(boxes[name].events)):
        if (own := kinds.pop(name)).difference(*kinds.values()):
            kinds[name] = own
    return {name: boxes[name] for name in kinds}


def _candidates():
    for script in SCRIPTS:
        if not (box := script()).table.over:
            do(box, HOST, "abort")
        yield script.__name__.strip("_").replace("_", "-"), box
    for game, (size, options, seeds) in SEARCHED.items():
        for seed in range(seeds):
            yield f"{game}-{seed}", _played_carelessly(started(game, PLAYERS[:size], seed=seed, **options), seed)
    for seed in range(5):
        yield f"scheme-{seed}", _played_carelessly(campaign.demo(schemes.SCHEME, seed), seed)


def _played_carelessly(box, seed):
    """Mostly as bots would, but at times with any of the buttons, or not at all."""
    random = Random(seed)
    while not box.table.over:
        phase = box.table.phase.number
        for seat in box.game.waiting_for(box.table):
            if box.table.phase.number != phase or box.table.over or (whim := random.random()) < 0.05:
                continue
            view = view_for(box.game, box.table, seat)
            if whim < 0.3 and view.choices:
                box.order(seat, unpack(random.choice(view.choices).order))
            else:
                for order in box.game.bot(view, random):
                    box.order(seat, order)
        if box.table.phase.number == phase and not box.table.over:
            box.run_out_the_clock()
    return box


def _say(box, *lines):
    for each in lines:
        if each == "deadline":
            box.run_out_the_clock()
        else:
            who, _, line = each.partition(": ")
            do(box, HOST if who == "Host" else who, line)
    return box


def _hosts_commands():
    box = _say(signed_up("classic"), "Host: addbot", "Host: autostart 1m", "deadline", "Host: extend 1m")
    remind(box)
    _say(box, "Host: pause", "Host: resume", "Host: sub Dee Eli", "Host: subhost Fay", "Host: close", "Host: share")
    # The last of these rooms finds no place.
    for room in range(8):
        box.apply(Command(table=TableCommand(follow=Follow(room=f"room {room}", claim=1))))
    box.apply(Command(table=TableCommand(quarantine=Quarantine())))
    return box


def _quarrels():
    box = _say(started("classic", idle_limit=0), "Ana: ally Bo", "Bo: ally Ana", "deadline")
    _say(box, "Ana: betray", "Ana: loyal", "Ana: attack Cy", "Bo: attack Dee", "deadline")
    return _say(box, "Ana: betray", "Bo: betray", "deadline")


def _last_alliance():
    box = started("classic")
    return _say(box, "Ana: ally Bo, Cy", "Bo: ally Ana, Cy", "Cy: ally Ana, Bo", "Dee: solo", "Dee: leave")


def _renamed_npc():
    box = started("ctf", PLAYERS[:3])
    for who in PLAYERS[:3]:
        box.say(who, "npc rename Rex")
    return _say(box, "deadline")


def _lapsed_opening():
    box = _say(campaign.battle(oppose=["Bo", "Cy"], sheets={"Ana": campaign.sheet("Destruction 2")}))
    _say(box, "Ana: Action: Destruction against Bo", "deadline")
    return _say(box, "Ana: Action: take opening", "Bo: leave", "deadline")


def _own_win():
    box = started("manual")
    return _say(box, "Host: subhost Ana", "Ana: win Ana")


def _skipped_beacon():
    box = beacon_tables.closing()
    box.go_late()
    box.skip()
    return box


def _bot_put_out():
    return _say(signed_up("scrolls", ["Ana"]), "Host: addbot", "Host: start", "Host: modkill #2")


def _spoilt_move():
    box = scrolls.drawn("1 . 2 . . .", Ana=scrolls.holding("Gust"), Bo={"speed": 4})
    return scrolls.act(box, Bo="move B1", Ana="use at C1; move B1")


def _terrain_and_a_stop():
    box = _say(started("warband", PLAYERS[:2]), "Ana: army Thorn Runners", "Bo: army Mire Hounds")
    march = "move all toward flag; done"
    for line in ("place pond at 24,18", "pass", "deploy", "deploy", march, march):
        do(box, campaign.names(box, box.game.waiting_for(box.table))[0], line)
    while not box.table.play.by_itself:
        do(box, campaign.names(box, box.game.waiting_for(box.table))[0], "done")
    return _say(box, "Ana: stop", "Bo: stop")


def _unopposed():
    return _say(campaign.scheme(), "deadline")


def _away():
    box = _say(campaign.battle(), "Host: spoils A statue (standing +2) | A favour")
    _say(box, "Ana: Standing: Destruction against Bo", "Bo: Standin: Cy", "Cy: Cover: Speed against Ana", "Cy: leave")
    _say(box, "Dee: Arrive supporting", *["deadline"] * 4)
    return _say(box, "Ana: vote 1")


def _arrivals_in_a_fight():
    box = _say(campaign.fight(), "Cy: Arrive Ana", "Bo: DECLINE")
    return _say(box, "Dee: Arrive Bo", "Ana: ACCEPT", "Bo: ACCEPT", "deadline")


def _fronts():
    box = _say(campaign.megascheme(4, 4, 1, max_rounds=1), "C01: Fallback: none", "Ana: Name: The Blackout")
    return _played_carelessly(_say(box, "Ana: Teammates: A02, A03", "deadline"), 0)


def _downgraded():
    return _say(campaign.megascheme(4, 1), "deadline")


SCRIPTS = (
    _hosts_commands,
    _quarrels,
    _last_alliance,
    _renamed_npc,
    _lapsed_opening,
    _own_win,
    _skipped_beacon,
    _bot_put_out,
    _spoilt_move,
    _terrain_and_a_stop,
    _unopposed,
    _away,
    _arrivals_in_a_fight,
    _fronts,
    _downgraded,
)
