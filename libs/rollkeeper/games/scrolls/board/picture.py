"""Drawing the whole picture: the map, the wind, the key and the players."""

from cmath import phase
from collections.abc import Iterator, Mapping
from math import ceil, degrees

from rollkeeper.games.scrolls.board import text
from rollkeeper.games.scrolls.board.ground import WIND, Ground, draw_landing, draw_loss
from rollkeeper.games.scrolls.board.icons import draw_artifact, draw_figure
from rollkeeper.games.scrolls.board.scene import STATS, WINDS, MapScene, short_effect, with_commas
from rollkeeper.games.scrolls.grid import Cell
from rollkeeper.pictures import (
    BANNER_HEIGHT,
    FAINT,
    INK,
    MARGIN,
    MUTED,
    WHITE,
    Canvas,
    draw_banner,
    drawn_name,
    drawn_outcome,
    legible,
    measure,
    series,
)
from rollkeeper.v1.gateway_pb2 import GameView
from rollkeeper.v1.scrolls_pb2 import ScrollsView

_WIDTH = 768
_WIND_HEIGHT = 42
_KEY_COLUMNS, _KEY_ROW = 3, 34
_PLAYER_ROW = 50
_BELONGINGS_SIZE, _BELONGINGS_ROW = 20, 22
# Where the players' columns are.
_NAME, _CELL, _HP, _FIRST_STAT, _STAT, _WORTH = 64, 278, 328, 484, 45, 748
_HP_WIDTH = 64


def draw(view: GameView, labels: Mapping[str, str]) -> str:
    scene = MapScene(view, labels)
    description = "\n".join([scene.moment, scene.forecast, *text.facts(scene)])
    canvas = Canvas(_WIDTH, BANNER_HEIGHT, scene.title, description)
    moment = drawn_outcome(view, scene.names) or scene.moment
    draw_banner(canvas, legible(scene.title, "Scrolls"), moment)
    if scene.match.location.columns:
        ground = Ground(canvas, scene, _draw_wind(canvas, scene, BANNER_HEIGHT))
        ground.draw()
        canvas.height = _draw_players(canvas, scene, _draw_key(canvas, scene, ground.bottom + 12)) + 10
    return canvas.svg()


def ground_of(scene: MapScene) -> Ground:
    """Find where `draw` puts the ground."""
    return Ground(Canvas(_WIDTH, 0, ""), scene, BANNER_HEIGHT + _WIND_HEIGHT * bool(scene.wind))


def _draw_wind(canvas: Canvas, scene: MapScene, top: int) -> int:
    """Draw the wind's strip. Like the other sections, it returns the y of its bottom edge."""
    if not scene.wind:
        return top
    y = top + 21
    canvas.rect(0, top, _WIDTH, _WIND_HEIGHT, fill="#dcebf7")
    with canvas.at(MARGIN + 16, y, turn=degrees(phase(WINDS[scene.wind.towards][1]))):
        canvas.path("M-15-5H1V-13L16 0L1 13V5H-15Z", fill=WIND)
    canvas.text(MARGIN + 42, y, scene.forecast, 26, weight="bold", fill=WIND)
    draw_landing(canvas, complex(450, y), 19, "Ab")
    canvas.text(472, y, "lands here", 21)
    draw_loss(canvas, complex(612, y), WIND)
    canvas.text(628, y, "blows away", 21)
    return top + _WIND_HEIGHT


def _draw_key(canvas: Canvas, scene: MapScene, top: int) -> int:
    rows, across = ceil(len(scene.artifacts) / _KEY_COLUMNS), (_WIDTH - MARGIN) / _KEY_COLUMNS
    for index, artifact in enumerate(scene.artifacts):
        column, row = divmod(index, rows)
        x, y = MARGIN + column * across, top + (row + 0.5) * _KEY_ROW
        draw_artifact(canvas, x + 16, y, 41, artifact, scene.tags[artifact.name])
        room = across - 52 - measure(short_effect(artifact), 18)
        x += 38 + canvas.text(x + 38, y, legible(artifact.name, "?"), 21, weight="semibold", width=room)
        canvas.text(x + 6, y + 1, short_effect(artifact), 18, fill=MUTED)
    return top + rows * _KEY_ROW


