"""Times bot games and board pictures on one core, against their targets. Exits with 1 on a miss."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean
from typing import NamedTuple

import click

from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.registry import games
from rollkeeper.engine.view import view_for
from rollkeeper.pictures.canvas import to_png
from rollkeeper.simulation.match import Match
from rollkeeper.simulation.plan import Plan, plan_for

# The game, its players, and the seconds that a game may take on average.
GAME_TARGETS = (("scrolls", 2, 0.3), ("scrolls", 4, 0.3), ("scrolls", 8, 0.3), ("warband", 2, 3.0))
BOARDS = (("scrolls", 2), ("scrolls", 8), ("warband", 2), ("warband", 4), ("scheme", 6))
BOARD_TARGET = 0.1
# By then the pieces are on the table, and most are still there.
BOARD_ROUND = 2


class Timing(NamedTuple):
    what: str
    seconds: list[float]
    target: float


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def play(plan: Plan, seed: int) -> None:
    Match(plan, seed).finish()


def drawing(game: AnyGame, players: int, seed: int) -> Callable[[], bytes]:
    """From a view to a PNG. Bots wear no clothing."""
    board, match = game.board, Match(plan_for(game, players), seed)
    assert board is not None
    while match.rounds < BOARD_ROUND and not match.table.over:
        match.move()
    view = view_for(game, match.table, SPECTATOR)
    return lambda: to_png(board.svg(view, match.labels))


def timings(runs: int) -> Iterator[Timing]:
    for name, players, target in GAME_TARGETS:
        plan = plan_for(games()[name], players)
        seconds = [cpu_seconds(partial(play, plan, seed)) for seed in plan.seeds(0, runs)]
        yield Timing(f"{name} game, {players} players", seconds, target)
    for name, players in BOARDS:
        drawings = [drawing(games()[name], players, seed) for seed in range(runs + 1)]
        # The first also loads the font and the renderer, which a server does once.
        yield Timing(f"{name} board, {players} players", [*map(cpu_seconds, drawings)][1:], BOARD_TARGET)


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(1), default=20, show_default=True, help="Games or boards for each row.")
def main(runs: int) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    click.echo(f"{'CPU time in ms':<26}{'Mean':>8}{'Slowest':>9}{'Target':>8}")
    verdicts = []
    for what, seconds, target in timings(runs):
        verdicts.append("met" if fmean(seconds) < target else "MISSED")
        figures = f"{1000 * fmean(seconds):>8.0f}{1000 * max(seconds):>9.0f}{1000 * target:>8.0f}"
        click.echo(f"{what:<26}{figures}  {verdicts[-1]}")
    sys.exit(int("MISSED" in verdicts))


if __name__ == "__main__":
    main()
