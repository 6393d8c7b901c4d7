"""One run of a program, from its spawn until its last descendant has gone."""

import asyncio
import os
import re
import signal
import subprocess
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from rollkeeper_local import processes, shim
from rollkeeper_local.errors import LocalError
from rollkeeper_local.files import LogFile
from rollkeeper_local.processes import Identity
from rollkeeper_local.program import Program

CHUNK_BYTES = 65_536
TAIL_BYTES = 8_192
POLL_SECONDS = 0.05


class Child:
    def __init__(self, program: Program, log_path: Path) -> None:
        self.program = program
        self.descendants: set[Identity] = set()
        self.exited = asyncio.Event()
        self._said_ready = asyncio.Event()
        self._tail = b""
        self._loop = asyncio.get_running_loop()

        # Spawning does not await, so a cancellation cannot lose track of a process.
        with ExitStack() as resources:
            self._log = LogFile(log_path)
            resources.callback(self._log.close)
            self._output, child_end = os.pipe()
            resources.callback(os.close, self._output)
            try:
                self._process = _spawn(program, child_end)
            finally:
                os.close(child_end)
            self._resources: ExitStack | None = resources.pop_all()

        self.pid = self._process.pid
        self.identity = processes.identify(self.pid) or Identity(self.pid, "already gone")
        os.set_blocking(self._output, False)
        self._loop.add_reader(self._output, self._copy_output)
        threading.Thread(target=self._reap, name=f"reap {program.name}", daemon=True).start()

    @property
    def succeeded(self) -> bool:
        return self._process.returncode == 0

    @property
    def fate(self) -> str:
        status = self._process.returncode
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    async def wait_until_ready(self) -> None:
        ready = asyncio.create_task(self._readiness())
        exited = asyncio.create_task(self.exited.wait())
        timeout = self.program.start_timeout
        try:
            done, _ = await asyncio.wait([ready, exited], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        finally:
            ready.cancel()
            exited.cancel()
        if exited in done:
            raise self.failure(f"{self.fate} before it was ready")
        if not done:
            raise self.failure(f"was not ready after {timeout:g} seconds")

    def failure(self, what_happened: str) -> LocalError:
        self._drain_output()
        lines = [line.strip() for line in self._tail.decode(errors="replace").splitlines() if line.strip()]
        # A server's last line tends to say only that it has shut down.
        causes = [line for line in lines if re.search(r"FATAL|PANIC|[Ee]rror:|ERROR:", line)]
        quoted = [line[:300] for line in dict.fromkeys(causes[-1:] + lines[-1:])] or ["(no output)"]
        summary = f"{self.program.name} {what_happened}. See its log, {self._log.baseFilename}, which ends:"
        return LocalError("\n  ".join([summary, *quoted]))

    async def stop(self) -> None:
        """Signal it to stop, wait out its grace time, and kill whatever remains."""
        with processes.adopting_orphans():
            try:
                self.descendants |= processes.descendants([self.identity])[self.identity]
                self.identity.send(self.program.stop_signal)
                with suppress(TimeoutError):
                    async with asyncio.timeout(self.program.stop_grace):
                        await self.exited.wait()
            finally:
                self.kill()

    def kill(self) -> None:
        if self._resources is None:
            return
        processes.kill([self.identity, *self.descendants])
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(processes.KILL_TIMEOUT)
        processes.reap(self.descendants)
        self._drain_output()
        self._loop.remove_reader(self._output)
        self._resources.close()
        self._resources = None

    async def _readiness(self) -> None:
        if self.program.ready_line is not None:
            await self._said_ready.wait()
        while self.program.ready is not None:
            with suppress(Exception):
                if await self.program.ready() is not False:
                    return
            await asyncio.sleep(POLL_SECONDS)

    def _reap(self) -> None:
        self._process.wait()
        # Catches descendants too young to have been counted. Done at once, before the pid can be reused.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self.exited.set)

    def _copy_output(self) -> bool:
        try:
            output = os.read(self._output, CHUNK_BYTES)
        except BlockingIOError:
            return False
        if not output:
            self._loop.remove_reader(self._output)
            return False
        self._log.write(output)
        recent = self._tail + output
        if self.program.ready_line is not None and self.program.ready_line.encode() in recent:
            self._said_ready.set()
        self._tail = recent[-TAIL_BYTES:]
        return True

    def _drain_output(self) -> None:
        for _ in range(16):  # Bounded, because a child may still be writing.
            if self._resources is None or not self._copy_output():
                return


def _spawn(program: Program, output: int) -> subprocess.Popen[bytes]:
    argv = [str(argument) for argument in program.argv]
    with ExitStack() as opened:
        passed = []
        if program.shared_folder:
            folder = os.open(program.shared_folder, os.O_RDONLY | os.O_DIRECTORY)
            opened.callback(os.close, folder)
            passed.append(folder)
            argv = [argument.replace("{shared_folder}", f"/proc/self/fd/{folder}") for argument in argv]
        return subprocess.Popen(
            shim.command(argv, program.orphan_signal, program.user),
            env=program.env,
            cwd=program.cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=passed,
            start_new_session=True,  # A terminal's Ctrl-C is for the supervisor alone.
        )
