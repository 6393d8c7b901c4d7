import asyncio
import os
import sys
import time

import psutil
import pytest

from rollkeeper.runtime.workers import in_worker
from tests.support.harness import until


def has_ended(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


async def test_a_worker_is_reused_outlives_an_error_and_is_replaced_if_it_takes_too_long():
    first = await in_worker(os.getpid, seconds=60)
    with pytest.raises(ValueError, match="in _call"):
        await in_worker(int, "no number", seconds=60)
    assert await in_worker(os.getpid, seconds=60) == first != os.getpid()

    with pytest.raises(RuntimeError, match="sleep did not finish"):
        await in_worker(time.sleep, 600, seconds=0.2)
    assert has_ended(first)
    assert await in_worker(os.getpid, seconds=60) != first


async def test_a_worker_imports_nothing_from_the_working_directory_and_ends_with_a_killed_owner(tmp_path):
    (tmp_path / "anyio.py").write_text("raise SystemExit")
    program = """
import asyncio, os
from rollkeeper.runtime.workers import in_worker
async def main():
    print(await in_worker(os.getpid, seconds=60), flush=True)
    os.kill(os.getpid(), 9)
asyncio.run(main())
"""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    owner = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-c", program, cwd=tmp_path, env=environment, stdout=asyncio.subprocess.PIPE
    )
    worker = int((await owner.communicate())[0])
    await until(lambda: has_ended(worker))
