"""A command's terminal output, and its files."""

import os
from pathlib import Path
from typing import Final

import click

# As they typed it, so that the commands that we suggest can be pasted.
PROGRAM: Final = os.environ.get("ROLLKEEPER_PROGRAM", "rollkeeper")


def note(text: str) -> None:
    """Print progress on standard error, which leaves standard output to the result."""
    click.echo(text, err=True)


def read_file(path: Path, limit: int) -> bytes:
    """Read up to one byte past the limit, so that an oversized file shows without being loaded."""
    with path.open("rb") as file:
        return file.read(limit + 1)


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
