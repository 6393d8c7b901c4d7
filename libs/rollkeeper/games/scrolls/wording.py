"""Artifacts, cells and rounds in words."""

from collections.abc import Iterable, Mapping

from rollkeeper.games.scrolls.artifacts import Artifact, ArtifactKind, Effect, Shape
from rollkeeper.games.scrolls.damage import potency
from rollkeeper.games.scrolls.grid import Cell
from rollkeeper.games.scrolls.state import FREE_FOR_ALL_ROUNDS
from rollkeeper.messages import Words, counted, listed


def cells(some: Iterable[Cell]) -> Words:
    return listed([str(cell) for cell in some])


def name_round(options: Mapping[str, int], number: int) -> str:
    storm = options["storm_rounds"]
    if number > storm:
        return f"Free-for-all round {number - storm} of {FREE_FOR_ALL_ROUNDS}"
    return f"Storm round {number} of {storm}"


def effect_of(options: Mapping[str, int], artifact: Artifact, power: int) -> str:
    """Word what an artifact does for a player with this Power."""
    force = int(potency(options, artifact.amount, power))
    match artifact.effect:
        case Effect.DAMAGE:
            return f"{force} damage to {_area_of(artifact)}"
        case Effect.PUSH:
            return f"a push of {counted(artifact.amount, 'cell')} to {_area_of(artifact)}"
        case Effect.HEAL:
            return f"heals you by {force}"
        case Effect.SHIELD:
            return f"shields you from {force} damage"
        case Effect.BLINK:
            return f"takes you to a cell up to {artifact.range} away"
    lasting = f"for {counted(artifact.rounds, 'round')}" if artifact.kind is ArtifactKind.SCROLL else "while worn"
    return f"+{artifact.amount} {artifact.stat.title()} {lasting}"


def _area_of(scroll: Artifact) -> str:
    centre = f"a cell up to {scroll.range} away" if scroll.range else "you"
    match scroll.shape:
        case Shape.LINE:
            return f"all in a straight line of {scroll.range} from you"
        case Shape.CROSS:
            return f"all in a cross with arms of {scroll.radius}, around {centre}"
        case Shape.RING:
            return f"all within {scroll.radius} of {centre}, sparing the centre"
    return f"all within {scroll.radius} of {centre}" if scroll.radius else f"anyone on {centre}"
