"""The sky, as a picture and as text."""

from collections.abc import Mapping

from rollkeeper.pictures import FAINT, MUTED, Canvas, draw_banner, drawn_name, seat_names, series
from rollkeeper.v1.gateway_pb2 import GameView
from updraft.updraft_pb2 import Scene


def draw(view: GameView, labels: Mapping[str, str]) -> str:
    scene, names = Scene.FromString(view.detail.value), seat_names(view, labels)
    scale = 340 / max(1, *scene.heights, *(each.height for each in scene.landmarks))
    canvas = Canvas(900, 500, "Updraft")
    draw_banner(canvas, "Updraft", f"Round {view.round}")
    for landmark in scene.landmarks:
        y = 440 - landmark.height * scale
        canvas.line(16, y, 884, y, stroke=FAINT, stroke_width=2)
        canvas.text(16, y - 16, landmark.name, 22, fill=MUTED, width=400)
    for seat, height in enumerate(scene.heights, 1):
        canvas.circle(70 + 95 * seat, 440 - height * scale, 22, fill=series(seat))
        canvas.text(70 + 95 * seat, 480, drawn_name(names, seat), 20, anchor="middle", width=90)
    return canvas.svg()


def write(view: GameView, labels: Mapping[str, str]) -> str:
    scene, names = Scene.FromString(view.detail.value), seat_names(view, labels)
    rows = [(height, names[seat]) for seat, height in enumerate(scene.heights, 1)]
    rows += [(each.height, f"({each.name})") for each in scene.landmarks]
    return "\n".join(f"{height:3} {name}" for height, name in sorted(rows, reverse=True))
