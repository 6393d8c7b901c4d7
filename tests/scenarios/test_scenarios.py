from pathlib import Path

import pytest

from rollkeeper.scenario.play import play
from rollkeeper.scenario.script import read_scenario

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.rglob("*.toml")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_scenario_ends_as_it_expects(path):
    scenario = read_scenario(path.read_bytes())
    played = play(scenario)
    assert scenario.expect
    assert played.failures == [], "\n".join(played.narration)
