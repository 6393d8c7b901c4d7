"""The d6s of Warband, in the form that its events keep them."""

from collections.abc import Iterable
from typing import Final

from rollkeeper.engine import Why
from rollkeeper.games.warband.state import Ruling
from rollkeeper.v1.dice_pb2 import Roll
from rollkeeper.v1.warband_pb2 import WarbandTest

# What a test needs when no face will do.
NEVER: Final = 7


def d6s(step: Ruling, count: int, why: Why, seat: int) -> list[Roll]:
    return [brief(step.roll(6, why, seat)) for _ in range(count)]


def brief(roll: Roll) -> Roll:
    """Strip a roll of who rolled it and why, which the log already has."""
    return Roll(number=roll.number, sides=roll.sides, face=roll.face)


def roll_test(step: Ruling, count: int, needs: int, why: Why, seat: int) -> WarbandTest:
    return WarbandTest(needs=needs, rolls=d6s(step, count if needs < NEVER else 0, why, seat))


def passes(test: WarbandTest) -> int:
    return sum(roll.face >= test.needs for roll in test.rolls)


def total(rolls: Iterable[Roll]) -> int:
    return sum(roll.face for roll in rolls)
