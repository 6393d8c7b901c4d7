"""The board's click tools: choose a model or the whole squad, and then a place or a target."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from rollkeeper.games.warband.aiming import Shot, aim, friends_under
from rollkeeper.games.warband.board.picture import tabletop_of
from rollkeeper.games.warband.board.scene import TableScene
from rollkeeper.games.warband.buttons import Addressed, pinning, state_seen
from rollkeeper.games.warband.carriers import escorts, flag_news, runners, strays
from rollkeeper.games.warband.charges import charge_of
from rollkeeper.games.warband.choices import suggested
from rollkeeper.games.warband.geometry import BASE, INCH, RADIUS, Point, Rect, inches
from rollkeeper.games.warband.grammar import spell_task
from rollkeeper.games.warband.hindrances import BECAUSE
from rollkeeper.games.warband.movement import immobility, reach_in
from rollkeeper.games.warband.pieces import OrderProblem, label, labels, side_of
from rollkeeper.games.warband.plain_words import terrain_in_words
from rollkeeper.games.warband.preview import predict_spots
from rollkeeper.games.warband.state import ARMIES, ASSAULT, CONSOLIDATION, DEPLOYMENT, MOVEMENT, SHOOTING, TERRAIN
from rollkeeper.games.warband.tasks import Task, Verb, models_in
from rollkeeper.pictures import Box, Clicks, Target, Tool, Zone
from rollkeeper.v1 import warband_pb2 as pb
from rollkeeper.v1.gateway_pb2 import GameView

_SQUAD = "Whole squad"
# In the picture's units: how near a click must be to a flag's foot, or to the middle of a base.
_FOOT = 20
# Stands for the point that is clicked, until the order has been worded.
_SOMEWHERE = Point(-INCH, -INCH)


def clicks(view: GameView) -> Clicks | None:
    seen = pb.WarbandView.FromString(view.detail.value)
    # Out of turn, a player's only choice is `stop`.
    if seen.step == ARMIES or not any(each.seat == view.seat and each.side == seen.side for each in seen.field.sides):
        return None
    table = _ToolBuilder(view, seen)
    tools = {
        TERRAIN: table.placing,
        DEPLOYMENT: table.deploying,
        MOVEMENT: table.moving,
        CONSOLIDATION: table.consolidating,
    }
    offered = list(tools.get(seen.step, table.attacking)())
    # A hint that gives the news of the flags says enough, and a phone has no room for it twice.
    if seen.stopped and offered and offered[0].hint != flag_news(state_seen(seen)):
        offered[0] = replace(offered[0], hint=f"Your orders stopped: {'; '.join(seen.stopped)}. {offered[0].hint}")
    return Clicks(
        frame=table.top.frame,
        tools=offered,
        lines=table.lines(),
        plans=list(table.plans()),
        unit=table.top.box(0, 0, INCH, INCH),
    )


def you(view: GameView) -> list[Box]:
    """Find the seat's own deployment area."""
    scene = TableScene(view, {})
    return [tabletop_of(scene).area_of(side) for side in scene.field.sides if side.seat == view.seat]


