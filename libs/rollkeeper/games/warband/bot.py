"""A bot that runs for the flag, then hunts whoever has its own, and shoots and charges on the way."""

from collections.abc import Iterator, Sequence
from random import Random

from google.protobuf.message import Message as Proto

from rollkeeper.engine import unpack
from rollkeeper.games.warband.aiming import Shot, aim, covered, worth
from rollkeeper.games.warband.charges import assault
from rollkeeper.games.warband.dice import chance_to_kill, to_hit_in_a_fight, to_save, to_wound
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.fights import attacks_of
from rollkeeper.games.warband.flags import is_on_base
from rollkeeper.games.warband.geometry import BASE, INCH, Point, apart, gap, towards
from rollkeeper.games.warband.movement import MOVE, along
from rollkeeper.games.warband.paths import is_difficult
from rollkeeper.games.warband.pieces import OrderProblem, opponent_of, side_of
from rollkeeper.games.warband.placement import problem_at
from rollkeeper.games.warband.state import ARMIES, ASSAULT, DEPLOYMENT, SHOOTING, TERRAIN
from rollkeeper.games.warband.tasks import Task, Verb, grouped
from rollkeeper.v1 import warband_pb2 as pb
from rollkeeper.v1.gateway_pb2 import GameView

_HOLD = Task(Verb.VERB_HOLD)
_SURE = 216
_NEAR = 2 * MOVE
# Cosines and sines, in tenths.
_SWERVES = ((10, 0), (9, 4), (9, -4), (7, 7), (7, -7), (4, 9), (4, -9))


def play(game: GameView, random: Random) -> Sequence[Proto]:
    seen = pb.WarbandView.FromString(game.detail.value)
    if seen.step in (ARMIES, TERRAIN):
        *others, last = offered = [unpack(choice.order) for choice in game.choices]
        enough = len(seen.field.features) >= random.randint(4, 8)
        return [
            random.choice(offered) if seen.step == ARMIES else last if enough or not others else random.choice(others)
        ]
    field = Field.of(seen.field)
    if seen.step == DEPLOYMENT:
        tasks = {}
    elif seen.step == SHOOTING:
        tasks = dict(_shots(field, seen.side))
    elif seen.step == ASSAULT:
        tasks = _charges(field, seen.side)
    else:
        tasks = {model: _move(field, model) for model in field.on_table(seen.side)}
    # It thinks afresh in every step.
    return [pb.WarbandTasks(tasks=grouped(tasks), done=True, stop=True)]


def _move(field: Field, model: int) -> Task:
    """Choose a move, putting the enemy's flag first. A squad that turns back to guard its own can only draw."""
    side = side_of(model)
    own, theirs = field.flags[side], field.flags[opponent_of(side)]
    if model in (own.carrier, theirs.carrier):
        return _run_home(field, model)
    if side_of(theirs.carrier) != side and not is_on_base(field, opponent_of(side), side):
        return Task(Verb.VERB_MOVE_TOWARD, flag=opponent_of(side))
    if side_of(own.carrier) != side and not is_on_base(field, side, side):
        return Task(Verb.VERB_MOVE_TOWARD, flag=side)
    return _escort(field, side, theirs.carrier or own.carrier)


def _run_home(field: Field, model: int) -> Task:
    """Head for home, swerving from enemies who could reach the model and from terrain that would slow it."""
    at, home = field.places[model], field.sides[side_of(model)].base
    ahead = towards(at, home, MOVE)
    x, y = ahead.x - at.x, ahead.y - at.y
    stops = (Point(at.x + (x * cos - y * sin) // 10, at.y + (x * sin + y * cos) // 10) for cos, sin in _SWERVES)
    free = [stop for stop in stops if not problem_at(field, model, stop, carrying=True)]
    if apart(at, home) <= MOVE or not free:
        return Task(Verb.VERB_MOVE_TOWARD, base=side_of(model))
    enemies = [field.places[enemy] for enemy in field.enemies_of(model) if enemy not in field.contacts]

    def cost(stop: Point) -> int:
        danger = sum(max(0, _NEAR + BASE - apart(stop, enemy)) for enemy in enemies)
        return apart(stop, home) + danger // 3 + 2 * INCH * is_difficult(field, [at, stop])

    return Task(Verb.VERB_MOVE_TOWARD, point=min(free, key=cost))


def _escort(field: Field, side: int, carrier: int) -> Task:
    if side_of(carrier) != side:
        return Task(Verb.VERB_MOVE_TOWARD)
    at = field.places[carrier]
    if (enemy := field.nearest_enemy(carrier)) and apart(at, field.places[enemy]) < _NEAR:
        return Task(Verb.VERB_MOVE_TOWARD, model=enemy)
    # Near home, a crowd would only be in the carrier's way.
    return Task(Verb.VERB_MOVE_TOWARD, model=carrier if apart(at, field.sides[side].base) > _NEAR else 0)


def _shots(field: Field, side: int) -> Iterator[tuple[int, Task]]:
    """Choose targets, spreading fire so that little is spent on a model that is probably dead."""
    survival = dict.fromkeys(field.places, _SURE)
    thief = field.flags[side].carrier
    for model in field.on_table(side):
        enemies = field.enemies_of(model)
        targets = dict.fromkeys([*enemies[:4], *([thief] if thief in enemies else [])])
        tasks = (Task(Verb.VERB_SHOOT, model=enemy, once=_would_charge(field, model, enemy)) for enemy in targets)
        shots = [(aimed, task) for task in tasks if isinstance(aimed := aim(field, model, task), Shot)]
        rated = [
            (_rating(field, model, shot) * survival[shot.target] * (4 if shot.target == thief else 1), shot, task)
            for shot, task in shots
        ]
        rating, shot, task = max(rated, key=lambda each: each[0], default=(0, None, _HOLD))
        if shot is None or rating <= 0 or (task.once and not shot.may_charge):
            yield model, _HOLD
        else:
            survival[shot.target] = survival[shot.target] * max(20, _SURE - worth(field, model, shot)) // _SURE + 1
            yield model, task


def _rating(field: Field, model: int, shot: Shot) -> int:
    spread = shot.weapon.blast or shot.weapon.template
    caught = [other for other, _ in covered(field, model, shot)] if spread else [shot.target]
    return worth(field, model, shot) * sum(-2 if side_of(other) == side_of(model) else 1 for other in caught)


def _charges(field: Field, side: int) -> dict[int, Task]:
    thief, tasks = field.flags[side].carrier, {}
    for model in field.on_table(side):
        enemies = field.enemies_of(model)
        near = thief in enemies and gap(field.places[model], field.places[thief]) <= MOVE
        target = field.models[model].fired_at or (thief if near else next(iter(enemies), 0))
        if target in enemies and _would_charge(field, model, target):
            tasks[model] = Task(Verb.VERB_CHARGE, model=target)
    return {
        model: tasks[model] for model, outcome in assault(field, tasks, along) if not isinstance(outcome, OrderProblem)
    }


def _would_charge(field: Field, model: int, enemy: int) -> bool:
    if field.carried_by(model) or gap(field.places[model], field.places[enemy]) > MOVE - INCH // 4:
        return False
    return bool(field.carried_by(enemy)) or _threat(field, model, enemy, 1) >= _threat(field, enemy, model, 0)


def _threat(field: Field, model: int, enemy: int, extra: int) -> int:
    own, other = field.profile(model), field.profile(enemy)
    hit, wound = to_hit_in_a_fight(own.weapon_skill, other.weapon_skill), to_wound(own.strength, other.toughness)
    return (attacks_of(field, model) + extra) * chance_to_kill(hit, wound, to_save(other.save))
