"""Runs `rollkeeper` on a clock that another process can set: skewed.py FILE ARGUMENTS...

FILE holds the seconds by which this process's time of day is off. Its monotonic clock is left alone, as it is when
a machine's clock is set.
"""

import mmap
import runpy
import struct
import sys
import time
from pathlib import Path
from typing import Final

_SECONDS: Final = struct.Struct("q")


def set_skew(file: Path, seconds: int) -> None:
    file.touch()
    # In place, because a running process has it mapped.
    with file.open("r+b") as opened:
        opened.write(_SECONDS.pack(seconds))


def follow(file: Path) -> None:
    with file.open("rb") as opened:
        shared = mmap.mmap(opened.fileno(), _SECONDS.size, access=mmap.ACCESS_READ)
    true_time = time.time_ns
    time.time_ns = lambda: true_time() + int(_SECONDS.unpack(shared)[0]) * 10**9
    time.time = lambda: time.time_ns() / 10**9


if __name__ == "__main__":
    follow(Path(sys.argv.pop(1)))
    # Only now, so that no module has kept the true clock.
    runpy.run_module("rollkeeper_cli", run_name="__main__")
