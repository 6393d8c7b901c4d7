"""The options that commands share, and reading users' files, each of which is taken whole or refused."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, TypeVar

import click

from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.files import collect_notices
from rollkeeper.messages import counted, tidy
from rollkeeper_local.output import note, read_file

F = TypeVar("F", bound=Callable[..., object])

community_option = click.option("--community", metavar="NAME", type=str.lower, help="Needed only if there are several.")


def checked_name(_context: click.Context, _parameter: click.Parameter, typed: str | None) -> str:
    """Validate an option that names a person or a room. Return "" if it is not given."""
    if typed is not None and not 0 < len(tidy(typed)) <= LONGEST_NAME:
        raise click.BadParameter(f"give a name of 1 to {LONGEST_NAME} characters.")
    return tidy(typed or "")


def output_option(meaning: str, *, required: bool = False) -> Callable[[F], F]:
    path = click.Path(dir_okay=False, path_type=Path)
    return click.option("-o", "--output", "file", type=path, required=required, help=meaning)


def _checked_encoding(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode("utf-8" if name is None else name)
    except (LookupError, ValueError):
        raise click.BadParameter("give an encoding such as utf-8, cp1250, cp1251, cp1252 or mac-roman.") from None
    return name


encoding_option = click.option(
    "--encoding", metavar="NAME", callback=_checked_encoding, help="The file's, such as cp1251.  [default: detect it]"
)


def content_of(file: Path, limit: int, encoding: str | None) -> bytes:
    """Read a file. If its encoding is named, convert it to UTF-8 with a BOM, so that nothing is guessed."""
    try:
        data = read_file(file, limit)
        if encoding is None or len(data) > limit:
            return data
        return data.decode(encoding).encode("utf-8-sig")
    except OSError as error:
        raise click.ClickException(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    except UnicodeError as error:
        line = f"line {len(data[: error.start + 1].splitlines())}" if isinstance(error, UnicodeDecodeError) else "it"
        raise click.ClickException(f"Cannot read {file}: {line} is not {encoding}. Name another --encoding.") from None


def tell(file: Path, remarks: Iterable[str]) -> None:
    """Print a file's faults or notices, each of which begins with its place."""
    for remark in remarks:
        note(tidy(f"{file}, {remark}"))


@contextmanager
def telling_notices(file: Path) -> Iterator[None]:
    """Print the notices from this block, even if the file is refused, since one may explain a fault."""
    with collect_notices() as notices:
        try:
            yield
        finally:
            tell(file, notices)


def refuse(file: Path, faults: Sequence[str], most_shown: int | None = None) -> NoReturn:
    tell(file, faults[:most_shown])
    raise click.ClickException(f"Nothing was imported. Mend {counted(len(faults), 'mistake')}, and try again.")
