"""What to do with an artifact. Every score is roughly in HP."""

from collections.abc import Iterator

from rollkeeper.games.scrolls.areas import aims_covering, covered
from rollkeeper.games.scrolls.artifacts import Artifact, ArtifactKind, Effect
from rollkeeper.games.scrolls.bot.outlook import Figure, Outlook
from rollkeeper.games.scrolls.damage import potency, through_barrier
from rollkeeper.games.scrolls.grid import Cell
from rollkeeper.games.scrolls.plans import KEEP, Action
from rollkeeper.games.scrolls.player import FULL_HP

KNOCK_OUT = 15
_POINT_OF = {"strength": 1.3, "wit": 0.4, "speed": 2.0, "power": 1.5, "barrier": 1.0}
# The rounds for which equipment is likely to matter.
_WORN_FOR = 8
# A weapon that is shelved is of no use until the free-for-all.
_WORTH_IN_HAND = 0.6


def choose_action(outlook: Outlook) -> Action:
    scored = [(0.5, KEEP)]
    if not outlook.calm_next:
        waiting = (each for each in outlook.held if each.effect in (Effect.DAMAGE, Effect.HEAL))
        scored += [(_WORTH_IN_HAND * each.amount, Action("hold", each.name)) for each in waiting]
    scored += [use for artifact in dict.fromkeys(outlook.usable) for use in _uses(outlook, artifact)]
    return max(scored, key=lambda each: each[0])[1]


def appeal(outlook: Outlook, artifact: Artifact) -> float:
    """Score the worth of having an artifact in hand."""
    if artifact.is_danger:
        return -artifact.amount - KNOCK_OUT * (artifact.amount >= outlook.me.hp + outlook.me.shield)
    if artifact.effect is Effect.BOOST:
        return max(1, _gain(outlook, artifact))
    return artifact.amount if artifact.effect in (Effect.DAMAGE, Effect.HEAL, Effect.SHIELD) else 2


def _uses(outlook: Outlook, artifact: Artifact) -> Iterator[tuple[float, Action]]:
    me, plain = outlook.me, Action("use", artifact.name)
    match artifact.effect:
        case Effect.BOOST:
            yield _gain(outlook, artifact), plain
        case Effect.HEAL:
            yield min(artifact.amount, FULL_HP - me.hp), plain
        case Effect.SHIELD:
            yield artifact.amount, plain
        case Effect.BLINK:
            taken = {me.cell, *(rival.cell for rival in outlook.rivals)}
            for cell, found in outlook.landing.items():
                if me.stats.reach < me.cell.distance(cell) <= artifact.range and cell not in taken:
                    yield appeal(outlook, found) / 2, Action("use", artifact.name, cell)
        case _:
            on_rivals = (aims_covering(outlook.location, artifact, me.cell, rival.cell) for rival in outlook.rivals)
            for aim in dict.fromkeys(aim for aims in on_rivals for aim in aims):
                yield _harm(outlook, artifact, aim), Action("use", artifact.name, aim if artifact.range else None)


def _gain(outlook: Outlook, artifact: Artifact) -> float:
    gain = _POINT_OF[artifact.stat] * artifact.amount
    if artifact.kind is ArtifactKind.SCROLL:
        return gain * min(1, artifact.rounds / _WORN_FOR)
    alike = [each for each in outlook.worn if each.kind is artifact.kind]
    full = len(alike) >= outlook.options["hats" if artifact.kind is ArtifactKind.HAT else "implements"]
    return gain - _POINT_OF[alike[0].stat] * alike[0].amount if full else gain


def _harm(outlook: Outlook, scroll: Artifact, aim: Cell) -> float:
    me = outlook.me
    area = covered(outlook.location, scroll, me.cell, aim)

    def suffered(figure: Figure) -> float:
        if figure.cell not in area:
            return 0
        if scroll.effect is Effect.PUSH:
            return 1
        force = potency(outlook.options, scroll.amount, me.stats.power)
        damage = through_barrier(outlook.options, force, figure.stats.barrier)
        # Of two equal hits, the one on the weaker rival is the better.
        return damage + KNOCK_OUT * (damage >= figure.hp + figure.shield) + 1 / figure.hp

    return sum(map(suffered, outlook.rivals)) - 2 * suffered(me)
