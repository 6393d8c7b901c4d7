"""Drawing the location's grid and all that is on it. Points on the canvas are complex numbers."""

from typing import Final

from rollkeeper.games.scrolls.board.icons import draw_artifact, draw_figure
from rollkeeper.games.scrolls.board.scene import WINDS, MapScene, column_name
from rollkeeper.pictures import INK, MUTED, WHITE, Box, Canvas, drawn_name, fit, measure, series
from rollkeeper.v1.scrolls_pb2 import ScrollsArtifact, ScrollsCell, ScrollsView

WIND: Final = "#145a96"
_DANGER = "#8f1622"
_RULER = 34
_RIGHT_MARGIN = 14
_LARGEST_CELL = 90
_SQUARES = ("#e9efd9", "#dde6c8")
# Where a forecast sits in a cell that is taken, in cells from its middle.
_CORNER = complex(0.3, -0.35)


class Ground:
    def __init__(self, canvas: Canvas, scene: MapScene, top: int) -> None:
        self._canvas, self._scene, self._top = canvas, scene, top + _RULER
        location, room = scene.match.location, canvas.width - _RULER - _RIGHT_MARGIN
        self._cell = min(room // max(location.columns, location.rows), _LARGEST_CELL)
        self._width, self._height = location.columns * self._cell, location.rows * self._cell
        self._left = _RULER + (room - self._width) // 2
        self._taken = {self._middle(each.cell) for each in scene.match.lying}
        self._taken |= {self._middle(player.cell) for player in scene.standing}
        self.bottom = self._top + self._height

    def draw(self) -> None:
        scene = self._scene
        forecast = scene.match.lying if scene.wind else []
        with self._canvas.at(self._left, self._top):
            self._draw_squares()
            self._draw_rulers()
            for lying in forecast:
                self._draw_drift(lying)
            for lying in scene.match.lying:
                if all(player.cell != lying.cell for player in scene.standing):
                    self._draw_lying(lying, 0.04j, 0.85)
            for player in scene.standing:
                self._draw_player(player)
            for lying in scene.match.lying:
                if any(player.cell == lying.cell for player in scene.standing):
                    self._draw_lying(lying, complex(-0.33, -0.22), 0.55)
            for lying in forecast:
                if lying.HasField("lands"):
                    tag = scene.tags[lying.artifact.name]
                    draw_landing(self._canvas, self._landing(lying), self._letters, tag, _is_danger(lying))

    @property
    def frame(self) -> Box:
        return Box(0, 0, self._canvas.width, self.bottom + _RIGHT_MARGIN)

    def square(self, row: int, column: int) -> Box:
        return Box(self._left + (column - 1) * self._cell, self._top + (row - 1) * self._cell, self._cell, self._cell)

    @property
    def _letters(self) -> float:
        return min(max(self._cell * 0.3, 16), 22)

    def _draw_squares(self) -> None:
        canvas, cell, location = self._canvas, self._cell, self._scene.match.location
        canvas.rect(-2, -2, self._width + 4, self._height + 4, fill=MUTED)
        canvas.rect(0, 0, self._width, self._height, fill=_SQUARES[0])
        darker = ((x, y) for y in range(location.rows) for x in range(1 - y % 2, location.columns, 2))
        squares = "".join(f"M{x * cell} {y * cell}h{cell}v{cell}h-{cell}Z" for x, y in darker)
        canvas.path(squares, fill=_SQUARES[1], shape_rendering="crispEdges")
        for blocked in location.blocked:
            with canvas.at((blocked.column - 1) * cell, (blocked.row - 1) * cell, shape_rendering="crispEdges"):
                canvas.rect(0, 0, cell, cell, fill="#6f6a66")
                canvas.path(_bricks(cell), stroke="#8f8a84", stroke_width=2, stroke_linecap="butt")

    def _draw_rulers(self) -> None:
        canvas, cell, location = self._canvas, self._cell, self._scene.match.location
        for column in range(1, location.columns + 1):
            canvas.text((column - 0.5) * cell, -17, column_name(column), 24, weight="bold", anchor="middle")
        for row in range(1, location.rows + 1):
            canvas.text(-18, (row - 0.5) * cell, str(row), 24, weight="bold", anchor="middle")

    def _draw_drift(self, lying: ScrollsView.Lying) -> None:
        """Draw a streak from the artifact to where it lands, or to a cross at the edge."""
        if lying.lands == lying.cell:
            return
        canvas, heading = self._canvas, WINDS[self._scene.match.next_wind.towards][1]
        colour, start = _DANGER if _is_danger(lying) else WIND, self._middle(lying.cell)
        if lying.HasField("lands"):
            end = self._landing(lying) - heading * self._letters * (0.9 if heading.real else 0.6)
        else:
            far = start + heading * (self._width + self._height)
            end = complex(min(max(far.real, 0), self._width), min(max(far.imag, 0), self._height))
        # It swings out to the lane in which it ends, so as to pass beside whatever is between.
        along = ((end - start) / heading).real
        bend = end - heading * along * 0.85
        path = f"M{_xy(start)}Q{_xy(bend)} {_xy(end - heading * 6)}"
        canvas.path(path, fill="none", stroke=colour, stroke_width=2, stroke_opacity=0.55)
        if lying.HasField("lands"):
            head = (end + heading * corner for corner in (0, -10 + 5j, -10 - 5j))
            canvas.polygon(((point.real, point.imag) for point in head), fill=colour)
        else:
            draw_loss(canvas, end, colour)

    def _draw_lying(self, lying: ScrollsView.Lying, offset: complex, size: float) -> None:
        at, tag = self._middle(lying.cell) + offset * self._cell, self._scene.tags[lying.artifact.name]
        draw_artifact(self._canvas, at.real, at.imag, self._cell * size, lying.artifact, tag)

    def _draw_player(self, player: ScrollsView.Player) -> None:
        canvas, cell, at, size = self._canvas, self._cell, self._middle(player.cell), self._letters - 2
        wearing = self._scene.view.seats[player.seat - 1].wearing
        draw_figure(canvas, at.real, at.imag - 0.06 * cell, cell * 0.74, player.seat, wearing)
        name = fit(drawn_name(self._scene.names, player.seat), cell - 4, size, "bold")
        width, y = measure(name, size, "bold") + 8, at.imag + cell / 2 - size / 2
        canvas.rect(at.real - width / 2, y - size / 2 - 1, width, size + 2, rx=4, fill=series(player.seat))
        canvas.text(at.real, y - 1, name, size, weight="bold", fill=WHITE, anchor="middle")

    def _landing(self, lying: ScrollsView.Lying) -> complex:
        middle = self._middle(lying.lands)
        return middle + _CORNER * self._cell if middle in self._taken else middle

    def _middle(self, cell: ScrollsCell) -> complex:
        return complex(cell.column - 0.5, cell.row - 0.5) * self._cell


def draw_landing(canvas: Canvas, at: complex, size: float, tag: str, is_danger: bool = False) -> None:
    """Draw where something will land. A danger's mark is dark and square, with a warning."""
    words = f"{tag}!" if is_danger else tag
    width, height = max(measure(words, size, "bold") + 7, size * 1.6), size * 1.15
    box = (at.real - width / 2, at.imag - height / 2, width, height)
    if is_danger:
        canvas.rect(*box, fill=_DANGER)
    else:
        canvas.rect(*box, rx=height / 2, fill=WHITE, stroke=WIND, stroke_width=1.5)
    canvas.text(at.real, at.imag, words, size, weight="bold", fill=WHITE if is_danger else WIND, anchor="middle")


def draw_loss(canvas: Canvas, at: complex, colour: str = INK) -> None:
    canvas.path(f"M{_xy(at)}m-6-6l12 12m0-12l-12 12", stroke=colour, stroke_width=3.5)


def _is_danger(lying: ScrollsView.Lying) -> bool:
    return lying.artifact.kind == ScrollsArtifact.KIND_DANGER


def _bricks(cell: int) -> str:
    brick_height = cell // 3
    joints = ((cell // 2, 0), (cell // 4, brick_height), (3 * cell // 4, brick_height), (cell // 2, 2 * brick_height))
    return f"M0 {brick_height}h{cell}M0 {2 * brick_height}h{cell}" + "".join(
        f"M{x} {y}v{brick_height}" for x, y in joints
    )


def _xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"
