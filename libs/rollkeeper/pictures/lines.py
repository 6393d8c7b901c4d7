"""Laying out a text board."""

from collections.abc import Iterable, Iterator
from typing import Final

LONGEST_LINE: Final = 72


def flowed(heading: str, entries: Iterable[str]) -> Iterator[str]:
    """Wrap a heading and its entries into lines, keeping each entry whole. Yield nothing if there are none."""
    line = ""
    for entry in entries:
        if not line:
            line = f"{heading} {entry}"
        elif len(line) + 2 + len(entry) <= LONGEST_LINE:
            line += f"  {entry}"
        else:
            yield line
            line = f"  {entry}"
    if line:
        yield line
