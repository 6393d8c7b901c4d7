"""The process's readiness, and its own metrics."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

from rollkeeper.runtime import metrics
from rollkeeper.runtime.drain import is_draining

_needs: list[tuple[str, Callable[[], bool]]] = []
_started: list[object] = []


@contextmanager
def needing(what: str, is_there: Callable[[], bool]) -> Iterator[None]:
    """Make readiness depend on `is_there` during this block."""
    need = (what, is_there)
    _needs.append(need)
    try:
        yield
    finally:
        _needs.remove(need)


@contextmanager
def serving() -> Iterator[None]:
    _started.append(None)
    try:
        yield
    finally:
        _started.pop()


def lacking() -> str:
    """Return why the process is not ready, or "" if it is."""
    if not _started or is_draining():
        return "starting or stopping"
    return ", ".join(sorted({f"no {what}" for what, is_there in _needs if not is_there()}))


def follow_process() -> None:
    process = psutil.Process()
    metrics.READY.follow(lambda: int(not lacking()))
    metrics.CPU.follow(lambda: round(time.process_time(), 3))
    metrics.MEMORY.follow(lambda: process.memory_info().rss)
    metrics.STARTED.add(int(time.time()))
    metrics.PROBLEMS.start("warning", "error")
