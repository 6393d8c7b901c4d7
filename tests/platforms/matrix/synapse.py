"""A real Synapse on loopback, with nothing that calls out."""

import asyncio
import fcntl
import json
import secrets
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import aiohttp

from rollkeeper_local import ports, shim
from rollkeeper_local.install import cache_folder

VERSION = "1.163.2"
SERVER_NAME = "rollkeeper.test"
# The default burst, refilled 20 times as fast. The limit still binds, and no test waits long for it.
RATE = {"per_second": 4, "burst_count": 10}


def install():
    venv = cache_folder() / f"synapse-{VERSION}"
    python = venv / "bin" / "python"
    venv.parent.mkdir(parents=True, exist_ok=True)
    with (venv.parent / "synapse.lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (venv / "installed").exists():
            for step in (
                [sys.executable, "-m", "venv", "--clear", venv],
                [python, "-m", "pip", "install", "-qq", f"matrix-synapse=={VERSION}"],
            ):
                done = subprocess.run(step, capture_output=True, text=True, check=False)
                if done.returncode:
                    raise RuntimeError(
                        f"Cannot install Synapse in {venv}. It needs Python's venv and pip, and access to PyPI.\n"
                        f"{done.stderr[-2000:]}"
                    )
            (venv / "installed").touch()
    return python


@asynccontextmanager
async def synapse(folder):
    """Gives the server's address, and the secret with which accounts are made."""
    python = await asyncio.to_thread(install)
    folder.mkdir(parents=True, exist_ok=True)
    port, reservation = next((port, token) for port in ports.candidates() if (token := ports.reserve(port)))
    secret = secrets.token_hex(16)
    listener = {"port": port, "bind_addresses": [ports.LOOPBACK], "type": "http", "resources": [{"names": ["client"]}]}
    settings = {
        "server_name": SERVER_NAME,
        "report_stats": False,
        "listeners": [listener],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "media_store_path": str(folder / "media"),
        "signing_key": f"ed25519 a_test {secrets.token_hex(22)[:42]}A",
        "macaroon_secret_key": secrets.token_hex(16),
        "registration_shared_secret": secret,
        "bcrypt_rounds": 4,
        "rc_message": RATE,
        "presence": {"enabled": False},
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "send_federation": False,
        "push": {"enabled": False},
        "url_preview_enabled": False,
    }
    (folder / "homeserver.yaml").write_text(json.dumps(settings))
    argv = [str(python), "-m", "synapse.app.homeserver", "-c", "homeserver.yaml"]
    with reservation, (folder / "synapse.log").open("wb") as log:
        process = await asyncio.create_subprocess_exec(
            *shim.command(argv, signal.SIGKILL), cwd=folder, stdout=log, stderr=log
        )
        try:
            address = f"http://{ports.LOOPBACK}:{port}"
            await _until_up(address, process, folder / "synapse.log")
            yield address, secret
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()


async def _until_up(address, process, log):
    async with asyncio.timeout(240), aiohttp.ClientSession() as http:
        while process.returncode is None:
            try:
                async with http.get(f"{address}/health", raise_for_status=True):
                    return
            except aiohttp.ClientError:
                await asyncio.sleep(0.2)
    raise RuntimeError(f"Synapse stopped:\n{log.read_text()[-2000:]}")
