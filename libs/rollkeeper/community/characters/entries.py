"""What a file of characters holds, whatever its format."""

from collections.abc import Mapping, Sequence
from typing import Final, Literal, NamedTuple, TypeAlias

from rollkeeper.files import BadFile, Place

# In one community. Each may have a second sheet, which awaits approval.
MOST_CHARACTERS: Final = 5000
MOST_SHEETS: Final = 2 * MOST_CHARACTERS

# A waived character is approved with the limits waived.
Status: TypeAlias = Literal["approved", "pending", "waived"]


class Entry(NamedTuple):
    name: str
    # Empty to leave a character with the owner that it has.
    owner: str
    faction: str
    status: Status = "approved"
    # The campaign's fields. When read from a file, they are as the campaign writes them.
    fields: Mapping[str, str] = {}
    place: Place = Place()
    # That of the owner's account.
    platform: str = ""


class BadCharacters(BadFile):
    def __init__(self, faults: Sequence[str], sound: Sequence[Entry]) -> None:
        super().__init__(faults)
        # The characters in which no mistake was found.
        self.sound = list(sound)
