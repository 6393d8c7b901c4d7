"""Finding the seats that a player's words name (G-13)."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import command, counted, players, quote
from rollkeeper.punctuation import bare, narrowed

# With any punctuation around it, since `#3.` would otherwise fold to a prefix of "3PO".
SEAT_NUMBER = re.compile(r"[^\w\s,#]*#([0-9]{1,6})[^\w\s,#]*")
_WORD = re.compile(r"[^\s,]+")
_CONJUNCTIONS = ("and", "&")
# What else parts a list, where it is not in a name.
_SEPARATORS = re.compile(r"[&+/;]")
_MOST_WORDS_IN_A_NAME = 20
# Accented letters that Unicode does not split into a letter and a mark.
_STROKED = str.maketrans("øłđħŧ\u0131", "oldhti")


@lru_cache(maxsize=16384)
def fold(name: str) -> str:
    """Normalise a name for comparing: its letters and digits alone or, if it has none, the name as typed."""
    return _letters(name) or name.strip()


def _letters(text: str) -> str:
    bare = unicodedata.normalize("NFKD", text).casefold().translate(_STROKED)
    return "".join(char for char in bare if char.isalnum())


def _has_seat_number(text: str) -> bool:
    return "#" in text and any(SEAT_NUMBER.fullmatch(word) for word in _WORD.findall(text))


class Names:
    """The labels of a table's seats, in order."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels

    @cached_property
    def _folded(self) -> list[str]:
        return [fold(label) for label in self._labels]

    def find(self, typed: str) -> int:
        """Return the one seat that the words name."""
        typed = typed.strip()
        found = self._matches(typed) or self._matches(typed.rstrip(".!? ")) or self._matches(bare(typed))
        if len(found) == 1:
            return found[0]
        if not found and len(self._read_list(typed, exact=True) or ()) > 1:
            raise Refusal("surplus_argument", "Name one player, not several.", rule="G-13")
        raise self._unclear(typed)

    def find_all(self, typed: str) -> list[int]:
        """Return the seats in a list, such as `Ana, Gui Shark and #3`."""
        if seats := self._read_list(typed, exact=True):
            return seats
        # A name such as `,_,` begins or ends with what otherwise parts a list.
        if typed in self._labels:
            return [self._labels.index(typed) + 1]
        try:
            return self._read_list(typed, exact=False) or []
        except Refusal as refusal:
            for undecorated in (typed.rstrip(".!? "), bare(typed)):
                with suppress(Refusal):
                    if seats := self._read_list(_SEPARATORS.sub(",", narrowed(undecorated)), exact=False):
                        return seats
            raise refusal from None

    def _read_list(self, typed: str, *, exact: bool) -> list[int] | None:
        words = list(_WORD.finditer(typed))
        seats: list[int] = []
        at = 0
        while at < len(words):
            word = words[at]
            seat, length = self._longest_name(typed, words[at : at + _MOST_WORDS_IN_A_NAME], exact)
            joins = word[0].casefold() in _CONJUNCTIONS and typed[word.end() : word.end() + 1] == " "
            if seats and joins and length < 2:
                at += 1
            elif seats and word[0].casefold() == "or" and length < 2 and not self._matches("or", exact=True):
                # It is not short for Orla.
                raise Refusal(
                    "ambiguous_name", 'Name everyone that you mean, with "and" rather than "or".', rule="G-13"
                )
            elif length:
                seats.append(seat)
                at += length
            elif exact:
                return None
            else:
                raise self._unclear(word[0])
        return seats

    def _longest_name(self, typed: str, words: Sequence[re.Match[str]], exact: bool) -> tuple[int, int]:
        """Return the seat that is named at the start of the words, and how many words its name takes."""
        best = (0, 0)
        for length, word in enumerate(words, 1):
            stretch = typed[words[0].start() : word.end()]
            found = self._matches(stretch, exact=exact)
            if not found and not self._begins_a_name(stretch):
                break
            if len(found) == 1 and (length == 1 or self._holds_together(stretch, found[0])):
                best = (found[0], length)
        return best

    def _begins_a_name(self, stretch: str) -> bool:
        if letters := _letters(stretch):
            return any(name.startswith(letters) for name in self._folded)
        return any(stretch.removeprefix("@") in label for label in self._labels)

    def _holds_together(self, stretch: str, seat: int) -> bool:
        """Whether several words are this seat's name, rather than part of a list."""
        # `Ana Bo` is two players even with an Anabolic at the table, and `#1 #2` even with one so named.
        if _has_seat_number(stretch) or not self._matches(stretch, exact=True):
            ordinary = Names(["" if _has_seat_number(label) else label for label in self._labels])
            if len(ordinary._read_list(stretch, exact=True) or ()) > 1:
                return False
        # Folding hides commas and names like `???`, which part a list unless the label has them too.
        label = self._labels[seat - 1]
        ends = stretch.replace(",", " ").split()
        parted = "," in stretch or not _letters(ends[0]) or not _letters(ends[-1])
        return not parted or stretch.casefold().split() == label.casefold().split()

    def _matches(self, typed: str, *, exact: bool = False) -> list[int]:
        if number := SEAT_NUMBER.fullmatch(narrowed(typed)):
            return [int(number[1])] if 1 <= int(number[1]) <= len(self._labels) else []
        if _has_seat_number(typed):
            return [n for n, label in enumerate(self._labels, 1) if label.casefold() == typed.casefold()]
        keys = {fold(typed), fold(typed.removeprefix("@"))} - {""}
        equal = [n for n, name in enumerate(self._folded, 1) if name in keys]
        if equal or exact:
            return equal
        return [n for n, name in enumerate(self._folded, 1) if name.startswith(tuple(keys))]

    def _unclear(self, typed: str) -> Refusal:
        if found := self._matches(typed):
            return Refusal("ambiguous_name", quote(typed), " could be ", players(found, "or"), ".", rule="G-13")
        if SEAT_NUMBER.fullmatch(typed):
            cause = [
                "There is no seat ",
                quote(typed),
                f": this game has {counted(len(self._labels), 'seat')}. ",
            ]
        else:
            cause = ["Nobody in this game is called ", quote(typed), ". "]
        return Refusal("unknown_name", cause, command("pl"), " lists the players.", rule="G-13")
