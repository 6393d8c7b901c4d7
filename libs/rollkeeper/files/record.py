"""What a file holds, whatever its format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

# Checking stops after so many.
MOST_FAULTS: Final = 10_000


@dataclass(frozen=True)
class Place:
    """Says where one of a record's fields stands in its file. It has no bearing on whether records are equal."""

    describe: Callable[[str], str] = field(default=str, compare=False, repr=False)

    def __call__(self, field: str) -> str:
        return self.describe(field)


class Record(NamedTuple):
    """One record as written, not yet checked."""

    # By column, and empty where nothing was written. A column is absent only if a fault already says why.
    values: Mapping[str, str]
    place: Place
    # Mistakes of form, found while it was read.
    faults: Sequence[str] = ()


class BadFile(Exception):
    def __init__(self, faults: Iterable[str]) -> None:
        super().__init__("the file has mistakes")
        # Each is `PLACE: cause and cure`.
        self.faults = list(faults)
