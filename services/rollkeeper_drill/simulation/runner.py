"""Running episodes on a throwaway PostgreSQL, and adding up their results."""

import asyncio
import os
import pickle
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from rollkeeper.messages import counted
from rollkeeper_drill.checks.findings import Findings
from rollkeeper_drill.cluster import brittle
from rollkeeper_drill.report import DrillReport
from rollkeeper_drill.simulation.results import Episode, Result
from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.running import supervised

FAULTS_IN_AN_EPISODE: Final = 250
# Nothing needs to last, and nothing may move rows or change plans at a time of its own.
_POSTGRES: Final = {"fsync": "off", "full_page_writes": "off", "autovacuum": "off", "bgwriter_lru_maxpages": "0"}


def episodes_of(seed: int, faults: int, first: int = 1) -> list[Episode]:
    sizes = (min(left, FAULTS_IN_AN_EPISODE) for left in range(faults, 0, -FAULTS_IN_AN_EPISODE))
    return [Episode(seed, number, size) for number, size in enumerate(sizes, first)]


@dataclass(frozen=True)
class Simulator:
    home: Home
    database_url: str

    async def play(self, episodes: Sequence[Episode], trace: Path | None = None) -> AsyncGenerator[Result]:
        """Play the episodes in a new process, and yield each one's result. The trace is added to the file."""
        python_path = os.pathsep.join(filter(None, [str(brittle.install(self.home)), os.getenv("PYTHONPATH")]))
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.worker"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"PYTHONHASHSEED": "0", "PYTHONPATH": python_path},
            start_new_session=True,
        )
        assert worker.stdin
        assert worker.stdout
        try:
            worker.stdin.write(pickle.dumps((self.database_url, self.home.path / "keys", episodes, trace)))
            for episode in episodes:
                try:
                    length = int.from_bytes(await worker.stdout.readexactly(4))
                except asyncio.IncompleteReadError:
                    raise LocalError(f"The simulation itself failed, in `{episode.command}`.") from None
                yield pickle.loads(await worker.stdout.readexactly(length))
            await worker.wait()
        finally:
            if worker.returncode is None:
                os.killpg(worker.pid, signal.SIGKILL)
                await worker.wait()


@asynccontextmanager
async def running_simulator() -> AsyncIterator[Simulator]:
    with tempfile.TemporaryDirectory(prefix="rollkeeper-") as folder:
        home = Home(Path(folder))
        async with supervised(home, lambda _: None) as supervisor:
            yield Simulator(home, await start_postgres(home, supervisor, **_POSTGRES))


async def simulate(episodes: Sequence[Episode], announce: Callable[[str], None], trace: Path | None) -> DrillReport:
    """Play the episodes on every core, each with a PostgreSQL of its own. With a trace, they go one by one."""
    began, results = time.monotonic(), list[Result]()
    workers = 1 if trace else min(len(episodes), os.cpu_count() or 1)

    async def work(share: Sequence[Episode]) -> None:
        async with running_simulator() as simulator, aclosing(simulator.play(share, trace)) as playing:
            async for result in playing:
                results.append(result)
                announce(
                    f"Episode {result.episode.number}: {counted(result.faults.total(), 'fault')}, "
                    f"{counted(len(result.findings.violations), 'violation')}, digest {result.digest[:16]}"
                )

    await asyncio.gather(*(work(episodes[first::workers]) for first in range(workers)))
    return report_of(results, time.monotonic() - began)


def report_of(results: Sequence[Result], seconds: float) -> DrillReport:
    findings = Findings()
    for result in sorted(results, key=lambda each: each.episode):
        replay = f"Replay: `{result.episode.command}`"
        findings.examined += result.findings.examined
        findings.violations += [(check, f"{what} {replay}") for check, what in result.findings.violations]
    return DrillReport(
        seed=results[0].episode.seed,
        seconds=seconds,
        faults=sum((each.faults for each in results), Counter()),
        games=sum((each.games for each in results), Counter()),
        commands=sum(each.commands for each in results),
        acknowledged=sum(each.acknowledged for each in results),
        resumed_after={},
        findings=findings,
    )
