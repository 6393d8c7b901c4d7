"""Artifacts and dangers. Each kind has its own outline, drawn about the middle of a square 64 wide."""

from typing import NamedTuple

from rollkeeper.pictures import INK, WHITE, Canvas
from rollkeeper.v1.scrolls_pb2 import ScrollsArtifact


class _Icon(NamedTuple):
    body: str
    fill: str
    # Drawn over the body.
    trim: str
    trim_fill: str
    words: str
    words_y: float


_ICONS = {
    ScrollsArtifact.KIND_SCROLL: _Icon(
        "M-19-17H19V17H-19Z",
        "#fff6d8",
        "M-21-22H21a4 4 0 0 1 0 8H-21a4 4 0 0 1 0-8ZM-21 14H21a4 4 0 0 1 0 8H-21a4 4 0 0 1 0-8Z",
        "#d9a752",
        INK,
        0,
    ),
    ScrollsArtifact.KIND_HAT: _Icon(
        "M-23 17L-15-11Q-8-28 19-25L12-15L23 17Z", "#d9c4f5", "M-29 19Q0 12 29 19Q0 31-29 19Z", "#7b55b8", INK, 3
    ),
    ScrollsArtifact.KIND_IMPLEMENT: _Icon(
        "M-13-22H13L25 0L13 22H-13L-25 0Z", "#c5e4ee", "M-16.5 16H16.5L13 22H-13Z", "#5f9db3", INK, -1
    ),
    ScrollsArtifact.KIND_DANGER: _Icon(
        "M0-28L7-18L20-20L18-7L28 0L18 7L20 20L7 18L0 28L-7 18L-20 20L-18 7L-28 0L-18-7L-20-20L-7-18Z",
        "#8f1622",
        "",
        "",
        WHITE,
        0,
    ),
}


def draw_artifact(canvas: Canvas, x: float, y: float, size: float, artifact: ScrollsArtifact, tag: str) -> None:
    icon = _ICONS[artifact.kind]
    with canvas.at(x, y, size / 64):
        canvas.path(icon.body, fill=icon.fill, stroke=INK, stroke_width=1.5)
        if icon.trim:
            canvas.path(icon.trim, fill=icon.trim_fill, stroke=INK, stroke_width=1.5)
        canvas.text(0, icon.words_y, tag, 26, weight="bold", fill=icon.words, anchor="middle")
