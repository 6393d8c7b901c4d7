"""Finding a spreadsheet's summary rows, such as Total and Average."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Final, NamedTuple

from rollkeeper.engine.names.matching import fold
from rollkeeper.files.records import NOTES, Layout, notice
from rollkeeper.files.values import figures_in
from rollkeeper.messages import echo

_TOTALS = "total totals totale totaal sum summe somme suma soma gesamt razem итого всего"
_MEANS = "average averages avg mean mittelwert durchschnitt moyenne promedio media gemiddelde srednia среднее"
_STATISTICS: Final[Mapping[str, Callable[[Sequence[float]], float]]] = {
    **dict.fromkeys((*_TOTALS.split(), "grandtotal", "subtotal"), sum),
    **dict.fromkeys(_MEANS.split(), fmean),
    "median": median,
}
# These may well be names, and some row always has the highest figure. They count only beside one of the above.
_EXTREMES: Final[Mapping[str, Callable[[Sequence[float]], float]]] = {
    **dict.fromkeys(("max", "maximum", "highest"), max),
    **dict.fromkeys(("min", "minimum", "lowest"), min),
    "count": len,
}
# Under one of these, a figure that does not add up may just be out of date.
_SELDOM_NAMES: Final = ("total", "totals", "grandtotal", "average")
# What a formula leaves where it has no value.
_NO_VALUE = re.compile(r"[=#].*|-")
MOST_SUMMARIES: Final = 100


class SheetRow(NamedTuple):
    row: int
    # By column, in the file's order.
    values: dict[str, str]
    has_notes: bool


class _Labelled(NamedTuple):
    label: str
    word: str
    figures: Mapping[str, str]


def summary_rows(lines: Sequence[SheetRow], layout: Layout) -> tuple[set[int], list[str]]:
    """Return the rows to leave out, and a fault for each that could be either a summary or a record."""
    labelled = {line.row: found for line in lines if (found := _labelled(line))}
    plain = [line for line in lines if line.row not in labelled]
    if not plain or len(labelled) > MOST_SUMMARIES:
        return set(), []
    candidates = [line for line in lines if line.row in labelled]
    rows, faults, left = set[int](), [], list(lines)
    for line in sorted(candidates, key=lambda line: labelled[line.row].word in _EXTREMES):
        label, word, figures = labelled[line.row]
        if word in _EXTREMES and not (line.row > plain[-1].row and rows & {line.row - 1, line.row + 1}):
            continue
        others = [each for each in left if each is not line]
        since = max((row for row in rows if row < line.row), default=0)
        # A player called Max is among those who are summed. A subtotal sums those since the last.
        above = [each for each in others if each.row < line.row]
        parts = (plain, above, [each for each in above if each.row > since])
        if _is_no_record(line, layout) or any(_adds_up(word, figures, part) for part in parts):
            notice(f"row {line.row}", f"{echo(label)} sums up other rows, and is ignored.")
            rows.add(line.row)
            left = others
        elif fold(label) in _SELDOM_NAMES and line.row > plain[-1].row and not line.has_notes:
            cause = f"{echo(label)} may be a summary, but the other rows do not add up to it."
            faults.append(f"row {line.row}: {cause} Remove it or, to keep it, give it a word in a column of {NOTES}.")
    return rows, faults


def _labelled(line: SheetRow) -> _Labelled | None:
    """Split a row that is a word such as Total followed only by numbers, or return None."""
    filled = ((column, cell) for column, cell in line.values.items() if cell)
    _, label = next(filled, ("", ""))
    for word in map(fold, (label[:40], *label[:40].split()[:1])):
        if word in _STATISTICS or word in _EXTREMES:
            figures = {column: cell for column, cell in filled if not _NO_VALUE.fullmatch(cell)}
            return _Labelled(label, word, figures) if all(map(figures_in, figures.values())) else None
    return None


def _is_no_record(line: SheetRow, layout: Layout) -> bool:
    """Whether it lacks what every record needs."""
    given = {column for column, cell in line.values.items() if cell and not _NO_VALUE.fullmatch(cell)}
    return bool(layout.lacking(given | set(layout.shared)))


def _adds_up(word: str, figures: Mapping[str, str], lines: Sequence[SheetRow]) -> bool:
    statistic = _STATISTICS.get(word) or _EXTREMES[word]
    for column, cell in figures.items():
        column_of = list(_column(lines, column))
        # A sheet shows a mean rounded.
        if not column_of or not any(abs(statistic(column_of) - figure) <= 0.5 for figure in figures_in(cell)):
            return False
    return True


def _column(lines: Sequence[SheetRow], column: str) -> Iterator[float]:
    return (figures[0] for line in lines if (figures := figures_in(line.values[column])))
