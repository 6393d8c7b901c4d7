import os
import re
import sys

from tests.packaging.install.support import output_of
from tests.support import ROOT
from tests.unit.engine.kit.support import ENTRY_POINTS, publish


async def test_the_guides_first_game_and_the_samples_pass_the_suite_that_our_games_do(tmp_path):
    publish(tmp_path, ENTRY_POINTS)
    env = os.environ | {"PYTHONPATH": f"{tmp_path}:{ROOT}:{ROOT / 'examples/knockout'}"}
    pytest = (sys.executable, "-m", "pytest", "tests/conformance", "-v", "-k", " or ".join(ENTRY_POINTS))
    ran = await output_of(*pytest, env=env, cwd=ROOT)
    assert [game for game in ENTRY_POINTS if len(re.findall(rf"{game}.* PASSED", ran)) < 50] == []
