"""Describing squads, terrain and orders in plain words. All is worked out from the data, which anyone may add to."""

from typing import Final

from rollkeeper.games.warband.armies import size_of
from rollkeeper.games.warband.geometry import INCH, inches
from rollkeeper.games.warband.pieces import COLOURS, label
from rollkeeper.games.warband.tasks import Task, Verb
from rollkeeper.messages import counted
from rollkeeper.v1 import warband_pb2 as pb
from rollkeeper.v1.warband_pb2 import WarbandWeapon as Weapon

HOW_TO_PLAY: Final = (
    "Carry the enemy's flag to your base, while your own flag is there too. A model takes a flag by walking past it.",
    "A turn has three steps. First each side moves, up to 6 inches a model: start with `move all toward flag`, "
    "and then `done`, which carries out your orders.",
    "Next each side shoots (`shoot all at nearest`), and then charges (`charge all`). Models that touch fight by "
    "themselves. A step in which you can do nothing is skipped.",
    "Those three orders stand, and run by themselves until something happens. `stop` takes over at any time.",
    "Kill a carrier, and its flag drops. The dead sit out a turn, and then roll to return at home.",
)
_GUNS: Final = {
    Weapon.TYPE_ASSAULT: "fire {} inches, even on the run",
    Weapon.TYPE_RAPID_FIRE: "fire {} inches, best when standing still",
    Weapon.TYPE_HEAVY: "fire {} inches, but only when standing still",
    Weapon.TYPE_PISTOL: "have pistols that reach {} inches",
}
_COVER: Final = {2: "5 in 6", 3: "2 in 3", 4: "1 in 2", 5: "1 in 3", 6: "1 in 6"}


def inches_away(length: int) -> str:
    whole = round(length / INCH)
    return f"{whole} inches" if whole > 1 else "an inch"


def squad_in_words(army: pb.WarbandArmy, *, briefly: bool = False) -> str:
    """Describe a squad by its commonest model."""
    usual = max(army.profiles, key=lambda profile: profile.count)
    # The chance that a hit of strength 3 kills, in 36ths, near enough.
    frailty = max(0, 6 - usual.toughness) * ((usual.save or 7) - 1)
    body = "very hard to kill" if frailty <= 4 else "hard to kill" if frailty <= 8 else "easily killed"
    gun = next((weapon for weapon in usual.weapons if weapon.type != Weapon.TYPE_MELEE), None)
    guns = _GUNS[gun.type].format(inches(gun.range)) if gun else "have no guns"
    guns += ", but aim badly" if gun and usual.ballistic_skill <= 2 else ""
    might = usual.weapon_skill + usual.strength + 2 * usual.attacks
    fight = "strong" if might >= 10 else "fair" if might >= 9 else "weak"
    squad = f"{counted(size_of(army), 'model')}, {body}"
    if briefly:
        return f"{squad}, {f'{inches(gun.range)}-inch' if gun else 'no'} guns"
    return f"{squad}. They {guns}, and are {fight} in a fight."


def terrain_in_words(kind: pb.WarbandTerrain.Type) -> str:
    traits = (
        ("no way through", kind.impassable),
        ("slow to climb", kind.fence),
        ("slow", kind.difficult and not kind.fence),
        ("blocks sight", kind.blocks_sight),
        (f"stops {_COVER.get(kind.cover)} shots", kind.cover),
        (counted(kind.levels, "upper floor"), kind.levels),
    )
    return ", ".join(words for words, applies in traits if applies) or "no effect"


def task_in_words(task: Task, side: int) -> str:
    """Say what a task has its models do, as in `head for the Blue flag`."""
    aim = _aim_in_words(task, side)
    match task.verb:
        case Verb.VERB_DEPLOY:
            return f"set out at {aim}" if task.point else "set out in the usual places"
        case Verb.VERB_MOVE_TO:
            return f"move to {aim}"
        case Verb.VERB_MOVE_TOWARD:
            return "head home" if task.base == side else f"head for {aim}"
        case Verb.VERB_SHOOT:
            return f"shoot at {aim}"
        case Verb.VERB_CHARGE:
            return f"charge {aim}"
    return "do nothing"


def _aim_in_words(task: Task, side: int) -> str:
    if task.point:
        return str(task.point)
    if task.model:
        return label(task.model)
    if task.flag:
        return "your own flag" if task.flag == side else f"the {COLOURS[task.flag]} flag"
    return f"the {COLOURS[task.base]} base" if task.base else "the nearest enemy"
