"""Spreading a command's work over the cores. A service, which has threads, uses `runtime.workers` instead."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# A slow item holds up the results, so there must be enough behind it to keep the other cores busy.
_ITEMS_AHEAD = 8

_function: Callable[[Any], Any]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def map_in_forks(function: Callable[[T], R], items: Iterable[T], workers: int) -> Generator[R, None, None]:
    """Yield the results in order. Closing the generator stops the workers at once.

    Only items and results are pickled. The workers inherit the function, with any game that it holds.
    """
    left, others = iter(items), set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _become_worker, (function,)) as pool:
        pending: deque[Future[R]] = deque()
        try:
            while True:
                pending += (pool.submit(_call, item) for item in islice(left, _ITEMS_AHEAD * workers - len(pending)))
                if not pending:
                    return
                yield pending.popleft().result()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _become_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(item: object) -> Any:
    return _function(item)
