"""The results, set against their targets."""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from rollkeeper_bench.runner import Results

_VERDICTS: Final = {True: "met", False: "MISSED", None: ""}


class ReportRow(NamedTuple):
    measure: str
    figure: str
    target: str = ""
    # None where there is no target, or it needs the peer.
    met: bool | None = None


def rows(results: Results) -> list[ReportRow]:
    found = [*(_against_the_peer(results) if "peer_orders_per_s" in results else _alone(results))]
    result = results["alone_result_p50_ms"]
    found.append(ReportRow("Last order to its result, alone", f"{result:.1f} ms", "under 10 ms", result < 10))
    projector, feed = results["projector_lag_s"], results["feed_lag_s"]
    found.append(
        ReportRow(
            "Worst lag: projector, feed", f"{projector:.3f} s, {feed:.3f} s", "under 1 s", max(projector, feed) < 1
        )
    )
    if "waiting_games" in results:
        found += [*_of_waiting(results), *_of_history(results)]
        idle = sum(results["idle_percent"].values())
        found.append(ReportRow("An idle stack", f"{idle:.1f}% of a core", "under 3%", idle < 3))
    return found


def as_json(results: Results) -> Results:
    return results | {"targets": [row._asdict() for row in rows(results) if row.met is not None]}


def columns(table: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def verdicts(found: Sequence[ReportRow]) -> str:
    return columns([(*row[:3], _VERDICTS[row.met]) for row in found])


def as_text(results: Results) -> str:
    cpu = results["cpu_us_per_order"]
    shares = ", ".join(f"{name} {cpu[name]:.0f}" for name in sorted(cpu, key=cpu.get, reverse=True))
    return "\n".join(
        [
            verdicts(rows(results)),
            "",
            f"All {results['orders_in_log']:,} accepted orders are in the log. {results['games_ended']:,} games ended.",
            f"CPU for an order: {sum(cpu.values()):,.0f} µs ({shares}).",
            f"On {results['machine']}.",
        ]
    )


def _alone(results: Results) -> Iterator[ReportRow]:
    yield ReportRow("Durable orders a second", f"{results['orders_per_s']:,.0f}")
    yield ReportRow("Median and p99 at that load", f"{results['p50_ms']:,.0f} ms, {results['p99_ms']:,.0f} ms")
    yield ReportRow("One player alone, median", f"{results['alone_p50_ms']:.1f} ms")


def _against_the_peer(results: Results) -> Iterator[ReportRow]:
    ours, theirs = results["orders_per_s"], results["peer_orders_per_s"]
    shown = f"{ours:,.0f}, {ours / theirs:.1f} times the peer's {theirs:,.0f}"
    yield ReportRow("Durable orders a second", shown, "4 times", ours >= 4 * theirs)
    yield ReportRow("Median at that load", f"{results['p50_ms']:,.0f} ms, against {results['peer_p50_ms']:,.0f}")
    ours, theirs = results["p99_ms"], results["peer_p99_ms"]
    yield ReportRow("p99 at that load", f"{ours:,.0f} ms, against {theirs:,.0f}", "a fifth", ours <= theirs / 5)
    ours, theirs = results["alone_p50_ms"], results["peer_alone_p50_ms"]
    shown = f"{ours:.2f} ms, against {theirs:.2f}"
    yield ReportRow("One player alone, median", shown, "1.4 times", ours <= 1.4 * theirs)


def _of_waiting(results: Results) -> Iterator[ReportRow]:
    games, share = results["waiting_games"], results["waiting_orders_per_s"] / results["waiting_control_orders_per_s"]
    yield ReportRow(f"Throughput with {games:,} games waiting", f"{share:.0%}", "80%", share >= 0.8)
    # The console and the bots take no part in the load.
    memory = sum((results["idle_mb"] | results["waiting_mb"]).values())
    yield ReportRow("Memory of all services then", f"{memory:,.0f} MB", "under 1 GB", memory < 1000)
    restart = results["restart_s"]
    yield ReportRow("First order after a restart then", f"{restart:.1f} s", "5 s", restart <= 5)
    resolved, late = results["burst_resolved_s"], results["deadline_late_ms"]
    shown = f"{resolved:.1f} s, and announced in {results['burst_announced_s']:.1f}"
    yield ReportRow(f"{results['burst_deadlines']:,} deadlines at once, resolved", shown, "10 s", resolved <= 10)
    yield ReportRow("A deadline at rest, at worst", f"{late:.0f} ms late", "250 ms", late <= 250)


def _of_history(results: Results) -> Iterator[ReportRow]:
    short, long = results["rebuilds"]
    rate, kept = short["events_per_s"], long["events_per_s"] / short["events_per_s"]
    yield ReportRow(f"Rebuilding from {short['events']:,} events", f"{rate:,.0f} a second", "20,000", rate >= 20_000)
    shown = f"{long['events_per_s']:,.0f} a second"
    yield ReportRow(f"Rebuilding from {long['events']:,} events", shown, "90% of that", kept >= 0.9)
    ratio = results["last_rounds_cpu_us"] / results["first_rounds_cpu_us"]
    yield ReportRow("CPU: last rounds against first", f"{ratio:.2f} times", "1.5 times", ratio <= 1.5)
    control = sum(results["long_log_control_cpu_us_per_order"].values())
    ratio = sum(results["long_log_cpu_us_per_order"].values()) / control
    yield ReportRow(
        f"CPU: {results['long_log_events']:,} events against none", f"{ratio:.2f} times", "1.5 times", ratio <= 1.5
    )
