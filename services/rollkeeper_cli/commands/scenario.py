import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

import click

from rollkeeper.messages import tidy
from rollkeeper.scenario.play import Played, play
from rollkeeper.scenario.script import LARGEST_FILE, Unusable, read_scenario
from rollkeeper_cli.options import telling_notices
from rollkeeper_local.output import note, read_file

_PASSED, _FAILED, _UNUSABLE = range(3)
_COUNTED_AS: Final = ("passed", "failed", "unusable")


@click.command()
@click.argument("paths", metavar="FILE_OR_FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
def scenario(paths: Sequence[Path], as_json: bool) -> None:
    """Play games written down as TOML, with no servers.

    Exits with 1 if an expectation fails, and 2 if a file is unusable.
    """
    outcomes = [_run(file, as_json) for file in _files(paths)]
    if not as_json:
        click.echo(", ".join(f"{outcomes.count(n)} {word}" for n, word in enumerate(_COUNTED_AS) if n in outcomes))
    raise SystemExit(max(outcomes))


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        inside = sorted(path.rglob("*")) if path.is_dir() else []
        # Hidden files are editors' and archivers' litter.
        found = [f for f in inside if f.suffix.lower() == ".toml" and f.is_file() and not f.name.startswith(".")]
        yield from found or [path]


def _run(file: Path, as_json: bool) -> int:
    try:
        title, played = _play(file)
        outcome = _FAILED if played.failures else _PASSED
    except Unusable as error:
        note(tidy(f"{file}: {error}"))
        title, played, outcome = "", Played([], {}, [str(error)]), _UNUSABLE
    if as_json:
        click.echo(json.dumps({"file": str(file), "result": played.result, "failures": played.failures}))
    elif outcome != _UNUSABLE:
        click.secho(tidy(f"{file}: {title}" if title else str(file)), bold=True)
        verdicts = [click.style(f"FAILED {failure}", fg="red") for failure in played.failures]
        click.echo("\n".join([*played.narration, *(verdicts or [click.style("Passed.", fg="green")]), ""]))
    return outcome


def _play(file: Path) -> tuple[str, Played]:
    try:
        data = read_file(file, LARGEST_FILE)
    except IsADirectoryError:
        raise Unusable("This folder has no .toml files.") from None
    except OSError as error:
        raise Unusable(f"{error.strerror}. Check the path.") from None
    with telling_notices(file):
        written = read_scenario(data)
    return written.title, play(written)
