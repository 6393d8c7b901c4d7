"""Other people's checkers, from conda-forge. `python -m tests.packaging.infra.tools NAME ARGUMENT...` runs one."""

import asyncio
import os
import shutil
import sys
import zlib
from pathlib import Path

from rollkeeper_local import install
from tests.platforms import programs
from tests.support import ROOT

PACKAGES = {
    "buf": "buf ==1.66.0",
    "docker-compose": "docker-compose ==5.5.1",
    "etcd": "etcd ==3.4.16",
    "grpcurl": "grpcurl ==1.9.3",
    "kube-apiserver": "kubernetes-server ==1.34.3",
    "kubectl": "kubernetes-client ==1.34.3",
}


async def tool(name):
    """All are installed together on first use, because reading the channel's index is most of the work."""

    async def fill(folder):
        download, scratch = Path(install.__file__).with_name("download.py"), folder / "scratch"
        argv = (sys.executable, "-P", download, scratch / "prefix", scratch / "downloads", *PACKAGES.values())
        await programs.run(*argv, folder=folder, cure="Check that conda-forge can be reached.")
        # Each is one file, and the rest is over a gigabyte.
        for each in PACKAGES:
            (scratch / "prefix/bin" / each).rename(folder / each)
        shutil.rmtree(scratch)

    return await programs.installed(f"tools-{zlib.crc32(repr(PACKAGES).encode()):08x}", fill) / name


async def outcome(*argv, env=None, folder=ROOT, stdin=""):
    """The exit status, and all that was printed."""
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    process = await asyncio.create_subprocess_exec(*argv, cwd=folder, env=env, **pipes)
    output, _ = await process.communicate(stdin.encode())
    return process.returncode, output.decode()


async def output(*argv, **options):
    status, printed = await outcome(*argv, **options)
    assert status == 0, printed
    return printed


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PACKAGES:
        sys.exit(f"Name one of {', '.join(PACKAGES)}.")
    os.execv(asyncio.run(tool(sys.argv[1])), sys.argv[1:])
