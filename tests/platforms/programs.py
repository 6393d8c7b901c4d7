"""Installing and running other people's servers."""

import asyncio
import contextlib
import fcntl
import shutil
import signal

from rollkeeper_local import ports, shim
from rollkeeper_local.install import cache_folder


async def installed(name, install):
    """The folder of this name in the cache, which `install(folder)` fills on first use."""
    folder = cache_folder() / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{name}.lock").open("ab") as lock:
        await asyncio.to_thread(fcntl.flock, lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            await install(folder)
            (folder / "installed").touch()
    return folder


async def run(*argv, folder, cure):
    if not shutil.which(argv[0]):
        raise RuntimeError(f"These tests need {argv[0]}. {cure}")
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    process = await asyncio.create_subprocess_exec(*argv, cwd=folder, **pipes)
    output, _ = await process.communicate()
    if process.returncode:
        raise RuntimeError(f"{argv[0]} failed. {cure}\n{output.decode()}")


@contextlib.asynccontextmanager
async def debian(folder, cure):
    """Gives a function that unpacks packages there. It has its own lists, so it needs no root and changes nothing."""
    (folder / "lists/partial").mkdir(parents=True)
    apt = ("apt-get", "-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}/lists")

    async def unpack(*packages):
        await run(*apt, "download", *packages, folder=folder, cure=cure)
        for package in list(folder.glob("*.deb")):
            await run("dpkg-deb", "-x", package, folder, folder=folder, cure=cure)
            package.unlink()

    await run(*apt, "update", folder=folder, cure=cure)
    yield unpack
    shutil.rmtree(folder / "lists")


def free_port(stack):
    for port in ports.candidates():
        if token := ports.reserve(port):
            stack.enter_context(token)
            return port
    raise RuntimeError("No port is free.")


@contextlib.asynccontextmanager
async def running(*argv, log, ready):
    """Runs a server in its log's folder, from when the log shows `ready`."""
    with log.open("wb") as output:
        process = await asyncio.create_subprocess_exec(
            *shim.command(list(map(str, argv)), signal.SIGKILL),
            cwd=log.parent,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        async with asyncio.timeout(120):
            while ready not in log.read_text(errors="replace"):
                assert process.returncode is None, log.read_text(errors="replace")
                await asyncio.sleep(0.05)
        yield
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
