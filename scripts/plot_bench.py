"""Draws docs/pictures/latency.svg from the JSON of `rollkeeper bench --all --peer --json`, on standard input."""

import json
import sys
from collections.abc import Mapping, Sequence
from math import ceil, log10
from pathlib import Path

from rollkeeper.pictures.canvas import FAINT, MUTED, PAPER, Canvas, series

TARGET = Path(__file__).parents[1] / "docs" / "pictures" / "latency.svg"
LEFT, RIGHT, TOP, FLOOR = 90, 770, 90, 420
DECADES = 4
STEP = 200
# The others lie where the two curves cross.
LABELLED = (1, 5, 100, 200, 400)


class Plot:
    def __init__(self, most_orders: float) -> None:
        self.canvas = Canvas(820, 490, "Latency against load", "Median and p99 waits, by orders a second.")
        self._widest = STEP * ceil(most_orders / STEP)
        self.canvas.text(LEFT, 30, "Latency against load", 24, weight="bold")
        self.canvas.text(LEFT, 58, "Solid is the median, and dashed is p99. Numbers are games at once.", 16, fill=MUTED)
        for decade in range(DECADES + 1):
            y = self._at(0, 10**decade)[1]
            self.canvas.line(LEFT, y, RIGHT, y, stroke=FAINT)
            label = f"{10**decade} ms" if decade < 3 else f"{10 ** (decade - 3)} s"
            self.canvas.text(LEFT - 12, y, label, 16, fill=MUTED, anchor="end")
        for orders in range(0, self._widest + 1, STEP):
            self.canvas.text(self._at(orders, 1)[0], FLOOR + 18, f"{orders:,}", 16, fill=MUTED, anchor="middle")
        self.canvas.text((LEFT + RIGHT) / 2, FLOOR + 46, "Orders a second", 17, anchor="middle")

    def add(self, place: int, name: str, curve: Sequence[Mapping[str, float]]) -> None:
        colour = series(place)
        self.canvas.text(RIGHT, 8 + 24 * place, name, 18, weight="semibold", fill=colour, anchor="end")
        for wait, dashes, fill in (("p99_ms", "6 6", PAPER), ("p50_ms", "none", colour)):
            points = [self._at(each["orders_per_s"], each[wait]) for each in curve]
            line = "M" + " L".join(f"{x:.1f} {y:.1f}" for x, y in points)
            self.canvas.path(line, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes)
            for x, y in points:
                self.canvas.circle(x, y, 4, fill=fill, stroke=colour, stroke_width=2)
        for each, (x, y) in zip(curve, points, strict=True):
            if each["games"] in LABELLED:
                self.canvas.text(x + 8, y + 10, f"{each['games']:.0f}", 14, fill=colour)

    def _at(self, orders: float, ms: float) -> tuple[float, float]:
        return LEFT + (RIGHT - LEFT) * orders / self._widest, FLOOR - (FLOOR - TOP) * log10(ms) / DECADES


def main() -> None:
    figures = json.load(sys.stdin)
    curves = {"boardgame.io": figures["peer_curve"], "Rollkeeper": figures["curve"]}
    plot = Plot(max(point["orders_per_s"] for curve in curves.values() for point in curve))
    for place, (name, curve) in enumerate(curves.items(), 1):
        plot.add(place, name, curve)
    TARGET.write_text(plot.canvas.svg(), encoding="utf-8")


if __name__ == "__main__":
    main()
