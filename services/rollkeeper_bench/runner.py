"""Taking the measures in turn. Each group has a fresh stack, so that none inherits another's log."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, TypeAlias

from rollkeeper_bench import history, waiting
from rollkeeper_bench.copies import Copier
from rollkeeper_bench.load import Load, bench_stack, open_adapter, run_load
from rollkeeper_bench.meters import machine, measure_idle, resident_mb, stored_bytes
from rollkeeper_bench.peer import Peer, install_peer
from rollkeeper_local.errors import LocalError
from rollkeeper_local.output import note
from rollkeeper_local.throwaway import Throwaway

# As the JSON has them.
Results: TypeAlias = dict[str, Any]

# With the indexes, and PostgreSQL's own log.
_BYTES_AN_EVENT: Final = 700


@dataclass(frozen=True)
class Sizes:
    games: int = 200
    seconds: float = 20
    # So that the rooms, which all begin together, are at all stages of their games.
    warm_up: float = 10
    # For one player alone, and for each point of the curve.
    brief: float = 8
    curve: tuple[int, ...] = (5, 10, 25, 50, 100, 400)
    rounds: int = 50
    waiting_games: int = 100_000
    burst: int = 10_000
    burst_notice: int = 40
    quiet_rounds: int = 10
    # The second is ten times the first.
    rebuilt_events: int = 100_000
    long_log: int = 10_000_000
    idle: float = 60


async def run_bench(sizes: Sizes, *, with_peer: bool, everything: bool) -> Results:
    if everything:
        _require_disk(sizes.long_log * _BYTES_AN_EVENT)
    modules = await install_peer() if with_peer else None
    results = await _under_load(sizes, modules, everything)
    if everything:
        results |= await _among_waiting_games(sizes) | await _with_a_long_log(sizes)
        note("An idle stack...")
        idle = await measure_idle(sizes.idle)
        results |= {"idle_percent": idle.percent_of_a_core, "idle_mb": idle.resident_mb}
    return results | {"machine": machine()}


async def _under_load(sizes: Sizes, peer_modules: Path | None, everything: bool) -> Results:
    note("Starting a throwaway stack...")
    async with bench_stack() as stack:
        empty = await stack.database.run(stored_bytes)
        load = await _full_load(stack, sizes)
        grown = await stack.database.run(stored_bytes)
        results = load._asdict() | {"bytes_per_game": {k: (grown[k] - empty[k]) / load.games_opened for k in empty}}
        note("One player alone...")
        alone = await _brief_load(stack, sizes, 1)
        results |= {"alone_p50_ms": alone.p50_ms, "alone_result_p50_ms": alone.result_p50_ms}
        if everything:
            note("Latency at other loads...")
            loads = {games: await _brief_load(stack, sizes, games) for games in sizes.curve}
            results["curve"] = _curve(loads | {1: alone, sizes.games: load})
            note(f"Games of {sizes.rounds} rounds...")
            async with open_adapter(stack) as adapter:
                results |= (
                    await history.cost_by_round(stack, adapter, games=sizes.games, rounds=sizes.rounds)
                )._asdict()
        if peer_modules:
            results |= await _of_the_peer(Peer(stack, peer_modules), sizes, everything)
    return results


async def _of_the_peer(peer: Peer, sizes: Sizes, everything: bool) -> Results:
    note("The peer...")
    await peer.start()
    load = await peer.run_load(games=sizes.games, seconds=sizes.seconds, warm_up=sizes.warm_up)
    others = (1, *sizes.curve) if everything else (1,)
    loads = {games: await peer.run_load(games=games, seconds=sizes.brief, warm_up=sizes.brief / 2) for games in others}
    results: Results = load._asdict() | {"alone_p50_ms": loads[1].p50_ms}
    if everything:
        results["curve"] = _curve(loads | {sizes.games: load})
    return {f"peer_{name}": value for name, value in results.items()}


async def _among_waiting_games(sizes: Sizes) -> Results:
    note(f"Making {sizes.waiting_games:,} games that wait on deadlines...")
    async with bench_stack() as stack:
        copier = Copier(stack.database)
        async with open_adapter(stack) as adapter:
            codes = await waiting.add_waiting_games(stack, adapter, copier, sizes.waiting_games)
            note("Deadlines, one at a time...")
            late_ms = await waiting.worst_lateness_ms(stack, adapter, sizes.quiet_rounds)
            note(f"{sizes.burst:,} deadlines at once...")
            burst = await waiting.time_a_burst(stack, adapter, copier, sizes.burst, notice=sizes.burst_notice)
        await copier.settle()
        load, control = await _with_a_control(stack, sizes)
        # After the burst, which has filled their caches.
        memory = {replica.service: resident_mb(stack.supervisor, replica.name) for replica in stack.replicas}
        note("A restart...")
        async with open_adapter(stack) as adapter:
            restart_s = await waiting.time_a_restart(stack, adapter, codes[-1])
    return {
        "waiting_games": sizes.waiting_games,
        "waiting_orders_per_s": load.orders_per_s,
        "waiting_control_orders_per_s": control.orders_per_s,
        "waiting_mb": memory,
        "restart_s": restart_s,
        "deadline_late_ms": late_ms,
        "burst_deadlines": sizes.burst,
        "burst_resolved_s": burst.resolved_s,
        "burst_announced_s": burst.announced_s,
    }


async def _with_a_long_log(sizes: Sizes) -> Results:
    async with bench_stack() as stack:
        copier, rebuilds = Copier(stack.database), []
        async with open_adapter(stack) as adapter:
            originals = await history.finished_games(stack, adapter, sizes.games)
        for events in (sizes.rebuilt_events, 10 * sizes.rebuilt_events):
            note(f"Rebuilding from {events:,} events...")
            await history.lengthen_log(stack, copier, originals, events)
            rebuilds.append((await history.time_a_rebuild(stack))._asdict())
        note(f"Making a log of {sizes.long_log:,} events...")
        await history.lengthen_log(stack, copier, originals, sizes.long_log)
        load, control = await _with_a_control(stack, sizes)
    return {
        "rebuilds": rebuilds,
        "long_log_events": sizes.long_log,
        "long_log_cpu_us_per_order": load.cpu_us_per_order,
        "long_log_control_cpu_us_per_order": control.cpu_us_per_order,
    }


async def _with_a_control(stack: Throwaway, sizes: Sizes) -> tuple[Load, Load]:
    """Run the load on an empty stack and then on this one, since a shared machine's speed drifts."""
    note("An empty stack, to compare with...")
    async with bench_stack() as empty:
        control = await _full_load(empty, sizes)
    return await _full_load(stack, sizes), control


async def _full_load(stack: Throwaway, sizes: Sizes) -> Load:
    note(f"{sizes.games} games at once, for {sizes.warm_up:g} s of warm-up and then {sizes.seconds:g} s...")
    return await run_load(stack, games=sizes.games, seconds=sizes.seconds, warm_up=sizes.warm_up)


async def _brief_load(stack: Throwaway, sizes: Sizes, games: int) -> Load:
    return await run_load(stack, games=games, seconds=sizes.brief, warm_up=sizes.brief / 2)


def _curve(loads: dict[int, Any]) -> list[Results]:
    shown = ("orders_per_s", "p50_ms", "p99_ms")
    return [{"games": games} | {name: getattr(loads[games], name) for name in shown} for games in sorted(loads)]


def _require_disk(needed: int) -> None:
    folder = tempfile.gettempdir()
    if (free := shutil.disk_usage(folder).free) < needed:
        cure = "Set TMPDIR to a folder with more room, or leave out --all."
        raise LocalError(f"The long log needs {needed / 1e9:.0f} GB, and {folder} has {free / 1e9:.1f}. {cure}")
