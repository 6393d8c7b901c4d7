"""The names of a file's columns, which are also the keys of its TOML tables."""

from difflib import get_close_matches
from typing import Final

from rollkeeper.characters.entries import Entry
from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.names import fold
from rollkeeper.messages import echo

REQUIRED: Final = ("name", "owner", "faction")
# For the file's keeper. It is never read.
NOTES: Final = "notes"

_ALIASES = {"character": "name", "charactername": "name", "player": "owner", "account": "owner"}
_LONGEST_HEADING = 100


class Columns:
    def __init__(self, campaign: Campaign) -> None:
        self.written = (*REQUIRED, "status", *campaign.fields)
        self._by_folded = _ALIASES | {fold(name): name for name in (*self.written, NOTES)}

    def named(self, heading: str) -> str | None:
        return self._by_folded.get(fold(heading)) if len(heading) <= _LONGEST_HEADING else None

    def unknown(self, heading: str, what: str) -> str:
        if close := get_close_matches(fold(heading[:_LONGEST_HEADING]), self._by_folded, n=1, cutoff=0.7):
            return f"There is no {what} {echo(heading)}. Did you mean {self._by_folded[close[0]]}?"
        return f"There is no {what} {echo(heading)}. Remove it, or use one of {', '.join(self.written)} or {NOTES}."

    def values_of(self, entry: Entry) -> list[str]:
        values = {**entry.fields, "name": entry.name, "owner": entry.owner, "faction": entry.faction}
        return [entry.status if name == "status" else values.get(name, "") for name in self.written]
