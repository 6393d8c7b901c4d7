import pytest

from rollkeeper.durations import MINUTE, SECOND
from rollkeeper.runtime import metrics
from rollkeeper.store.operations.health import AdapterHealth
from rollkeeper.store.operations.heartbeats import Heartbeat
from rollkeeper_console.operator import condition
from rollkeeper_console.operator.charts import Chart, Series, shown
from rollkeeper_console.operator.history import MetricHistory

NOW = 1000 * SECOND


def beat(ago, figure, values, process="a", started=1, lacking=""):
    readings = {figure.name: values, metrics.STARTED.name: {"": started}}
    return Heartbeat("gateway", process, NOW - ago * SECOND + 900, lacking, readings)


def history(*beats, minutes=5):
    return MetricHistory(sorted(beats, key=lambda each: each.at), NOW + 2 * SECOND, minutes * MINUTE)


def accepted(ago, count, **which):
    return beat(ago, metrics.COMMANDS, {"accepted": count, "refused": 7}, **which)


def test_rates_add_up_over_replicas():
    beats = [accepted(10, 0), accepted(5, 50), accepted(0, 60), accepted(5, 900, process="b")]
    both = history(*beats, accepted(0, 915, process="b"))
    assert both.rate(metrics.COMMANDS)[-3:] == [None, 10, 5]
    assert both.rate(metrics.COMMANDS, "refused")[-1] == 0


def test_a_longer_span_averages_its_beats():
    beats = [accepted(ago, 1000 - 4 * ago) for ago in range(0, 35, 5)]
    assert history(*beats, minutes=15).rate(metrics.COMMANDS)[-3:] == [None, 4, 4]


def test_a_restart_or_a_silence_is_a_gap_and_never_a_spike_or_a_dip():
    beats = [
        accepted(45, 0),
        accepted(40, 5),
        accepted(10, 9000),
        accepted(5, 5, started=2),
        accepted(0, 15, started=2),
    ]
    assert history(*beats).rate(metrics.COMMANDS)[-9:] == [1, *[None] * 7, 2]


def test_a_figure_that_two_processes_measure_is_not_counted_twice():
    lags = [beat(0, metrics.LAG, {"resolver": lag, "lobby": 1}, process=str(lag)) for lag in (7, 9)]
    assert history(*lags).level(metrics.LAG)[-2:] == [None, 10]
    assert history(*lags).level(metrics.LAG, "lobby")[-1] == 1


def test_latency_is_of_the_commands_since_the_last_beat(monkeypatch):
    monkeypatch.setattr(metrics, "METRICS", [])
    latency = metrics.Histogram("latency", "")
    latency.observe(60)
    beats = [beat(10, latency, latency.read()), beat(5, latency, latency.read())]
    for seconds in [0.006] * 8 + [0.3, 60]:
        latency.observe(seconds)
    seen = history(*beats, beat(0, latency, latency.read()))
    assert seen.quantile(latency, 0.4)[-2:] == [None, pytest.approx(0.0075)]
    assert seen.quantile(latency, 0.99)[-1] == metrics.BOUNDS[-1]


def test_a_line_is_scaled_to_a_round_top_and_broken_at_its_gaps():
    line = Series("All", [0, 30, *[None] * 57, 15])
    chart = Chart("id", "Commands", "per second", [line])
    assert (chart.top, chart.path(line)) == (40, "M0.0,100.0 1.7,25.0h0M100.0,62.5h0")
    assert chart.rows() == [[15], [None], [None], [None], [30]]
    assert list(map(shown, (None, 0, 0.25, 9.96, 1234.5))) == ["–", "0", "0.25", "10", "1,234"]


def test_a_service_is_as_well_as_its_best_replica():
    def word(*beats):
        return condition.services_in(beats, NOW)[0].condition.word

    unready = accepted(5, 0, lacking="no connection")
    assert word(unready, accepted(5, 0, process="b"), accepted(60, 0, process="c")) == "Running"
    assert word(unready, accepted(60, 0, process="c")) == "Not ready"
    assert word(accepted(15, 0)) == word() == "Stopped"


@pytest.mark.parametrize(
    ("running", "silent_for", "word"),
    [
        (True, 30 * SECOND, "Connected"),
        (True, 3 * MINUTE, "Disconnected"),
        (True, None, "Disconnected"),
        (False, SECOND, "Connected"),
        (False, 30 * SECOND, "Stopped"),
        (False, None, "Never seen"),
    ],
)
def test_an_adapter_is_judged_by_its_lease_and_its_watermark(running, silent_for, word):
    assert condition.of_adapter(AdapterHealth("irc", running, silent_for)).word == word
