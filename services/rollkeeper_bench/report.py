"""The figures, set against their targets."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from rollkeeper_bench.runner import Figures

_VERDICTS: Final = {True: "met", False: "MISSED", None: ""}


class Row(NamedTuple):
    measure: str
    figure: str
    target: str = ""
    # None where there is no target, or it needs the peer.
    met: bool | None = None


def rows(figures: Figures) -> list[Row]:
    found = [*(_against_the_peer(figures) if "peer_orders_per_s" in figures else _alone(figures))]
    projector, feed = figures["projector_lag_s"], figures["feed_lag_s"]
    found.append(
        Row("Worst lag: projector, feed", f"{projector:.3f} s, {feed:.3f} s", "under 1 s", max(projector, feed) < 1)
    )
    if "waiting_games" in figures:
        found += [*_of_waiting(figures), *_of_history(figures)]
        idle = sum(figures["idle_percent"].values())
        found.append(Row("An idle stack", f"{idle:.1f}% of a core", "under 3%", idle < 3))
    return found


def as_json(figures: Figures) -> Figures:
    return figures | {"targets": [row._asdict() for row in rows(figures) if row.met is not None]}


def as_text(figures: Figures) -> str:
    table = [(*row[:3], _VERDICTS[row.met]) for row in rows(figures)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    cpu = figures["cpu_us_per_order"]
    shares = ", ".join(f"{name} {cpu[name]:.0f}" for name in sorted(cpu, key=cpu.get, reverse=True))
    return "\n".join(
        [
            *lines,
            "",
            f"All {figures['orders_in_log']:,} accepted orders are in the log. {figures['games_ended']:,} games ended.",
            f"CPU for an order: {sum(cpu.values()):,.0f} µs ({shares}).",
            f"On {figures['machine']}.",
        ]
    )


def _alone(figures: Figures) -> Iterator[Row]:
    yield Row("Durable orders a second", f"{figures['orders_per_s']:,.0f}")
    yield Row("Median and p99 at that load", f"{figures['p50_ms']:,.0f} ms, {figures['p99_ms']:,.0f} ms")
    yield Row("One player alone, median", f"{figures['alone_p50_ms']:.1f} ms")


def _against_the_peer(figures: Figures) -> Iterator[Row]:
    ours, theirs = figures["orders_per_s"], figures["peer_orders_per_s"]
    shown = f"{ours:,.0f}, {ours / theirs:.1f} times the peer's {theirs:,.0f}"
    yield Row("Durable orders a second", shown, "10 times", ours >= 10 * theirs)
    yield Row("Median at that load", f"{figures['p50_ms']:,.0f} ms, against {figures['peer_p50_ms']:,.0f}")
    ours, theirs = figures["p99_ms"], figures["peer_p99_ms"]
    yield Row("p99 at that load", f"{ours:,.0f} ms, against {theirs:,.0f}", "a quarter", ours <= theirs / 4)
    ours, theirs = figures["alone_p50_ms"], figures["peer_alone_p50_ms"]
    yield Row("One player alone, median", f"{ours:.1f} ms, against {theirs:.1f}", "no slower", ours <= theirs)


def _of_waiting(figures: Figures) -> Iterator[Row]:
    games, share = figures["waiting_games"], figures["waiting_orders_per_s"] / figures["waiting_control_orders_per_s"]
    yield Row(f"Throughput with {games:,} games waiting", f"{share:.0%}", "80%", share >= 0.8)
    # The console and the bots take no part in the load.
    memory = sum((figures["idle_mb"] | figures["waiting_mb"]).values())
    yield Row("Memory of all services then", f"{memory:,.0f} MB", "under 1 GB", memory < 1000)
    restart = figures["restart_s"]
    yield Row("First order after a restart then", f"{restart:.1f} s", "5 s", restart <= 5)
    resolved, late = figures["burst_resolved_s"], figures["deadline_late_ms"]
    shown = f"{resolved:.1f} s, and announced in {figures['burst_announced_s']:.1f}"
    yield Row(f"{figures['burst_deadlines']:,} deadlines at once, resolved", shown, "10 s", resolved <= 10)
    yield Row("A deadline at rest, at worst", f"{late:.0f} ms late", "250 ms", late <= 250)


def _of_history(figures: Figures) -> Iterator[Row]:
    short, long = figures["rebuilds"]
    rate, kept = short["events_per_s"], long["events_per_s"] / short["events_per_s"]
    yield Row(f"Rebuilding from {short['events']:,} events", f"{rate:,.0f} a second", "20,000", rate >= 20_000)
    shown = f"{long['events_per_s']:,.0f} a second"
    yield Row(f"Rebuilding from {long['events']:,} events", shown, "90% of that", kept >= 0.9)
    ratio = figures["last_rounds_cpu_us"] / figures["first_rounds_cpu_us"]
    yield Row("CPU: last rounds against first", f"{ratio:.2f} times", "1.5 times", ratio <= 1.5)
    control = sum(figures["long_log_control_cpu_us_per_order"].values())
    ratio = sum(figures["long_log_cpu_us_per_order"].values()) / control
    yield Row(
        f"CPU: {figures['long_log_events']:,} events against none", f"{ratio:.2f} times", "1.5 times", ratio <= 1.5
    )
