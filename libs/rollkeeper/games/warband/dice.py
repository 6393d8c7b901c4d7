"""Rolling d6 tests, and the tables for hits, wounds and saves (WB-22, WB-24, WB-25, WB-27)."""

from collections.abc import Iterable
from typing import Final

from rollkeeper.engine import Why
from rollkeeper.games.warband.state import GameStep
from rollkeeper.v1 import warband_pb2 as pb
from rollkeeper.v1.dice_pb2 import Roll
from rollkeeper.v1.warband_pb2 import WarbandTest

# What a test needs when no face will do.
NEVER: Final = 7
_WOUND = Why("wound", "WB-24")
_SAVE = Why("save", "WB-25")


def d6s(step: GameStep, count: int, why: Why, seat: int) -> list[Roll]:
    return [brief(step.roll(6, why, seat)) for _ in range(count)]


def brief(roll: Roll) -> Roll:
    """Strip a roll of who rolled it and why, which the log already has."""
    return Roll(number=roll.number, sides=roll.sides, face=roll.face)


def roll_test(step: GameStep, count: int, needs: int, why: Why, seat: int) -> WarbandTest:
    return WarbandTest(needs=needs, rolls=d6s(step, count if needs < NEVER else 0, why, seat))


def passes(test: WarbandTest) -> int:
    return sum(roll.face >= test.needs for roll in test.rolls)


def total(rolls: Iterable[Roll]) -> int:
    return sum(roll.face for roll in rolls)


def to_hit_by_shooting(ballistic_skill: int) -> int:
    return max(2, 7 - ballistic_skill)


def to_hit_in_a_fight(own_skill: int, enemy_skill: int) -> int:
    return 3 if own_skill > enemy_skill else 5 if enemy_skill > 2 * own_skill else 4


def to_wound(strength: int, toughness: int) -> int:
    lower_by = toughness - strength
    return NEVER if lower_by > 3 else min(6, max(2, 4 + lower_by))


def to_save(armour: int, ap: int = 0, cover: int = 0) -> int:
    unpierced = armour if armour and not 0 < ap <= armour else NEVER
    return min(unpierced, cover or NEVER)


def chance_to_kill(hit: int, wound: int, save: int) -> int:
    """Compute the chance that one attack kills, in 216ths."""
    return (NEVER - hit) * (NEVER - wound) * (save - 1)


def roll_wounds(
    step: GameStep, attacker: int, target: int, hit: pb.WarbandTest | None, strength: int, ap: int = 0, cover: int = 0
) -> pb.WarbandBlows:
    """Roll to wound and to save for each hit. With no test to hit, the target has been hit once."""
    field = step.table.play.field
    profile, blows = field.profile(target), pb.WarbandBlows(target=target, hit=hit)
    if hits := 1 if hit is None else passes(hit):
        blows.wound.CopyFrom(roll_test(step, hits, to_wound(strength, profile.toughness), _WOUND, field.seat(attacker)))
    if wounds := passes(blows.wound):
        needs = to_save(profile.save, ap, cover)
        blows.save.CopyFrom(roll_test(step, wounds, needs, _SAVE, field.seat(target)))
        blows.cover = needs < to_save(profile.save, ap)
        blows.killed = passes(blows.save) < wounds
    return blows
