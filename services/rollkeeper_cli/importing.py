"""What the commands that read users' files share: a file is taken whole, or refused with the place of each mistake."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import click

from rollkeeper.files import collect_notices
from rollkeeper.messages import counted, tidy
from rollkeeper_local.output import note, read_file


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
    """If its encoding is named, it is given as UTF-8 with a BOM, which leaves a reader nothing to detect."""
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
    """Faults or notices, each of which begins with its place."""
    for remark in remarks:
        note(tidy(f"{file}, {remark}"))


@contextmanager
def telling_notices(file: Path) -> Iterator[None]:
    """Even if the file is then refused, since a notice may explain a fault."""
    with collect_notices() as notices:
        try:
            yield
        finally:
            tell(file, notices)


def refuse(file: Path, faults: Sequence[str], most_shown: int | None = None) -> NoReturn:
    tell(file, faults[:most_shown])
    raise click.ClickException(f"Nothing was imported. Mend {counted(len(faults), 'mistake')}, and try again.")
