"""What a file of characters holds, whatever its format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple, TypeAlias

MOST_BYTES: Final = 2 * 1024 * 1024
MOST_CHARACTERS: Final = 2000

# A waived character is approved with the limits waived.
Status: TypeAlias = Literal["approved", "pending", "waived"]


@dataclass(frozen=True)
class Place:
    """Says where one of an entry's fields stands in its file. It has no bearing on whether entries are equal."""

    describe: Callable[[str], str] = field(default=str, compare=False, repr=False)

    def __call__(self, field: str) -> str:
        return self.describe(field)


class Entry(NamedTuple):
    name: str
    owner: str
    faction: str
    status: Status = "approved"
    # The campaign's fields. When read from a file, they are as the campaign writes them.
    fields: Mapping[str, str] = {}
    place: Place = Place()


class Record(NamedTuple):
    """One character as written, not yet checked."""

    values: Mapping[str, str]
    place: Place
    # Mistakes of form, found while it was read.
    faults: Sequence[str] = ()


class BadFile(Exception):
    def __init__(self, faults: Sequence[str], sound: Sequence[Entry] = ()) -> None:
        super().__init__("the file has mistakes")
        # Each is `PLACE: message`.
        self.faults = list(faults)
        # The characters in which no mistake was found.
        self.sound = list(sound)


def too_many(place: str) -> BadFile:
    return BadFile([f"{place}: A file may hold {MOST_CHARACTERS:,} characters. Split it into several."])
