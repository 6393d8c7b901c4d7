import asyncio
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from rollkeeper_local.home import Home
from tests.integration.local.support import family


@pytest.fixture
def home(tmp_path):
    """As root, tmp_path is also out of reach of the user that PostgreSQL runs as."""
    return Home(tmp_path / "my home")


@pytest.fixture
async def launch(home):
    """Runs a supervisor in a process of its own. Returns that process and the URLs of its servers."""
    launched, everyone = [], []

    async def launch(*parts):
        script = Path(__file__).with_name("stack.py")
        process = await asyncio.create_subprocess_exec(
            sys.executable, script, home.path, *parts, stdout=asyncio.subprocess.PIPE, start_new_session=True
        )
        launched.append(process)
        line = await process.stdout.readline()
        assert line, "the stack did not start"
        everyone.extend(family(process.pid))
        return process, line.decode().split()

    yield launch
    for process in launched:
        if process.returncode is None:
            process.terminate()
        await process.wait()
    for process in everyone:
        with suppress(psutil.NoSuchProcess):
            process.kill()