def _draw_players(canvas: Canvas, scene: MapScene, top: int) -> int:
    y = top + 20
    canvas.text(_CELL, y, "At", 19, weight="semibold", fill=MUTED)
    canvas.text(_HP, y, "HP", 19, weight="semibold", fill=MUTED)
    for column, short in enumerate(STATS.values()):
        canvas.text(_FIRST_STAT + column * _STAT, y, short, 19, weight="semibold", fill=MUTED, anchor="middle")
    canvas.text(_WORTH, y, "Worth", 19, weight="semibold", fill=MUTED, anchor="end")
    top += 34
    for player in scene.match.players:
        words = list(_lay_out(scene.belongings(player)))
        height = _PLAYER_ROW + (words[-1][1] * _BELONGINGS_ROW + 2 if words else 0)
        canvas.rect(12, top, _WIDTH - 24, height - 2, fill=FAINT if scene.fate(player) else WHITE)
        _draw_player(canvas, scene, player, top, top + (14 if words else _PLAYER_ROW // 2 - 1))
        for x, row, word, colour in words:
            canvas.text(x, top + 37 + row * _BELONGINGS_ROW, word, _BELONGINGS_SIZE, fill=colour)
        top += height
    return top


def _lay_out(belongings: Mapping[str, list[str]]) -> Iterator[tuple[float, int, str, str]]:
    """Yield each verb and name, with its x, row and colour. A verb stays on the row of its first name."""
    x, row = float(_NAME), 0
    for verb, names in belongings.items():
        for index, name in enumerate(with_commas([legible(name, "?") for name in names])):
            lead, width = 0 if index else measure(verb, _BELONGINGS_SIZE) + 6, measure(name, _BELONGINGS_SIZE)
            if x + lead + width > _WORTH:
                x, row = _NAME, row + 1
            if lead:
                yield x, row, verb, MUTED
            yield x + lead, row, name, INK
            x += lead + width + 5
        x += 14


def _draw_player(canvas: Canvas, scene: MapScene, player: ScrollsView.Player, top: int, y: int) -> None:
    draw_figure(canvas, 37, top + 27, 46, player.seat, scene.view.seats[player.seat - 1].wearing)
    name, room = drawn_name(scene.names, player.seat), _CELL - _NAME - 8
    canvas.text(_NAME, y, name, 24, weight="bold", width=room)
    canvas.text(_WORTH, y, str(player.worth), 23, weight="semibold", anchor="end")
    if fate := scene.fate(player):
        canvas.text(_CELL, y, fate, 23, weight="semibold")
        return
    if player.HasField("cell"):
        canvas.text(_CELL, y, str(Cell.of(player.cell)), 23, weight="semibold")
    canvas.rect(_HP, y - 8, _HP_WIDTH, 16, fill=FAINT)
    canvas.rect(_HP, y - 8, _HP_WIDTH * player.hp / scene.match.full_hp, 16, fill=series(player.seat))
    x = _HP + _HP_WIDTH + 6
    after = x + canvas.text(x, y, str(player.hp), 24, weight="bold")
    if player.shield:
        canvas.text(after + 1, y, f"+{player.shield}", 20, weight="bold", fill=WIND)
    for column, stat in enumerate(STATS):
        # A boost will pass, so it is marked.
        boosted = any(boost.stat == stat for boost in player.boosts)
        figure = f"{getattr(player.stats, stat)}{'↑' if boosted else ''}"
        canvas.text(_FIRST_STAT + column * _STAT, y, figure, 23, weight="semibold", anchor="middle")
