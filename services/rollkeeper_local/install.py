"""Installs the two servers into a cache that all homes share."""

import asyncio
import fcntl
import os
import shutil
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from rollkeeper_local import shim
from rollkeeper_local.errors import LocalError, explained
from rollkeeper_local.files import make_folders, write_atomically
from rollkeeper_local.home import folder_from_environment

POSTGRES_VERSION = "18.6"
RABBITMQ_VERSION = "4.2.5"

# Root's own cache is out of reach of the user that PostgreSQL runs as.
ROOT_CACHE = Path("/var/cache/rollkeeper")
MARKER = "rollkeeper-installed"
ESSENTIALS = ("bin/postgres", "bin/initdb", "bin/erl", "bin/epmd", "lib/rabbitmq/plugins")


def cache_folder() -> Path:
    default = ROOT_CACHE if os.geteuid() == 0 else platformdirs.user_cache_path("rollkeeper")
    return (folder_from_environment("ROLLKEEPER_CACHE") or default).resolve()


async def ensure_servers() -> Path:
    """Return the folder that has the servers in its bin/, downloading them if need be."""
    cache = cache_folder()
    prefix = cache / f"postgresql-{POSTGRES_VERSION}-rabbitmq-{RABBITMQ_VERSION}"
    with explained(
        f"Cannot install PostgreSQL and RabbitMQ in {cache}",
        "Set ROLLKEEPER_CACHE to a folder that you can write to, with 1 GB free.",
    ):
        if not _is_installed(prefix):
            if not find_spec("rattler"):  # The container image leaves it out.
                cure = "Set ROLLKEEPER_DATABASE_URL and ROLLKEEPER_BROKER_URL, or run this from a checkout."
                raise LocalError(f"This install has no py-rattler, so it cannot download its own servers. {cure}")
            make_folders(cache, 0o755)
            with (cache / "install.lock").open("ab") as lock:
                await _wait_for_lock(lock.fileno())
                if not _is_installed(prefix):
                    await _install(prefix, lock.fileno())
    return prefix


def _is_installed(prefix: Path) -> bool:
    # The marker names its own folder, because installed files have that path written into them.
    return (
        all((prefix / name).exists() for name in (MARKER, *ESSENTIALS))
        and (prefix / MARKER).read_text(encoding="utf-8", errors="replace") == prefix.as_uri()
    )


async def _wait_for_lock(lock: int) -> None:
    while True:  # Polls, since a blocking flock could not be cancelled.
        with suppress(BlockingIOError):
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        await asyncio.sleep(0.1)


async def _install(prefix: Path, lock: int) -> None:
    print(
        f"Installing PostgreSQL {POSTGRES_VERSION} and RabbitMQ {RABBITMQ_VERSION} "
        f"into {prefix.parent} (about 150 MB to download, once)...",
        file=sys.stderr,
        flush=True,
    )
    with suppress(FileNotFoundError):
        (prefix / MARKER).unlink(missing_ok=True)
        shutil.rmtree(prefix)
    downloads = prefix.parent / "rollkeeper-downloads"  # Kept after a failure, for the next attempt.
    await _download(prefix, downloads, lock)
    write_atomically(prefix / MARKER, prefix.as_uri(), 0o644)
    shutil.rmtree(downloads, ignore_errors=True)


async def _download(prefix: Path, downloads: Path, lock: int) -> None:
    script = Path(__file__).with_name("download.py")
    specs = [f"postgresql =={POSTGRES_VERSION}", f"rabbitmq-server =={RABBITMQ_VERSION}"]
    argv = [sys.executable, "-P", str(script), str(prefix), str(downloads), *specs]
    process = await asyncio.create_subprocess_exec(
        *shim.command(argv, signal.SIGKILL),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        pass_fds=[lock],  # The lock lasts for as long as anything may be writing.
        umask=0o022,
        start_new_session=True,
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.communicate()
    if process.returncode != 0:
        cause = " ".join(output.decode(errors="replace").split()) or f"exit status {process.returncode}"
        raise LocalError(
            f"Could not download PostgreSQL and RabbitMQ from conda-forge: {cause[:600]}\n"
            f"Check the network and that {prefix.parent} has 1 GB free, then try again. "
            "Behind a proxy, set HTTPS_PROXY, and SSL_CERT_FILE if it has its own certificate."
        )
