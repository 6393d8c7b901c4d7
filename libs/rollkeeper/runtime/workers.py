"""Running long computations in worker processes. In a thread they would hold the GIL, and slow the event loop."""

import asyncio
import os
import traceback
from collections.abc import Callable
from typing import Final, TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_process

R = TypeVar("R")
A = TypeVarTuple("A")

# Two, so that one community's turn always leaves a worker free.
WORKERS: Final = 2


async def in_worker(function: Callable[[*A], R], *arguments: *A, seconds: float) -> R:
    """Call a module-level function in another process, which is killed if that takes over `seconds`.

    Workers start on demand, are reused, and end with this process. The caller bounds their number, by `Turns`.
    """
    # Otherwise a worker would import from the working directory first.
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        async with asyncio.timeout(seconds):
            return await to_process.run_sync(_call, function, arguments, cancellable=True, limiter=CapacityLimiter(1))
    except TimeoutError as error:
        # As it is, it would pass for an outage, and be tried again.
        raise RuntimeError(f"{function.__name__} did not finish in {seconds} seconds") from error


def _call(function: Callable[[*A], R], arguments: tuple[*A]) -> R:
    try:
        return function(*arguments)
    except Exception as error:
        # A traceback is not pickled with its exception.
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        raise
