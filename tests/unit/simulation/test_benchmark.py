"""The benchmark's workings, and none of its figures."""

import pytest
from click.testing import CliRunner

from rollkeeper.engine.registry import games
from scripts import benchmark_games as benchmark


@pytest.mark.parametrize(("seconds", "verdict", "status"), [([0.1, 0.4], "met", 0), ([0.2, 0.5], "MISSED", 1)])
def test_the_mean_decides_the_verdict_and_the_exit_status(seconds, verdict, status, monkeypatch):
    monkeypatch.setattr(benchmark.os, "sched_setaffinity", lambda *_: None)
    monkeypatch.setattr(benchmark, "timings", lambda _: [benchmark.Timing("a game", seconds, 0.3)])
    result = CliRunner().invoke(benchmark.main)
    assert (result.stdout.split()[-1], result.exit_code) == (verdict, status)


def test_what_is_timed_for_a_board_makes_a_png():
    assert benchmark.drawing(games()["scheme"], 2, 0)().startswith(b"\x89PNG")
