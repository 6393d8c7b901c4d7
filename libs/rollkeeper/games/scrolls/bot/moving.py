"""Where to start, and where to go. Every score is roughly in HP."""

from collections.abc import Sequence
from random import Random

from rollkeeper.games.scrolls.areas import is_in_line
from rollkeeper.games.scrolls.artifacts import Artifact, Effect, Shape
from rollkeeper.games.scrolls.bot.acting import KNOCK_OUT, appeal
from rollkeeper.games.scrolls.bot.outlook import Figure, Outlook
from rollkeeper.games.scrolls.grid import Cell, Location
from rollkeeper.games.scrolls.plans import DEFEND, Movement
from rollkeeper.v1.scrolls_pb2 import ScrollsView


def choose_start(seen: ScrollsView, seat: int, random: Random) -> Cell:
    """Choose a cell near the middle. Each seat has its own share of them, since bots all answer at once."""
    location = Location.of(seen.location)
    taken = {Cell.of(each.cell) for each in seen.players}

    def remoteness(cell: Cell) -> int:
        return abs(2 * cell.row - location.rows - 1) + abs(2 * cell.column - location.columns - 1)

    cells = sorted(location.open_cells(), key=remoteness)
    share = [cell for cell in cells[seat - 1 :: len(seen.players)] if cell not in taken]
    return random.choice((share or [cell for cell in cells if cell not in taken])[:3])


def choose_movement(outlook: Outlook, random: Random) -> Movement:
    me = outlook.me
    appeals = {cell: appeal(outlook, each) for cell, each in outlook.landing.items()}
    prizes = [(cell, worth) for cell, worth in appeals.items() if worth > 0]
    weapons = [each for each in outlook.usable_next if each.effect is Effect.DAMAGE]
    weapon = max(weapons, key=lambda each: each.amount, default=None)
    quarry = min(outlook.rivals, key=lambda rival: rival.hp + 3 * me.cell.distance(rival.cell))
    # A prize that is still some moves away may blow out of reach.
    patience = 1 if outlook.calm_next else 0.6

    def score(cell: Cell) -> float:
        here = appeals.get(cell, 0)
        near = [rival for rival in outlook.rivals if rival.cell.distance(cell) <= rival.stats.reach]
        later = max((worth / (1 + cell.distance(at) / me.stats.reach) for at, worth in prizes if at != cell), default=0)
        return (
            here
            + patience * later
            + _face_offs(outlook, cell, near, here)
            + (_threat(weapon, cell, quarry.cell) if weapon else -0.1 * cell.distance(quarry.cell))
            # So that two bots who want one cell do not meet there for ever.
            + random.random()
        )

    best = max(outlook.location.within(me.cell, me.stats.reach), key=score)
    return DEFEND if best == me.cell else Movement(best)


def _face_offs(outlook: Outlook, cell: Cell, near: Sequence[Figure], prize: float) -> float:
    """Score what is to be expected from the rivals who could end on this cell too."""
    me, factor = outlook.me, outlook.options["face_off_factor"] if outlook.calm_next else 1
    own, expected = me.stats.strength + (cell == me.cell), 0.0
    for rival in near:
        theirs = rival.stats.strength + (cell == rival.cell)
        chance = 0.5 if prize > 0 else 0.25 if cell == rival.cell else 0.1
        if own >= theirs:
            expected += chance * (own * factor + KNOCK_OUT * (own * factor >= rival.hp + rival.shield))
        if own <= theirs:
            harm = theirs * factor + KNOCK_OUT * (theirs * factor >= me.hp + me.shield)
            expected -= chance * (harm + max(0, prize))
    return expected


def _threat(weapon: Artifact, cell: Cell, target: Cell) -> float:
    """Score being within the weapon's reach of the target, who may take a step meanwhile."""
    distance = cell.distance(target)
    if weapon.shape is Shape.LINE:
        return weapon.amount * (0.15 * is_in_line(cell, target) - 0.1 * distance)
    return -0.2 * weapon.amount * max(0, distance + 1 - weapon.range - weapon.radius)
