import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Final

import click

from rollkeeper.engine.refusal import Refusal
from rollkeeper.files import MOST_BYTES
from rollkeeper.forks import usable_cores
from rollkeeper.messages import as_text, echo, tidy
from rollkeeper.pictures.canvas import to_png
from rollkeeper.simulation import plot, pool
from rollkeeper.simulation.match import Match
from rollkeeper.simulation.plan import BadData, Plan, plan_for
from rollkeeper.simulation.report import Report
from rollkeeper.simulation.text import describe
from rollkeeper_cli.commands.completion import complete_game
from rollkeeper_cli.game_names import require_game
from rollkeeper_cli.options import content_of, encoding_option, tell, telling_notices
from rollkeeper_local.output import note, write_file

MOST_GAMES: Final = 10_000_000
_INTERRUPTED = 130


@click.command()
@click.argument("game", shell_complete=complete_game)
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    default=100,
    show_default=True,
    metavar="N",
    help="How many games to play.",
)
@click.option("--players", type=int, metavar="P", help="By default 2, where the game allows it.")
@click.option("--seed", type=int, default=0, show_default=True, metavar="S", help="The same seed, the same games.")
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="One of the game's options.")
@click.option("--file", "files", multiple=True, metavar="KIND=PATH", help="A data file, in place of the built-in one.")
@encoding_option
@click.option("--against-random", is_flag=True, help="One bot, in each seat by turns, against random choices.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--plot", "picture", type=click.Path(dir_okay=False, path_type=Path), help="Draw it to a .png or .svg.")
def simulate(
    game: str,
    games: int,
    players: int | None,
    seed: int,
    options: Sequence[str],
    files: Sequence[str],
    encoding: str | None,
    against_random: bool,
    as_json: bool,
    picture: Path | None,
) -> None:
    """Play bots against each other with no servers, and report who wins.

    Exits with 1 if any game fails.
    """
    if picture:
        _check_picture(picture)
    paths = {kind.lower(): Path(path).expanduser() for kind, path in _pairs(files, "--file", "KIND=PATH")}
    given = list(_pairs(options, "--option", "NAME=VALUE"))
    try:
        plan = plan_for(
            require_game(game),
            players,
            given,
            _contents(paths, encoding),
            against_random=against_random,
            reading=lambda kind: telling_notices(paths[kind]),
        )
        _check_seats(plan, seed)
    except Refusal as refusal:
        raise click.UsageError(tidy(as_text(refusal.words))) from None
    except BadData as bad:
        tell(paths[bad.kind], bad.faults)
        raise click.UsageError(f"Nothing was played. Mend {paths[bad.kind]}, and try again.") from None

    report = Report(plan, seed)
    _play(report, games)
    click.echo(json.dumps(report.as_json()) if as_json else describe(report))
    if picture:
        svg = plot.draw(report)
        write_file(picture, to_png(svg) if picture.suffix.lower() == ".png" else svg.encode())
    raise SystemExit(_INTERRUPTED if report.games < games else int(report.errors > 0))


def _check_picture(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg"):
        raise click.BadParameter("end the file's name with .png or .svg.", param_hint="--plot")
    if not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}. Choose another place.", param_hint="--plot")


def _check_seats(plan: Plan, seed: int) -> None:
    try:
        Match(plan, seed)
    except Refusal:
        raise
    except Exception:
        # It happens again in the first game, and is reported with that game's seed.
        return


def _pairs(typed: Sequence[str], flag: str, form: str) -> Iterator[tuple[str, str]]:
    for each in typed:
        name, _, value = each.partition("=")
        if not name.strip() or not value:
            raise click.BadParameter(f"write {form}, not {echo(each)}.", param_hint=flag)
        yield name.strip(), value


def _contents(paths: Mapping[str, Path], encoding: str | None) -> dict[str, bytes]:
    try:
        return {kind: content_of(path, MOST_BYTES, encoding) for kind, path in paths.items()}
    except click.ClickException as error:
        raise click.BadParameter(error.message, param_hint="--file") from None


def _play(report: Report, games: int) -> None:
    outcomes = pool.outcomes(report.plan, report.seed, games, usable_cores())
    bar = click.progressbar(outcomes, games, label="Playing", file=sys.stderr, hidden=not sys.stderr.isatty())
    try:
        with suppress(KeyboardInterrupt), closing(outcomes), bar:
            for outcome in bar:
                report.add(outcome)
    except BrokenExecutor:
        raise click.ClickException("A worker was killed, perhaps for lack of memory. Try again.") from None
    if report.games < games:
        note(f"Stopped after {report.games:,} of {games:,} games.")
