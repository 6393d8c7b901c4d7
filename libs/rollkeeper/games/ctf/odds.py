"""The exact chance of a capture."""

from fractions import Fraction
from functools import cache
from math import comb

from rollkeeper.games.ctf.rounds import CAPTURE_PER_ENEMY, JOINS_ON


@cache
def capture_chance(enemies: int) -> Fraction:
    """If that many enemies are alive when it resolves, all of them on guard."""
    roll = Fraction(max(0, 100 - CAPTURE_PER_ENEMY * enemies), 100)
    return roll and roll * _gets_through(enemies) ** 2


def _gets_through(guards: int) -> Fraction:
    joins = Fraction(101 - JOINS_ON, 100)
    chances = (comb(guards, k) * joins**k * (1 - joins) ** (guards - k) * _beats(k) for k in range(guards + 1))
    return sum(chances, Fraction())


def _beats(rivals: int) -> Fraction:
    """One d100 against the best of several, with ties rolled again."""
    if not rivals:
        return Fraction(1)
    wins = sum((face - 1) ** rivals for face in range(1, 101))
    losses = sum(100**rivals - face**rivals for face in range(1, 101))
    return Fraction(wins, wins + losses)
