"""The nearest peer: boardgame.io with bgio-postgres, on the stack's own PostgreSQL."""

import asyncio
import hashlib
import os
import shutil
import signal
import tempfile
from pathlib import Path
from typing import Final, NamedTuple

import msgspec

from rollkeeper.store.database import open_database
from rollkeeper_bench.meters import percentile
from rollkeeper_local import shim
from rollkeeper_local.errors import LocalError, explained
from rollkeeper_local.files import make_folders
from rollkeeper_local.install import cache_folder
from rollkeeper_local.output import note
from rollkeeper_local.program import SENDER_TIER, Program
from rollkeeper_local.throwaway import Throwaway

_SOURCE: Final = Path(__file__).with_name("boardgameio")
_DATABASE: Final = "peer"
_INSTALL_SECONDS: Final = 900
_SPARE_SECONDS: Final = 60


class PeerLoad(NamedTuple):
    orders_per_s: float
    p50_ms: float
    p99_ms: float


class _Tally(msgspec.Struct):
    waits_ms: list[float]
    # With the warm-up's.
    moves: int


async def install_peer() -> Path:
    """Install the peer, and return its node_modules, which is cached until the lock file changes."""
    if not (shutil.which("node") and shutil.which("npm")):
        raise LocalError("The peer needs Node.js and npm on PATH. Install them, or leave out --peer.")
    lock = hashlib.sha256((_SOURCE / "package-lock.json").read_bytes()).hexdigest()[:12]
    folder = cache_folder() / f"boardgameio-{lock}"
    if not folder.exists():
        note(f"Installing boardgame.io into {folder} (once)...")
        with explained(f"Cannot write to {folder.parent}", "Set ROLLKEEPER_CACHE to a folder that you can write to."):
            make_folders(folder.parent, 0o755)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                draft = shutil.copytree(_SOURCE, Path(scratch, "draft"), ignore=shutil.ignore_patterns("*.js"))
                npm = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(draft)]
                await _output(npm, dict(os.environ), _INSTALL_SECONDS, "Check that npm can reach its registry")
                if not folder.exists():
                    draft.rename(folder)
    return folder / "node_modules"


class Peer:
    def __init__(self, stack: Throwaway, modules: Path) -> None:
        self._stack = stack
        self._url = f"{stack.settings.database_url.rpartition('/')[0]}/{_DATABASE}"
        self._moves = 0
        self._environment = {
            "PATH": os.environ["PATH"],
            "NODE_ENV": "production",
            "NODE_PATH": str(modules),
            "DATABASE_URL": self._url,
            "PORT": str(stack.home.port("peer")),
        }

    async def start(self) -> None:
        await self._stack.database.run(lambda connection: connection.execute(f"CREATE DATABASE {_DATABASE}"))
        argv = [shutil.which("node") or "node", str(_SOURCE / "server.js")]
        server = Program("peer", argv, self._environment, ready_line="listening", tier=SENDER_TIER)
        await self._stack.supervisor.start(server)

    async def run_load(self, *, games: int, seconds: float, warm_up: float) -> PeerLoad:
        argv = ["node", str(_SOURCE / "players.js"), *map(str, (games, warm_up, seconds))]
        printed = await _output(argv, self._environment, warm_up + seconds + _SPARE_SECONDS, "Try a quieter machine")
        tally = msgspec.json.decode(printed, type=_Tally)
        if not (waits := sorted(tally.waits_ms)):
            raise LocalError(f"The peer answered no move in {seconds} s. Run it on a quieter machine.")
        self._moves += tally.moves
        await self._check_stored()
        return PeerLoad(len(waits) / seconds, percentile(waits, 50), percentile(waits, 99))

    async def _check_stored(self) -> None:
        """Wait until the peer has stored every move, since it answers first and writes afterwards."""
        query = """SELECT coalesce(sum((state -> 'G' ->> 'count')::integer), 0) FROM "Games" """
        async with open_database(self._url) as database, database.connection() as connection:
            for _ in range(10 * _SPARE_SECONDS):
                if (stored := await connection.fetchval(query)) == self._moves:
                    return
                await asyncio.sleep(0.1)
        raise LocalError(f"The peer answered {self._moves:,} moves, but stored {stored:,}.")


async def _output(argv: list[str], environment: dict[str, str], seconds: float, cure: str) -> bytes:
    process = await asyncio.create_subprocess_exec(
        *shim.command([shutil.which(argv[0]) or argv[0], *argv[1:]], signal.SIGKILL),
        env=environment,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        printed, complaints = await asyncio.wait_for(process.communicate(), seconds)
    except TimeoutError:
        raise LocalError(f"{argv[0]} had not finished after {seconds:g} s. {cure}.") from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise LocalError(f"{argv[0]} failed: {' '.join(complaints.decode(errors='replace').split())[-400:]} {cure}.")
    return printed
