"""The text that every board shows: its banner, the players' names, the result and wrapped lists."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from rollkeeper.messages import isolate, label_of, tidy
from rollkeeper.pictures.canvas import GOLD, INK, WHITE, Canvas
from rollkeeper.pictures.lettering import legible
from rollkeeper.v1.gateway_pb2 import STAGE_ABORTED, STAGE_FINISHED, GameView

BANNER_HEIGHT: Final = 56
MARGIN: Final = 16
# In a text board, in characters.
LONGEST_LINE: Final = 72


def seat_names(view: GameView, labels: Mapping[str, str]) -> dict[int, str]:
    return {seat.player.seat: isolate(tidy(label_of(seat.player.name_id, labels))) for seat in view.seats}


def drawn_name(names: Mapping[int, str], seat: int) -> str:
    """Return a seat's name for drawing. If the font lacks its letters it is `#3`, which players can type."""
    return legible(names[seat], f"#{seat}")


def outcome(view: GameView, names: Mapping[int, str]) -> str:
    """Describe the result, or return "" until the game is over."""
    if view.stage != STAGE_FINISHED:
        return "Aborted" if view.stage == STAGE_ABORTED else ""
    winners = [names[seat.player.seat] for seat in view.seats if seat.won]
    return f"Won by {' and '.join(winners)}" if winners else "No winner"


def drawn_outcome(view: GameView, names: Mapping[int, str]) -> str:
    return outcome(view, {seat: drawn_name(names, seat) for seat in names})


def draw_banner(canvas: Canvas, title: str, moment: str) -> None:
    """Draw the strip along the top. `moment` says where the game stands, and gets its space first."""
    middle, room = BANNER_HEIGHT / 2, canvas.width - 3 * MARGIN
    canvas.rect(0, 0, canvas.width, BANNER_HEIGHT, fill=INK)
    used = canvas.text(
        canvas.width - MARGIN, middle, moment, 26, weight="semibold", fill=GOLD, anchor="end", width=room * 0.7
    )
    canvas.text(MARGIN, middle, title, 30, weight="bold", fill=WHITE, width=room - used)


def flowed(heading: str, entries: Iterable[str]) -> Iterator[str]:
    """Wrap a heading and its entries into lines, keeping each entry whole. Yield nothing if there are none."""
    line = ""
    for entry in entries:
        if not line:
            line = f"{heading} {entry}"
        elif len(line) + 2 + len(entry) <= LONGEST_LINE:
            line += f"  {entry}"
        else:
            yield line
            line = f"  {entry}"
    if line:
        yield line
