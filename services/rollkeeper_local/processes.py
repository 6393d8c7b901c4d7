"""Naming a process so that a reused pid is never mistaken for it."""

import ctypes
import functools
import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

KILL_TIMEOUT = 5.0
PR_SET_CHILD_SUBREAPER = 36

_adopters = 0


@dataclass(frozen=True)
class Identity:
    pid: int
    started: str

    def is_running(self) -> bool:
        return identify(self.pid) == self

    def send(self, number: int) -> None:
        if self.is_running():
            with suppress(ProcessLookupError, PermissionError):
                os.kill(self.pid, number)


def identify(pid: int) -> Identity | None:
    """Return the running process with this pid. A zombie holds no port or file, so it counts as gone."""
    try:
        if sys.platform == "linux":
            return _identify_on_linux(pid)
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return Identity(pid, str(process.create_time()))
    except (OSError, ValueError, psutil.Error):
        return None


def descendants(ancestors: Iterable[Identity]) -> dict[Identity, set[Identity]]:
    """Find the descendants of each, in one pass over the process table."""
    children = defaultdict(list)
    for pid in psutil.pids():
        with suppress(OSError, IndexError, psutil.Error):
            children[_parent_of(pid)].append(pid)

    def below(pid: int) -> list[int]:
        return [each for child in children[pid] for each in (child, *below(child))]

    return {
        ancestor: set(filter(None, map(identify, below(ancestor.pid)))) if ancestor.is_running() else set()
        for ancestor in ancestors
    }


def kill(processes: Iterable[Identity]) -> None:
    """Send SIGKILL to these and their descendants. Block until they are gone, usually for milliseconds."""
    doomed = {process for process in processes if process.is_running()}
    if not doomed:
        return
    for process in doomed:
        process.send(signal.SIGSTOP)  # So that it cannot fork after the count.
    doomed = doomed.union(*descendants(doomed).values())
    for process in doomed:
        process.send(signal.SIGKILL)
    deadline = time.monotonic() + KILL_TIMEOUT
    while any(process.is_running() for process in doomed) and time.monotonic() < deadline:
        time.sleep(0.005)


@contextmanager
def adopting_orphans() -> Iterator[None]:
    """Become the parent of orphaned descendants, to `reap` them. A container's init may never do so."""
    _count_adopters(+1)
    try:
        yield
    finally:
        _count_adopters(-1)


def reap(orphans: Iterable[Identity]) -> None:
    for orphan in orphans:
        with suppress(ChildProcessError):
            os.waitpid(orphan.pid, os.WNOHANG)


def _count_adopters(change: int) -> None:
    global _adopters
    _adopters += change
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(_adopters > 0))


def _identify_on_linux(pid: int) -> Identity | None:
    # psutil's start time is wall-clock time, which moves when the clock is set. Ticks since boot do not.
    fields = _stat_fields(pid)
    if not fields:
        return None
    state, threads, ticks = fields[0], int(fields[17]), int(fields[19])
    if state in (b"Z", b"X") and threads <= 1:
        return None
    return Identity(pid, f"{_boot_id()}+{ticks}")


def _parent_of(pid: int) -> int:
    return int(_stat_fields(pid)[1]) if sys.platform == "linux" else psutil.Process(pid).ppid()


def _stat_fields(pid: int) -> list[bytes]:
    """The fields of proc_pid_stat(5) that follow the command's name."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


@functools.cache
def _boot_id() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return ""
