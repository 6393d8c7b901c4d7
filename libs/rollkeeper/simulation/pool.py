"""Playing many games on many cores."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from threading import Thread
from typing import Final, NoReturn

from rollkeeper.simulation.match import Broken, MatchResult, play
from rollkeeper.simulation.plan import Plan

# For a rule or a bot that never returns, which no count of moves would catch.
MOST_CPU_SECONDS: Final = 300

_LARGEST_BATCH = 25
# A slow batch holds up the results, so there must be enough behind it to keep the other cores busy.
_BATCHES_AHEAD = 8

_plan: Plan


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def outcomes(plan: Plan, seed: int, games: int, cores: int) -> Generator[MatchResult, None, None]:
    """Play the games, and yield their results in seed order. Closing the generator stops the workers at once."""
    seeds, workers = plan.seeds(seed, games), min(cores, games)
    size = max(1, min(_LARGEST_BATCH, games // (100 * workers)))
    others = set(multiprocessing.active_children())
    # A game is made of functions that cannot be pickled, so the workers inherit it.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _become_worker, (plan,)) as pool:
        pending: deque[Future[list[MatchResult]]] = deque()
        try:
            while True:
                while len(pending) < _BATCHES_AHEAD * workers and (batch := list(islice(seeds, size))):
                    pending.append(pool.submit(_play_batch, batch))
                if not pending:
                    return
                yield from pending.popleft().result()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _become_worker(plan: Plan) -> None:
    global _plan
    _plan = plan
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGVTALRM, _give_up)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _give_up(*_: object) -> NoReturn:
    raise Broken(f"The game had not ended after {MOST_CPU_SECONDS} seconds of CPU time.")


def _play_batch(seeds: Sequence[int]) -> list[MatchResult]:
    played = []
    for seed in seeds:
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_CPU_SECONDS)
        played.append(play(_plan, seed))
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return played