class _ToolBuilder:
    """An order is for a list of models, which is empty for the whole squad."""

    def __init__(self, view: GameView, seen: pb.WarbandView) -> None:
        self.top, self._seen, self._state = tabletop_of(TableScene(view, {})), seen, state_seen(seen)
        self._field, self._side = self._state.field, seen.side
        self._tokens, self._flags = self.top.pieces()
        # Each model is offered every enemy.
        self._addressed = cache(partial(Addressed, self._state))
        self._own = self._field.on_table(seen.side)
        self._enemies = [model for model in self._tokens if side_of(model) != seen.side]
        # Where the models that have returned will be set out, before they move.
        spots = predict_spots(self._state) if seen.step == MOVEMENT and self._state.orders.spots else {}
        self._set_out = {m: at for m, at in spots.items() if isinstance(at, Point) and at != self._field.places[m]}

    def placing(self) -> Iterator[Tool]:
        for kind in self._seen.terrain:
            for turned in (False, True) if kind.width != kind.depth else (False,):
                width, depth = (kind.depth, kind.width) if turned else (kind.width, kind.depth)
                centres = Rect(width // 2, depth // 2, self._field.width - width // 2, self._field.depth - depth // 2)
                size, line = self.top.box(0, 0, width, depth), f"place {kind.name} at {{x}},{{y}}" + " turned" * turned
                zone = Zone(self.top.box(*centres), line, (size.width, size.height))
                hint = f"Pick a place for the {kind.name} ({terrain_in_words(kind)})."
                yield Tool(kind.name.capitalize() + ", turned" * turned, hint, zones=[zone])

    def deploying(self) -> Iterator[Tool]:
        hint = self._unless_ordered("Pick a place in your area for the squad, or just press Done.")
        yield Tool(_SQUAD, hint, zones=[self._setting_out([])])
        for model in self._field.squad(self._side):
            yield Tool(
                label(model), f"Pick a place in your area for {label(model)}.", zones=[self._setting_out([model])]
            )

    def moving(self) -> Iterator[Tool]:
        busy, rest = runners(self._field, self._side), escorts(self._field, self._side)
        if rest or not busy:
            pick = self._unless_ordered("Pick a flag, an enemy or a place to head for. Then press Done.")
            name = f"All but {labels(busy)}" if busy else _SQUAD
            yield Tool(name, flag_news(self._state) or pick, self._goals(rest), [self._anywhere(rest)])
        astray = strays(self._state)
        for model in self._own:
            far = "Pick a place in the ring to go there, or anything farther to head for it."
            hint = f"{label(model)} carries a flag. Pick your base to bring it home." if model in astray else far
            zones = [self._anywhere([model]), self._within_reach(model)]
            yield self._unless_stuck(model, Tool(label(model), hint, self._goals([model]), zones, self._tokens[model]))
        for model in self._own:
            if self._field.models[model].respawned:
                hint = f"{label(model)} is back from the dead. Pick a place in your area for it to start from."
                yield Tool(f"Set out {label(model)}", hint, zones=[self._setting_out([model])])

    def consolidating(self) -> Iterator[Tool]:
        """Offer only moves to a point, since any other would stand, and replace the orders for movement."""
        for model in self._own:
            if not immobility(self._field, model, CONSOLIDATION):
                reach = inches(reach_in(CONSOLIDATION))
                hint = f"{label(model)} won its fight, and may move {reach} inches. Pick a place in the ring, or Done."
                yield Tool(label(model), hint, zones=[self._within_reach(model)], piece=self._tokens[model])

    def attacking(self) -> Iterator[Tool]:
        verb = "shoot" if self._seen.step == SHOOTING else "charge"
        # A player may shoot their own carrier, to make it drop a flag (WB-11).
        victims = [*self._enemies, *filter(self._field.carried_by, self._own if verb == "shoot" else ())]
        attacks = {model: {victim: self._attack(model, victim) for victim in victims} for model in self._own}
        anyones = [enemy for enemy in self._enemies if any(each[enemy] for each in attacks.values())]
        hint = self._unless_ordered(f"Pick a marked enemy to {verb}. Then press Done.")
        nobody = f"There is no enemy that you can {verb}. Press Done."
        yield Tool(_SQUAD, hint if anyones else nobody, [self._squad_attack(enemy, attacks) for enemy in anyones])
        for model, targets in attacks.items():
            if offered := [target for target in targets.values() if target]:
                hint = f"Pick a marked model for {label(model)} to {verb}."
                yield Tool(label(model), hint, offered, piece=self._tokens[model])

    def lines(self) -> list[str]:
        """List the orders to put by the board: the likeliest for a squad or a carrier that has none, and the last."""
        if self._seen.step == TERRAIN or self._seen.by_itself:
            return ["stop" if self._seen.by_itself else "pass"]
        if self._seen.step in (DEPLOYMENT, CONSOLIDATION) or (self._state.tasks() and not strays(self._state)):
            return ["done"]
        likeliest = next(suggested(self._state))
        return ["done"] if likeliest.verb == Verb.VERB_HOLD else [spell_task(likeliest), "done"]

    def plans(self) -> Iterator[tuple[Box, Box]]:
        for task in self._seen.tasks:
            for model in models_in(self._field, self._side, task):
                goal = self._goal_of(model, task)
                start = self._spot(self._set_out[model]) if model in self._set_out else self._tokens.get(model)
                if goal and (start := goal if task.verb == Verb.VERB_DEPLOY else start):
                    yield start, goal

    def _unless_ordered(self, hint: str) -> str:
        return "Press Done, or pick again on the board." if self._state.told() else hint

    def _goal_of(self, model: int, task: pb.WarbandTask) -> Box | None:
        if base := self._side if task.flag in self._field.carried_by(model) else task.base:
            return self._spot(self._field.sides[base].base)
        if task.flag:
            at, carrier = self._field.flags[task.flag]
            return self._flags[task.flag] if carrier else self._spot(at)
        return self._spot(Point.of(task.point)) if task.HasField("point") else self._tokens.get(task.model)

    def _unless_stuck(self, model: int, tool: Tool) -> Tool:
        """Let a model that cannot move still take its click, which would otherwise send the whole squad there."""
        if not (problem := immobility(self._field, model, MOVEMENT)):
            return tool
        hint = f"{label(model)} cannot move: {BECAUSE[problem.cause or problem.code]}. Pick another model."
        return Tool(tool.label, hint, piece=tool.piece)

    def _attack(self, model: int, victim: int) -> Target | None:
        if self._seen.step == ASSAULT:
            if isinstance(charge_of(self._field, model, victim), OrderProblem):
                return None
            charge = Task(Verb.VERB_CHARGE, model=victim)
            return self._target(self._tokens[victim], [model], charge, pinning(self._field, [model]))
        task = Task(Verb.VERB_SHOOT, model=victim)
        if not isinstance(shot := aim(self._field, model, task), Shot):
            return None
        friends = friends_under(self._field, model, shot)
        # A click on one's own token chooses that model, so its flag stands for it.
        box = self._flags[self._field.carried_by(victim)[0]] if victim in self._own else self._tokens[victim]
        warning = f"{label(model)}'s shot can kill your own {labels(friends)}." if friends else ""
        return self._target(box, [model], task, warning)

    def _squad_attack(self, enemy: int, attacks: Mapping[int, Mapping[int, Target | None]]) -> Target:
        """Aim only those that can reach the enemy, so that the rest keep their orders."""
        able = {model: target for model, targets in attacks.items() if (target := targets[enemy])}
        task = Task(Verb.VERB_SHOOT if self._seen.step == SHOOTING else Verb.VERB_CHARGE, model=enemy)
        warning = " ".join(target.warning for target in able.values() if target.warning)
        return self._target(self._tokens[enemy], list(able), task, warning)

    def _goals(self, models: Sequence[int]) -> list[Target]:
        toward = Task(Verb.VERB_MOVE_TOWARD)
        goals = [(self._tokens[enemy], Task(toward.verb, model=enemy)) for enemy in self._enemies]
        home = (self._foot(self._field.sides[self._side].base), toward._replace(base=self._side))
        feet = [
            (self._foot(f.at), toward._replace(flag=side)) for side, f in self._field.flags.items() if not f.carrier
        ]
        cloths = [(box, toward._replace(flag=side)) for side, box in self._flags.items()]
        # For a carrier, its base means home even while a flag stands on it.
        is_runner = bool(set(models) & set(runners(self._field, self._side)))
        goals = [*goals, *feet, *cloths, home] if is_runner else [home, *goals, *feet, *cloths]
        return [self._target(box, models, task) for box, task in goals]

    def _setting_out(self, models: Sequence[int]) -> Zone:
        area = self._field.sides[self._side].area.grown(-RADIUS)
        return self._zone(self.top.box(*area), models, Verb.VERB_DEPLOY)

    def _anywhere(self, models: Sequence[int]) -> Zone:
        return self._zone(self.top.box(*self._field.edges.grown(-RADIUS)), models, Verb.VERB_MOVE_TOWARD)

    def _within_reach(self, model: int) -> Zone:
        at, across = self._set_out.get(model, self._field.places[model]), 2 * reach_in(self._seen.step)
        ring = self.top.box(*Rect.around(at, across, across))._replace(round=True)
        return self._zone(ring, [model], Verb.VERB_MOVE_TO)

    def _target(self, box: Box, models: Sequence[int], task: Task, warning: str = "") -> Target:
        to = self._addressed(tuple(models))
        line = spell_task(task.message(list(models)))
        return Target(box, line, warning=warning, label=to.tell(task), replaces=to.undone(task))

    def _zone(self, box: Box, models: Sequence[int], verb: pb.WarbandTask.Verb.ValueType) -> Zone:
        order, size = self._target(box, models, Task(verb, _SOMEWHERE)), self.top.box(0, 0, BASE, BASE)
        line, words = (each.replace(str(_SOMEWHERE), "{x},{y}") for each in (order.line, order.label))
        return Zone(box, line, (size.width, size.height), label=words, replaces=order.replaces)

    def _spot(self, at: Point) -> Box:
        return self.top.box(*Rect.around(at, BASE, BASE))

    def _foot(self, at: Point) -> Box:
        return Box.around(*self._spot(at).middle, _FOOT)
