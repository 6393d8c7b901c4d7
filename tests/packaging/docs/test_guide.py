"""The guide to adding a chat command, followed in a process of its own, since the registry is built at import."""

import os
import re
import subprocess
import sys

from tests.support import ROOT

REGISTER = "from rollkeeper.community import features\nfeatures.FEATURES += (FEATURE,)\n"


def test_the_guides_command_passes_the_guides_test():
    module, test = re.findall(r"```python\n(.*?)```", (ROOT / "docs/contributing.md").read_text("utf-8"), re.DOTALL)
    (name,) = re.findall(r"def (test_\w+)", test)
    program, environment = f"{module}{REGISTER}{test}{name}()", os.environ | {"PYTHONPATH": str(ROOT)}
    run = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
