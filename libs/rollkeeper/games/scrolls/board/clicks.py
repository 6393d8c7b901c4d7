"""The board's click targets: squares, artifacts and rivals."""

from collections.abc import Iterable, Iterator

from rollkeeper.engine import unpack
from rollkeeper.games.scrolls.artifacts import Artifact, SpellEffect, aims, aims_covering, covered
from rollkeeper.games.scrolls.board.picture import ground_of
from rollkeeper.games.scrolls.board.scene import MapScene
from rollkeeper.games.scrolls.grid import Cell
from rollkeeper.games.scrolls.narration import effect_of
from rollkeeper.games.scrolls.plans import DEFEND, KEEP, Action, Movement, action_in, movement_in
from rollkeeper.games.scrolls.situation import Situation
from rollkeeper.messages import isolate
from rollkeeper.pictures import Box, Clicks, Target, Tool
from rollkeeper.v1.gateway_pb2 import GameView

# The radius of an artifact's icon, in cells.
_ICON_RADIUS = 0.3


def clicks(view: GameView) -> Clicks:
    board = _ToolBuilder(view)
    if not board.scene.match.round:
        return Clicks(frame=board.ground.frame, tools=[board.starting()])
    if board.scene.match.moving or not board.situation.usable:
        tools, line = [board.moving()], str(DEFEND)
    else:
        tools, line = [board.using(each) for each in dict.fromkeys(board.situation.usable)], str(KEEP)
    return Clicks(frame=board.ground.frame, tools=tools, lines=[line], plans=list(board.plans()))


class _ToolBuilder:
    def __init__(self, view: GameView) -> None:
        self.scene, self.situation = MapScene(view, {}), Situation.of(view)
        self.ground = ground_of(self.scene)
        self._own, self._location = self.situation.me.cell, self.situation.location
        others = (each for each in self.scene.standing if each.seat != view.seat)
        self._rivals = {Cell.of(each.cell): isolate(view.seats[each.seat - 1].player.name) for each in others}

    def starting(self) -> Tool:
        free = (cell for cell in self._location.open_cells() if cell not in self._rivals)
        targets = [Target(self._square(cell), f"start {cell}", self._found_at(cell)) for cell in free]
        return Tool("Start", "Pick a square to start on.", targets)

    def moving(self) -> Tool:
        reach = self._location.within(self._own, self.situation.me.stats.reach)
        lines = {cell: str(DEFEND if cell == self._own else Movement(cell)) for cell in reach}
        targets = [Target(self._square(cell), line, self._found_at(cell)) for cell, line in lines.items()]
        for lying in self.scene.match.lying:
            cell, lands = Cell.of(lying.cell), Cell.of(lying.lands)
            is_in_sight = cell not in self._rivals and cell != self._own
            if lands in lines and lands != cell and is_in_sight and not self.situation.landing[lands].is_danger:
                square = self._square(cell)
                icon = Box.around(*square.middle, square.width * _ICON_RADIUS)
                targets.append(Target(icon, lines[lands], self._found_at(lands), [self._square(lands)]))
        return Tool("Move", "Pick a square to jump to, or a ringed artifact to catch it where it lands.", targets)

    def using(self, artifact: Artifact) -> Tool:
        does = f"{artifact.name}: {effect_of(self.situation.options, artifact, self.situation.me.stats.power)}."
        if not artifact.range:
            return Tool(artifact.name, f"{does} Pick yourself to use it.", [self._cast(artifact, self._own, None)])
        by_cell = {cell: cell for cell in aims(self._location, artifact, self._own)}
        # A rival who is too far to aim at may still be caught by the spell's edge.
        for rival in self._rivals if artifact.effect is not SpellEffect.BLINK else ():
            if covering := aims_covering(self._location, artifact, self._own, rival):
                by_cell[rival] = covering[0]
        targets = [self._cast(artifact, cell, aim) for cell, aim in by_cell.items()]
        return Tool(artifact.name, f"{does} Pick a square or a rival.", targets)

    def plans(self) -> Iterator[tuple[Box, Box]]:
        for order in (unpack(choice.order) for choice in self.scene.view.orders):
            action, movement = action_in(order), movement_in(order)
            if action and action.verb == "use":
                yield self._square(self._own), self._square(action.aim or self._own)
            if movement:
                yield self._square(self._own), self._square(movement.to or self._own)

    def _cast(self, artifact: Artifact, cell: Cell, aim: Cell | None) -> Target:
        strikes = artifact.effect in (SpellEffect.DAMAGE, SpellEffect.PUSH)
        area = sorted(covered(self._location, artifact, self._own, aim)) if strikes else []
        hit = [*self._rivals_in(area), *["you"] * (aim is not None and self._own in area)]
        line, note = str(Action("use", artifact.name, aim)), f"reaches {', '.join(hit)}" if hit else ""
        return Target(self._square(cell), line, note, [self._square(each) for each in area])

    def _found_at(self, cell: Cell) -> str:
        landing = [f"{self.situation.landing[cell].name} lands here"] if cell in self.situation.landing else []
        return ", ".join([*self._rivals_in([cell]), *landing])

    def _rivals_in(self, cells: Iterable[Cell]) -> list[str]:
        return [self._rivals[cell] for cell in cells if cell in self._rivals]

    def _square(self, cell: Cell) -> Box:
        return self.ground.square(cell.row, cell.column)
