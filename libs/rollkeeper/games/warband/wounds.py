"""From hits to deaths (WB-22, WB-24, WB-25, WB-27)."""

from rollkeeper.engine import Why
from rollkeeper.games.warband.dice import NEVER, passes, roll_test
from rollkeeper.games.warband.state import Ruling
from rollkeeper.v1 import warband_pb2 as pb

_WOUND = Why("wound", "WB-24")
_SAVE = Why("save", "WB-25")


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
    step: Ruling, attacker: int, target: int, hit: pb.WarbandTest | None, strength: int, ap: int = 0, cover: int = 0
) -> pb.WarbandBlows:
    """Roll to hit, wound and save. With no test to hit, the target has been hit once."""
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
