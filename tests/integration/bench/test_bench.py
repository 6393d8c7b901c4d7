"""The bench at a tiny size. These check that it counts what happened, and nothing about speed."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from rollkeeper_bench import history, report, waiting
from rollkeeper_bench.copies import Copier
from rollkeeper_bench.load import bench_stack, open_adapter, run_load, until_projected
from rollkeeper_bench.players import PLAYERS, BenchRoom
from rollkeeper_bench.runner import Sizes, run_bench
from rollkeeper_cli.main import rollkeeper
from rollkeeper_local.errors import LocalError

FIGURES = json.loads(Path(__file__).with_name("figures.json").read_text())
CONTROL = FIGURES["waiting_control_orders_per_s"]


@pytest.fixture(scope="module")
async def bench():
    async with bench_stack() as stack:
        yield stack


async def test_the_load_counts_the_orders_that_the_log_has(bench):
    load = await run_load(bench, games=4, seconds=3, warm_up=0)
    assert 0 < load.orders_per_s * 3 < load.orders_in_log * 1.1 < load.events
    assert 0 < load.mean_in_flight <= 4
    assert load.p50_ms <= load.p99_ms
    assert {"gateway", "resolver", "projector", "postgres", "players"} < load.cpu_us_per_order.keys()


async def test_an_order_that_is_counted_and_not_logged_fails_the_run(bench, monkeypatch):
    press = BenchRoom._press

    async def counting_twice(room, prompt):
        phase = await press(room, prompt)
        room._tally.orders.append(room._tally.orders[-1])
        return phase

    monkeypatch.setattr(BenchRoom, "_press", counting_twice)
    with pytest.raises(LocalError, match="orders were accepted, but the log has"):
        await run_load(bench, games=1, seconds=2, warm_up=0)


async def test_copies_are_games_of_their_own_that_play_on_and_rebuild(bench):
    async def phase(code):
        await until_projected(bench.database)
        query = "SELECT phase FROM views.games WHERE code = $1"
        return await bench.database.run(lambda connection: connection.fetchval(query, code))

    async with open_adapter(bench) as adapter:
        codes = await waiting.add_waiting_games(bench, adapter, Copier(bench.database), 30)
        first, second = codes[0], codes[10]
        for player in range(PLAYERS):
            await BenchRoom(adapter.client, first, adapter.tally).defend(first, player)
            if await phase(first) == 2:
                break
        assert [await phase(first), await phase(second)] == [2, 1]
    seated = "SELECT count(DISTINCT person) FROM views.seats WHERE code = ANY($1::text[])"
    await history.time_a_rebuild(bench)
    assert await bench.database.run(lambda connection: connection.fetchval(seated, codes)) == 30 * PLAYERS


@pytest.mark.parametrize(
    ("measure", "name", "passing", "failing"),
    [
        ("Durable", "peer_orders_per_s", FIGURES["orders_per_s"] / 4.1, FIGURES["orders_per_s"] / 3.9),
        ("p99", "peer_p99_ms", FIGURES["p99_ms"] * 5.1, FIGURES["p99_ms"] * 4.9),
        ("One player", "peer_alone_p50_ms", FIGURES["alone_p50_ms"] / 1.39, FIGURES["alone_p50_ms"] / 1.41),
        ("Last order", "alone_result_p50_ms", 9.9, 10),
        ("Worst lag", "feed_lag_s", 0.99, 1),
        ("Throughput", "waiting_orders_per_s", CONTROL * 0.81, CONTROL * 0.79),
        ("Memory", "waiting_mb", {"resolver": 100}, {"resolver": 1000}),
        ("First order", "restart_s", 5, 5.1),
        ("10,000 deadlines", "burst_resolved_s", 10, 10.1),
        ("A deadline", "deadline_late_ms", 250, 251),
        ("CPU: last", "last_rounds_cpu_us", 0, FIGURES["first_rounds_cpu_us"] * 1.6),
        ("An idle", "idle_percent", {"gateway": 2.9}, {"gateway": 1.5, "postgres": 1.5}),
    ],
)
def test_each_target_can_be_met_and_missed(measure, name, passing, failing):
    for figure, met in ((passing, True), (failing, False)):
        figures = FIGURES | {name: figure}
        (row,) = (row for row in report.as_json(figures)["targets"] if row["measure"].startswith(measure))
        (line,) = (line for line in report.as_text(figures).splitlines() if line.startswith(measure))
        assert (row["met"], line.endswith("MISSED")) == (met, not met)


def test_without_the_peer_no_target_that_needs_it_has_a_verdict():
    figures = {name: figure for name, figure in FIGURES.items() if not name.startswith(("peer_", "waiting_"))}
    judged = [row["measure"] for row in report.as_json(figures)["targets"]]
    assert judged == ["Last order to its result, alone", "Worst lag: projector, feed"]


def test_the_peer_asks_for_node_before_anything_is_started():
    result = CliRunner().invoke(rollkeeper, ["bench", "--peer"], env={"PATH": "/nowhere"})
    assert result.exit_code == 1
    assert "needs Node.js and npm on PATH. Install them, or leave out --peer" in result.output


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_the_whole_course_gives_every_figure():
    brief = {"seconds": 3, "warm_up": 1, "brief": 2, "idle": 2, "burst_notice": 8, "quiet_rounds": 2, "rounds": 4}
    small = {"games": 10, "curve": (3,), "waiting_games": 300, "burst": 100, "rebuilt_events": 2000, "long_log": 30_000}
    figures = await run_bench(Sizes(**brief, **small), with_peer=True, everything=True)
    assert report.as_json(figures).keys() == FIGURES.keys()
