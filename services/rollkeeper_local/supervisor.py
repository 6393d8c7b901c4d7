"""Starting programs, restarting them when they die, and leaving none behind."""

import asyncio
import json
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any, Self

from rollkeeper_local import ports, processes
from rollkeeper_local.child import Child
from rollkeeper_local.errors import LocalError, explained
from rollkeeper_local.home import Home
from rollkeeper_local.processes import Identity
from rollkeeper_local.program import Program

FIRST_BACKOFF = 0.1
LONGEST_BACKOFF = 10.0
STEADY_SECONDS = 10.0  # A child that lives this long is restarted without delay again.
CENSUS_SECONDS = 10.0
PID_FILE = "pids.json"
LEFTOVER_GRACE = 2.0


class Supervisor:
    """Runs child processes. Enter it within `home.claim()`, and before choosing ports: leftovers may hold them."""

    def __init__(self, home: Home, report: Callable[[str], None] | None = None) -> None:
        # If set, a restart waits for this, and runs the program that it gives.
        self.before_restart: Callable[[Program], Awaitable[Program]] | None = None
        self._home = home
        self._on_report = report
        self._pid_file = PidFile(home)
        self._children: dict[str, Child] = {}
        self._names: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._open = False

    async def __aenter__(self) -> Self:
        await self._pid_file.end_leftovers()
        self._pid_file.write([])
        self._open = True
        self._track(asyncio.create_task(self._keep_counting()))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._open = False
        try:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            children = list(self._children.values())
            for tier in sorted({child.program.tier for child in children}, reverse=True):
                await asyncio.gather(*(child.stop() for child in children if child.program.tier == tier))
        finally:
            # Nothing here awaits, so a second Ctrl-C hurries the stop without leaving anything behind.
            for child in self._children.values():
                child.kill()
            self._children.clear()
            self._names.clear()
            self._update_pid_file()

    async def start(self, program: Program) -> None:
        """Start a program, wait until it is ready, and keep it running from then on."""
        await self._launch(program, self._start_and_keep)

    async def run(self, program: Program) -> None:
        """Run a program once, to its successful end, within its `start_timeout`."""
        await self._launch(program, self._run_once)

    def pid(self, name: str) -> int:
        """Return the pid of the program's latest run."""
        return self._children[name].pid

    async def _launch(self, program: Program, job: Callable[[Program], Coroutine[None, None, None]]) -> None:
        stopped = LocalError(f"{program.name} did not start, because Rollkeeper is stopping.")
        if not self._open:
            raise stopped
        if program.name in self._names:
            raise ValueError(f"{program.name} has already been started")
        self._names.add(program.name)
        # In a task of our own, which __aexit__ can cancel even if the caller is still waiting.
        task = self._track(asyncio.create_task(job(program)))
        try:
            await task
        except BaseException:
            if self._open and task.done() and (task.cancelled() or task.exception()):
                await self._forget(program.name)
            elif task.cancelled() and (caller := asyncio.current_task()) and not caller.cancelling():
                raise stopped from None
            raise

    async def _start_and_keep(self, program: Program) -> None:
        child = await self._spawn(program)
        await child.wait_until_ready()
        self._count_descendants()
        self._track(asyncio.create_task(self._keep_running(child)))

    async def _run_once(self, program: Program) -> None:
        child = await self._spawn(program)
        try:
            async with asyncio.timeout(program.start_timeout):
                await child.exited.wait()
        except TimeoutError:
            raise child.failure(f"had not finished after {program.start_timeout:g} seconds") from None
        if not child.succeeded:
            raise child.failure(child.fate)
        await self._forget(program.name)

    async def _keep_running(self, child: Child) -> None:
        program = child.program
        backoff = FIRST_BACKOFF
        while True:
            ready_since = time.monotonic()
            await child.exited.wait()
            if time.monotonic() - ready_since >= STEADY_SECONDS:
                backoff = FIRST_BACKOFF
            self._report(f"{program.name} {child.fate}. Restarting it.")
            while True:
                await child.stop()
                await asyncio.sleep(backoff)
                backoff = min(backoff * 2, LONGEST_BACKOFF)
                try:
                    child = await self._spawn(await self.before_restart(program) if self.before_restart else program)
                    await child.wait_until_ready()
                    break
                except Exception as error:
                    self._report(f"{error}\nTrying again in {backoff:g} seconds.")
            self._count_descendants()
            self._report(f"{program.name} is running again.")

    async def _spawn(self, program: Program) -> Child:
        if program.prepare:
            await program.prepare()
        if program.port and not ports.is_free(program.port):
            raise LocalError(
                f"{program.name} cannot listen on port {program.port}, which another program has taken. "
                "Stop that program, or restart Rollkeeper to choose another port."
            )
        log = self._home.logs / f"{program.name}.log"
        with explained(f"Cannot start {program.name}", f"Check free memory, and that {log} can be written."):
            child = self._children[program.name] = Child(program, log)
        self._update_pid_file()
        return child

    async def _forget(self, name: str) -> None:
        if child := self._children.get(name):
            await child.stop()
        self._children.pop(name, None)
        self._names.discard(name)
        self._update_pid_file()

    async def _keep_counting(self) -> None:
        while True:
            await asyncio.sleep(CENSUS_SECONDS)
            self._count_descendants()

    def _count_descendants(self) -> None:
        """Record each child's descendants. Once it has died, nothing links it to those in other sessions."""
        found = processes.descendants(child.identity for child in self._children.values())
        for child in self._children.values():
            if child.identity.is_running():
                child.descendants = found[child.identity] | {p for p in child.descendants if p.is_running()}
        self._update_pid_file()

    def _update_pid_file(self) -> None:
        with suppress(LocalError):  # A full disk must not end supervision.
            self._pid_file.write(self._children.values())

    def _track(self, task: asyncio.Task[None]) -> asyncio.Task[None]:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _report(self, message: str) -> None:
        if self._on_report:
            with suppress(OSError):  # Nor must a closed terminal.
                self._on_report(message)


class PidFile:
    """The record of a supervisor's processes, so that the next one can end what it left."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._written: str | None = None

    def write(self, children: Iterable[Child]) -> None:
        supervisor = processes.identify(os.getpid())
        entries = {
            child.program.name: {
                **asdict(child.identity),
                "orphan_signal": child.program.orphan_signal,
                "supervisor": supervisor and asdict(supervisor),
                "descendants": [asdict(each) for each in sorted(child.descendants, key=lambda p: p.pid)],
            }
            for child in children
        }
        text = json.dumps(entries, indent=2)
        if text != self._written:
            self._home.write_private(PID_FILE, text)
            self._written = text

    async def end_leftovers(self) -> None:
        signals: dict[Identity, int] = {}
        others: set[Identity] = set()
        for entry in self._home.read_json(PID_FILE).values():
            with suppress(KeyError, TypeError, ValueError):
                # With its supervisor alive, this home is a copy of a running one, whose children these are.
                if not _identity(entry["supervisor"]).is_running():
                    signals[_identity(entry)] = int(entry["orphan_signal"])
                    others.update(map(_identity, entry["descendants"]))
        others.update(*processes.descendants(signals).values())

        for process, number in signals.items():
            process.send(number)
        deadline = time.monotonic() + LEFTOVER_GRACE
        while time.monotonic() < deadline:
            if not any(process.is_running() for process in signals):
                break
            await asyncio.sleep(0.02)
        processes.kill([*signals, *others])


def _identity(entry: Any) -> Identity:
    return Identity(int(entry["pid"]), str(entry["started"]))
