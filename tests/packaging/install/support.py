"""Running a `rollkeeper` that was installed somewhere."""

import asyncio
import re
import sys
from contextlib import asynccontextmanager

from rollkeeper_local.home import Home
from tests.support.harness import clean_environment, until

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")


async def output_of(*argv, env=None, cwd=None):
    pipes = {
        "stdin": asyncio.subprocess.DEVNULL,
        "stdout": asyncio.subprocess.PIPE,
        "stderr": asyncio.subprocess.STDOUT,
    }
    process = await asyncio.create_subprocess_exec(*map(str, argv), env=env, cwd=cwd, **pipes)
    output = (await process.communicate())[0].decode()
    assert process.returncode == 0, output
    return output


def new_home(folder, **extra):
    """Its environment. It has ports already, which leaves the usual ones for the developer's own stack."""
    home = Home(folder / "home")
    with home.claim():
        home.port("gateway")
        home.port("console")
    return clean_environment(ROLLKEEPER_HOME=str(home.path), **extra)


@asynccontextmanager
async def up(*program, env, cwd):
    """Gives the login link that `up` prints."""
    log = cwd / "up.log"
    with log.open("wb") as output:
        process = await asyncio.create_subprocess_exec(*program, "up", env=env, cwd=cwd, stdout=output, stderr=output)
    try:
        await until(lambda: "Ctrl-C stops" in log.read_text() or process.returncode is not None, timeout=240)
        assert process.returncode is None, log.read_text()
        yield re.search(r"http://\S+", log.read_text())[0]
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()
    assert process.returncode == 0, log.read_text()
