"""A script that installs conda packages: download.py PREFIX DOWNLOADS SPEC...

It has a process to itself because rattler's threads cannot be cancelled, and because the files need a
umask of their own. It prints the cause of a failure on stdout, leaving stderr to the progress bar.
"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Client, Gateway, VirtualPackage, install, solve
from rattler.networking.middleware import RetryMiddleware

CHANNEL = "conda-forge"
TIMEOUT_SECONDS = 900  # For a whole request, which may be 50 MB on a slow line.


async def download(prefix: Path, downloads: Path, specs: list[str]) -> None:
    client = Client([RetryMiddleware(3)], timeout=TIMEOUT_SECONDS)
    gateway = Gateway(cache_dir=downloads / "index", client=client)
    records = await solve([CHANNEL], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=downloads / "packages", client=client, show_progress=sys.stderr.isatty())


def main(prefix: str, downloads: str, *specs: str) -> int:
    try:
        asyncio.run(download(Path(prefix), Path(downloads), list(specs)))
    except Exception as error:
        print(error, flush=True)
        return 1
    os.sync()  # The files must be on disk before the marker that vouches for them.
    return 0


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # Without waiting for rattler's threads.
