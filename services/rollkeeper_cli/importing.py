"""What the `import` commands share: a file is taken whole, or refused with the place of each mistake."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import click

from rollkeeper.messages import counted, tidy
from rollkeeper_cli.output import note, read_file


def content_of(file: Path, limit: int) -> bytes:
    try:
        return read_file(file, limit)
    except OSError as error:
        raise click.ClickException(f"Cannot read {file}: {error.strerror}. Check the path.") from None


def refuse(file: Path, faults: Sequence[str], most_shown: int | None = None) -> NoReturn:
    for fault in faults[:most_shown]:
        note(tidy(f"{file}, {fault}"))
    raise click.ClickException(f"Nothing was imported. Mend {counted(len(faults), 'mistake')}, and try again.")
