"""Which Python `./run` makes its virtual environment with."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("usable", "named", "chosen"),
    [
        (["python3", "python3.11", "python3.13", "python3.14"], "", "python3.14"),
        (["python3", "python3.11", "python3.12"], "", "python3.12"),
        (["python3"], "", "python3"),
        (["python3.14", "mine"], "mine", "mine"),
        ([], "", "Rollkeeper needs Python 3.11 or newer"),
    ],
)
def test_it_takes_the_named_python_or_else_the_newest_that_works(tmp_path, usable, named, chosen):
    shutil.copy(ROOT / "run", tmp_path)
    for name in ("mine", "python3", "python3.11", "python3.12", "python3.13", "python3.14"):
        # It stops the script as the environment is made, and says which it is.
        (tmp_path / name).write_text(f'#!/bin/sh\n[ "$1" = -c ] && exit {int(name not in usable)}\necho {name}; exit 1')
        (tmp_path / name).chmod(0o755)
    ran = subprocess.run(
        [tmp_path / "run", "--version"],
        env={"PATH": f"{tmp_path}:/usr/bin:/bin", "PYTHON": named},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.stderr.splitlines()[-1].partition(",")[0] == chosen
