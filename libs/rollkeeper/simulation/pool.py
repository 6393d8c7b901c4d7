"""Playing many games on many cores."""

import signal
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Final, NoReturn

from rollkeeper.forks import map_in_forks
from rollkeeper.simulation.match import Broken, MatchResult, play
from rollkeeper.simulation.plan import Plan

# For a rule or a bot that never returns, which no count of moves would catch.
MOST_CPU_SECONDS: Final = 300

_LARGEST_BATCH = 25


def outcomes(plan: Plan, seed: int, games: int, cores: int) -> Generator[MatchResult, None, None]:
    """Play the games, and yield their results in seed order. Closing the generator stops the workers at once."""
    seeds, workers = plan.seeds(seed, games), min(cores, games)
    size = max(1, min(_LARGEST_BATCH, games // (100 * workers)))
    batches = iter(lambda: list(islice(seeds, size)), [])
    with closing(map_in_forks(partial(_play_batch, plan), batches, workers)) as played:
        for results in played:
            yield from results


def _give_up(*_: object) -> NoReturn:
    raise Broken(f"The game had not ended after {MOST_CPU_SECONDS} seconds of CPU time.")


def _play_batch(plan: Plan, seeds: Sequence[int]) -> list[MatchResult]:
    signal.signal(signal.SIGVTALRM, _give_up)
    played = []
    for seed in seeds:
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_CPU_SECONDS)
        played.append(play(plan, seed))
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return played
