"""What one kind of file is to hold."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Final

from rollkeeper.engine.names.matching import fold
from rollkeeper.files.record import BadFile

# For the file's keeper. It is never read.
NOTES: Final = "notes"

_NOTES_ALIASES = dict.fromkeys(("note", "comment", "comments", "remarks"), NOTES)
_LONGEST_HEADING = 100


@dataclass(frozen=True, kw_only=True)
class Layout:
    # What one record is called in a fault, and several if an s will not do.
    noun: str
    plural: str = ""
    # In TOML, each record is a `[[table]]`.
    table: str
    # A CSV file's headings, and the keys in TOML. Case, spaces and punctuation do not matter.
    columns: tuple[str, ...]
    # Those that a CSV file must have, and those of which it must have one.
    required: tuple[str, ...]
    one_of: tuple[str, ...] = ()
    # Those that nothing is taken from, so that a misspelling loses nothing.
    unread: tuple[str, ...] = ()
    # Other headings, each with the column that it means.
    aliases: Mapping[str, str] = field(default_factory=dict)
    fewest: int = 0
    most: int
    # The cure for a file that is too large.
    if_too_many: str = "Remove some."
    # In TOML a top-level key serves every record, and in CSV a blank cell repeats the row above.
    shared: tuple[str, ...] = ()
    # One of the shared columns. A new value in it starts a group afresh, and within a group a TOML record
    # also takes what it lacks from the one above.
    group: str = ""
    # Columns in which a TOML list gives a line for each item. Elsewhere its items are parted by commas.
    lists: tuple[str, ...] = ()
    # Columns in which TOML may give only text or a whole number.
    text_only: tuple[str, ...] = ()

    @property
    def nouns(self) -> str:
        return self.plural or f"{self.noun}s"

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        own = {name: name for name in (*self.columns, NOTES)}
        return {fold(heading): name for heading, name in {**_NOTES_ALIASES, **self.aliases, **own}.items()}

    def named(self, heading: str) -> str | None:
        return self._by_folded.get(fold(heading)) if len(heading) <= _LONGEST_HEADING else None

    def lacking(self, given: Collection[str | None]) -> list[str]:
        lacking = [name for name in self.required if name not in given]
        if self.one_of and not any(name in given for name in self.one_of):
            lacking.append(" or ".join(self.one_of))
        return lacking

    def meant_by(self, heading: str, given: Collection[str | None]) -> str | None:
        """The column, of those that are not given, of which an unknown heading looks like a misspelling."""
        absent = {key: name for key, name in self._by_folded.items() if name not in (*given, *self.unread, NOTES)}
        close = get_close_matches(fold(heading[:_LONGEST_HEADING]), absent, n=1, cutoff=0.75)
        return absent[close[0]] if close else None

    def too_many(self, place: str) -> BadFile:
        return BadFile([f"{place}: A file may hold {self.most:,} {self.nouns}. {self.if_too_many}"])
