"""A squad's shooting, one model at a time (WB-4, WB-22, WB-23)."""

from rollkeeper.engine import Why
from rollkeeper.games.warband.aiming import Shot, aim, covered
from rollkeeper.games.warband.dice import passes, roll_test
from rollkeeper.games.warband.sight import cover_from
from rollkeeper.games.warband.state import Ruling
from rollkeeper.games.warband.wounds import roll_wounds, to_hit_by_shooting
from rollkeeper.v1 import warband_pb2 as pb

_HIT = Why("shot", "WB-22")
_PARTLY = Why("model partly covered", "WB-23")


def shoot_squad(step: Ruling) -> None:
    for model, task in step.table.play.tasks().items():
        if isinstance(shot := aim(step.table.play.field, model, task), Shot):
            step.announce(fired := _fire(step, model, shot))
            if killed := [blows.target for blows in fired.blows if blows.killed]:
                step.announce(pb.WarbandKilled(models=killed))


def _fire(step: Ruling, model: int, shot: Shot) -> pb.WarbandFired:
    field, gun = step.table.play.field, shot.weapon
    fired = pb.WarbandFired(model=model, name_id=gun.name_id, target=shot.target, may_charge=shot.may_charge)
    seat, needs = field.seat(model), to_hit_by_shooting(field.profile(model).ballistic_skill)

    def strike(target: int, hit: pb.WarbandTest | None) -> None:
        cover = cover_from(field, field.places[model], field.places[target])
        fired.blows.append(roll_wounds(step, model, target, hit, gun.strength, gun.ap, cover))

    if not gun.blast and not gun.template:
        strike(shot.target, roll_test(step, shot.shots, needs, _HIT, seat))
        return fired
    if gun.blast:
        fired.aim.CopyFrom(roll_test(step, shot.shots, needs, _HIT, seat))
    for _ in range(passes(fired.aim) if gun.blast else shot.shots):
        for target, wholly in covered(field, model, shot):
            if not any(blows.killed and blows.target == target for blows in fired.blows):
                strike(target, None if wholly else roll_test(step, 1, 4, _PARTLY, seat))
    return fired
