import json
import multiprocessing
from dataclasses import replace

import pytest
from click.testing import CliRunner

from rollkeeper.engine.registry import games
from rollkeeper.simulation.report import Report
from rollkeeper_cli.commands import simulate as command
from tests.unit.games.warband_files.support import ARMY_CSV, LAYOUTS, TERRAIN

CTF = games()["ctf"]


def simulate(line: str):
    return CliRunner().invoke(command.simulate, line.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_is_all_that_is_printed_when_there_is_no_terminal():
    result = simulate("classic --games 5 --players 4 --seed 3 --option early=false --json")
    report = json.loads(result.stdout)
    assert (result.exit_code, result.stderr) == (0, "")
    assert [report[key] for key in ("games", "decided", "errors", "players", "seed")] == [5, 5, 0, 4, 3]
    assert report["options"]["early"] is False


def test_a_teams_rate_is_of_games_though_only_one_of_its_players_wins():
    report = json.loads(simulate("ctf --games 6 --players 5 --json").stdout)
    for kind in ("team", "team size"):
        rates = report["win_rates"][kind].values()
        assert [rate["entries"] for rate in rates] == [6, 6]
        assert sum(rate["wins"] for rate in rates) == report["decided"] > 0


@pytest.mark.parametrize(("name", "start"), [("plot.PNG", b"\x89PNG"), ("plot.svg", b"<svg")])
def test_a_plot_is_written_in_the_form_that_its_name_asks_for(name, start, tmp_path):
    assert simulate(f"classic --games 2 --plot {name}").stdout.startswith("Classic: 2 games of 6 bots")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_failed_games_are_counted_and_the_exit_status_is_1(monkeypatch):
    monkeypatch.setattr(command, "require_game", lambda _: replace(CTF, begin=lambda _: 1 / 0))
    result = simulate("ctf --games 12 --seed 4 --plot plot.svg")
    assert result.exit_code == 1
    assert all(said in result.stdout for said in ("errors 12", "--seed 4: ZeroDivisionError", "and 2 more"))


def test_an_interrupted_run_reports_the_games_so_far_and_leaves_no_worker(monkeypatch):
    add, before = Report.add, multiprocessing.active_children()

    def add_three(report, outcome):
        if report.games == 3:
            raise KeyboardInterrupt
        add(report, outcome)

    monkeypatch.setattr(Report, "add", add_three)
    result = simulate("hunger-games --games 1000000 --json")
    assert (result.exit_code, json.loads(result.stdout)["games"]) == (130, 3)
    assert result.stderr == "Stopped after 3 of 1,000,000 games.\n"
    assert multiprocessing.active_children() == before


BAD_ARGUMENTS = {
    "chess": 'There is no game called "chess"',
    "ctf --games 0": "not in the range",
    "ctf --players 2": "takes 3 to 32 players, not 2",
    "fight --players 8": "Player 7 cannot be seated",
    "scheme --players 1 --against-random": "someone to play against",
    "ctf --option npc": "write NAME=VALUE",
    "ctf --option colour=red": 'There is no option "colour"',
    "ctf --option max_rounds=0": "from 1 to 1000",
    "ctf --file maps=missing.csv": "Cannot read missing.csv",
    "ctf --file maps=/dev/null": "It has no data files",
    "ctf --plot plot.gif": ".png or .svg",
    "ctf --plot missing/plot.png": "there is no folder missing",
}


@pytest.mark.parametrize("line", BAD_ARGUMENTS)
def test_a_bad_argument_is_refused_before_any_game(line):
    result = simulate(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert BAD_ARGUMENTS[line] in result.stderr


def test_a_file_takes_the_place_of_the_built_in_one(tmp_path):
    (tmp_path / "squads.csv").write_text(ARMY_CSV)
    (tmp_path / "layouts.csv").write_text("layout,terrain,x,y\nglade,woods,0,9")
    files = "--file squads=squads.csv --file layouts=layouts.csv"
    report = json.loads(simulate(f"warband --games 1 {files} --option layout=Glade --option max_turns=1 --json").stdout)
    assert (report["options"]["layout"], list(report["win_rates"]["squad"])) == ("glade", ["Lamplighters"])


def test_the_manuals_terrain_is_played_alone_or_with_its_layouts(tmp_path):
    (tmp_path / "terrain.csv").write_text(TERRAIN)
    (tmp_path / "layouts.csv").write_text(LAYOUTS)
    line = "warband --games 1 --option max_turns=1 --file terrain=terrain.csv"
    assert simulate(line).exit_code == 0
    assert simulate(f"{line} --file layouts=layouts.csv --option layout=millpond").exit_code == 0
    assert '`layout` takes `none`, not "crossroads"' in simulate(f"{line} --option layout=crossroads").stderr


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("squads", "ours.csv, the file: This is a file of Warband terrain"),
        ("army", "Give `terrain`, `layouts` or `squads`"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(kind, said, tmp_path):
    (tmp_path / "ours.csv").write_text(TERRAIN)
    result = simulate(f"warband --file {kind}=ours.csv")
    assert result.exit_code == 2
    assert said in result.stderr
