"""The timings on both installations, the slowest first."""

from collections.abc import Sequence
from statistics import median
from typing import Any, Final

from rollkeeper_bench.meters import machine
from rollkeeper_bench.report import ReportRow, columns, verdicts
from rollkeeper_bench.runner import Results
from rollkeeper_bench.wide.installation import SIZES
from rollkeeper_bench.wide.runner import Timings
from rollkeeper_bench.wide.script import UNTIMED

SLOWEST: Final = 10
_KINDS: Final = {"chat": "Chat commands", "rpc": "RPCs", "page": "Pages", "command": "Commands"}
_FIGURES: Final = ("usual_first_ms", "usual_later_ms", "large_first_ms", "large_later_ms")
# On the large installation, the first call too.
_QUICK: Final = ("top", "stats", "season new", "host classic")
_QUICK_MS: Final = 100
_IMPORT: Final = "ImportPoints"


def as_json(timings: dict[str, Timings]) -> Results:
    """Summarise the timings of each size. The later calls' figure is their median, or None if there were none."""
    rows: list[dict[str, Any]] = []
    for kind, name in timings["large"]:
        rows.append({"kind": kind, "name": name})
        for size, timed in timings.items():
            first, *later = (1000 * seconds for seconds in timed[kind, name])
            rows[-1] |= {f"{size}_first_ms": first, f"{size}_later_ms": median(later) if later else None}
    rows.sort(key=_worst, reverse=True)
    return {
        "sizes": {name: size._asdict() for name, size in SIZES.items()},
        "timings": rows,
        "targets": [row._asdict() for row in _targets(rows)],
        "untimed": UNTIMED,
        "machine": machine(),
    }


def as_text(timings: dict[str, Timings]) -> str:
    results = as_json(timings)
    rows = results["timings"]
    tables = {title: [row for row in rows if row["kind"] == kind] for kind, title in _KINDS.items()}
    # Every command starts a process, so they would be all of one list.
    tables["The slowest requests"] = [row for row in rows if row["kind"] != "command"][:SLOWEST]
    tables["The slowest of all"] = rows[:SLOWEST]
    return "\n\n".join(
        [
            *(_table(title, some) for title, some in tables.items()),
            verdicts([ReportRow(**row) for row in results["targets"]]),
            "\n".join(f"Not timed: `{name}`, because {why}." for name, why in results["untimed"].items()),
            f"On {results['machine']}.",
        ]
    )


def _worst(row: dict[str, Any]) -> float:
    return float(max(row["large_first_ms"], row["large_later_ms"] or 0))


def _targets(rows: Sequence[dict[str, Any]]) -> list[ReportRow]:
    found = []
    for words in _QUICK:
        worst = max(_worst(row) for row in rows if row["kind"] == "chat" and f"{row['name']} ".startswith(f"{words} "))
        measure = f"`{words}` on the large installation, at worst"
        found.append(ReportRow(measure, f"{worst:,.0f} ms", f"under {_QUICK_MS} ms", worst < _QUICK_MS))
    (imports,) = (row for row in rows if row["name"] == _IMPORT)
    longer, later = (imports["large_later_ms"] / imports[other] for other in ("usual_later_ms", "large_first_ms"))
    return [
        *found,
        ReportRow("Importing ten times the points", f"{longer:.1f} times as long", "under 15", longer < 15),
        ReportRow("A later file of points, against the first", f"{later:.1f} times as long", "under 1.5", later < 1.5),
    ]


def _table(title: str, rows: Sequence[dict[str, Any]]) -> str:
    heading = (f"{title}, in ms", "Usual: first", "later", "Large: first", "later")
    figures = [
        (row["name"][:70], *("" if row[each] is None else f"{row[each]:,.0f}" for each in _FIGURES)) for row in rows
    ]
    return columns([heading, *figures])
