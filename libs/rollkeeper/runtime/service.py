"""Running a service, from its settings to SIGTERM."""

import asyncio
import contextlib
import logging
import os
import random
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, Final, NoReturn

import uvloop

from rollkeeper.runtime import health
from rollkeeper.runtime.drain import Drain, stop_begun
from rollkeeper.runtime.logs import configure_logs, log
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.runtime.tracing import configure_tracing

# A service logs this once it can do its job.
READY: Final = "ready"
_STARTED_AGAIN: Final = "_ROLLKEEPER_STARTED_AGAIN"

Serve = Callable[[Settings], Coroutine[Any, Any, None]]


def start_again(cause: str) -> NoReturn:
    """Replace this process with a fresh one, at once. It needs no supervisor, and one that it has counts no crash."""
    log.warning("starting again", cause=cause)
    os.execve(sys.executable, sys.orig_argv, os.environ | {_STARTED_AGAIN: "1"})


def has_started_again() -> bool:
    return _STARTED_AGAIN in os.environ


def run_service(name: str, serve: Serve, settings: Settings) -> int:
    """Run a service until it is signalled or fails, and return the exit status."""
    configure_logs(name, settings.log_level)
    configure_tracing(name)
    try:
        uvloop.run(until_signalled(_observed(serve, settings)))
    except SetupError as error:
        log.error("cannot start", cause=str(error))
        return 1
    except Exception:
        log.exception("crashed")
        return 1
    log.info("stopped")
    return 0


async def _observed(serve: Serve, settings: Settings) -> None:
    health.follow_process()
    if not settings.metrics_listen:
        await serve(settings)
        return
    # Imported here, so that only a process with probes loads a web server.
    from rollkeeper.runtime.probes import serving_probes

    async with serving_probes(settings.metrics_listen):
        await serve(settings)


async def report_ready(*conditions: asyncio.Event) -> None:
    """Log READY once the conditions hold. Never returns, so that it can race a service's work."""
    for condition in conditions:
        await condition.wait()
    # Past structlog's level filter, because a supervisor waits for this line.
    logging.getLogger("rollkeeper").info(READY)
    with health.serving(), health.needing("connection", lambda: all(each.is_set() for each in conditions)):
        await stop_begun()
    await asyncio.Future()


async def until_signalled(work: Coroutine[Any, Any, object]) -> bool:
    """Run the work until Ctrl-C, SIGTERM or SIGHUP, then drain and cancel it. Return whether it finished."""
    drain = Drain()
    task, drained = asyncio.ensure_future(work), asyncio.ensure_future(drain.finished())
    drained.add_done_callback(lambda _: task.cancel())
    task.add_done_callback(lambda _: drained.cancel())
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, SIGHUP is meant to be ignored.
        if signal_number != signal.SIGHUP or signal.getsignal(signal_number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(signal_number, drain.begun.set)
    with contextlib.suppress(asyncio.CancelledError):
        await task
    return not task.cancelled()


async def race(*work: Coroutine[Any, Any, object] | asyncio.Future[Any]) -> None:
    """Run all until the first ends, then cancel the rest. Its exception is raised as it is, not in a group."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        if task.cancelled():
            raise ConnectionError("a library cancelled the call, as it does when its connection closes")
        task.result()


def backoff(longest: float = 1.0) -> Iterator[float]:
    """Yield exponential delays in seconds, jittered so that replicas do not retry in step."""
    delay = 0.05
    while True:
        yield delay * random.uniform(0.5, 1)
        delay = min(longest, delay * 2)
