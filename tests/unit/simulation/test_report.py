from xml.etree import ElementTree

import pytest

from rollkeeper.engine.registry import games
from rollkeeper.simulation.match import MatchResult
from rollkeeper.simulation.plan import plan_for
from rollkeeper.simulation.plot import draw
from rollkeeper.simulation.report import Report, WinRate
from rollkeeper.simulation.text import describe


def duel(first: str, second: str, winners: set[int], rounds: int) -> MatchResult:
    return game([{("squad", first)}, {("squad", second)}], winners)._replace(rounds=rounds)


def game(things, winners, teams=None) -> MatchResult:
    by_seat = dict(enumerate(map(frozenset, things), 1))
    teams = frozenset(map(frozenset, teams or ([seat] for seat in by_seat)))
    return MatchResult(0, winners=frozenset(winners), things=by_seat, teams=teams)


def report_of(outcomes) -> Report:
    report = Report(plan_for(games()["ctf"], 4), 0)
    for outcome in outcomes:
        report.add(outcome)
    return report


@pytest.fixture
def report():
    report = Report(plan_for(games()["fight"]), 0)
    report.add(duel("Owls", "<Bats>", {1}, 2))
    report.add(duel("<Bats>", "Owls", {2}, 3))
    report.add(duel("Owls", "<Bats>", set(), 400))
    report.add(duel("Owls", "Owls", {1}, 3))
    report.add(duel("Rats", "Rats", {1}, 2))
    report.add(MatchResult(77, "It broke."))
    return report


@pytest.mark.parametrize(
    ("wins", "played", "interval"), [(5, 10, (0.2366, 0.7634)), (0, 20, (0, 0.1611)), (81, 263, (0.2553, 0.3662))]
)
def test_an_interval_is_wilsons(wins, played, interval):
    assert WinRate(played, wins).interval == pytest.approx(interval, abs=1e-4)


def test_a_rate_counts_draws_but_neither_mirror_matches_nor_errors(report):
    assert report.rates() == {
        "seat": {"1": WinRate(5, 3, 1), "2": WinRate(5, 1, 1)},
        "squad": {"Owls": WinRate(3, 2, 1, left_out=1), "<Bats>": WinRate(3, 0, 1), "Rats": WinRate(left_out=1)},
    }


def test_a_common_item_and_a_rare_one_rate_alike_if_neither_helps():
    common, rare = ("item", "common"), ("item", "rare")
    report = report_of(game([{common}, {common}, {common, rare}, ()], {winner}) for winner in range(1, 5))
    assert report.rates()["item"] == {"common": WinRate(12, 3), "rare": WinRate(4, 1)}
    assert report.fair_share("item") == 0.25


def test_a_team_is_one_entry_that_wins_with_any_member_but_a_bot_wins_only_for_itself():
    red, blue, bot, random = ("team", "red"), ("team", "blue"), ("player", "bot"), ("player", "random")
    things = [{red, bot}, {red, random}, {red, random}, {blue, random}]
    report = report_of(game(things, {winner}, [[1, 2, 3], [4]]) for winner in range(1, 5))
    assert report.rates()["team"] == {"red": WinRate(4, 3), "blue": WinRate(4, 1)}
    assert report.rates()["player"] == {"bot": WinRate(4, 1), "random": WinRate(12, 3)}
    assert [report.fair_share(kind) for kind in ("team", "player", "seat")] == [0.5, 0.25, 0.25]


def test_the_plots_reference_line_is_at_a_fair_share():
    report = report_of(game([()] * 4, {winner}) for winner in range(1, 5))
    marks = list(ElementTree.fromstring(draw(report)).iter())
    [line] = [float(mark.get("x1")) for mark in marks if mark.get("stroke-dasharray")]
    assert {float(mark.get("cx")) for mark in marks if mark.get("cx")} == {line}
    assert "fair share, 25.0%" in {mark.get("aria-label") for mark in marks}


def test_the_json_has_the_totals_the_lengths_and_the_failures(report):
    found = report.as_json()
    assert [found[key] for key in ("games", "decided", "draws", "errors")] == [6, 4, 1, 1]
    counts = {"2": 2, "3": 2, "400": 1}
    assert found["rounds"] == {"mean": 82, "median": 3, "shortest": 2, "longest": 400, "counts": counts}
    assert [rate["rate"] for rate in found["win_rates"]["squad"].values()] == [0.6667, 0, None]
    assert found["failures"] == [{"seed": 77, "cause": "It broke."}]


def test_the_text_says_what_was_left_out_and_how_to_see_a_failure_again(report):
    lines = [" ".join(line.split()) for line in describe(report).splitlines()]
    assert "Owls 3 2 1 66.7% 20.8 to 93.9% 1" in lines
    assert "Games in which everyone had the same squad are left out of its rate." in lines
    assert "A fair share is 40.0%." in lines
    assert "--seed 77: It broke." in lines


def test_the_plot_shows_each_rate_and_keeps_names_as_text(report):
    words = {element.get("aria-label") for element in ElementTree.fromstring(draw(report)).iter()}
    assert {"Win rate by squad", "<Bats>", "66.7%", "no games"} <= words
