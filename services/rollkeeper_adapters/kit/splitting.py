"""Cutting a message into posts that fit, between lines if possible and else between words."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Final, NamedTuple, TypeAlias

from rollkeeper.durations import show_countdown
from rollkeeper.messages import isolate, isolate_runs
from rollkeeper.v1.message_pb2 import Span
from rollkeeper_adapters.kit.posts import Piece

# A number is a deadline, whose time left is worked out as the post is sent.
Part: TypeAlias = Piece | int
Fits: TypeAlias = Callable[[Sequence[Piece]], bool]

LINE_BREAK: Final = Piece("text", "\n")
_RUN_ON: Final = Piece("text", " | ")
# Measured in place of any time left, so that a message splits alike whenever it is sent.
_WIDEST_TIME: Final = Piece("text", "00d 00h")
_WORDS = re.compile(r"\n|[^\S\n]+|\S+")


class _Atom(NamedTuple):
    part: Part
    # Neighbours from one source are one piece again within a post.
    source: int


def parts_of(spans: Iterable[Span]) -> Iterator[Part]:
    for span in spans:
        match span.WhichOneof("kind"):
            case "text" | "quote" | "code" | "command" | "link" as kind:
                yield Piece(kind, getattr(span, kind))
            case "player":
                yield Piece("name", span.player.name or f"#{span.player.seat}")
            case "die":
                yield Piece("die", str(span.die.face))
            case "time_left_until_us":
                yield span.time_left_until_us
            case "board_text":
                yield Piece("block", span.board_text.rstrip("\n"))


def pieces_at(parts: Iterable[Part], now: int | None) -> list[Piece]:
    """Resolve deadlines into time left. With no time given, they are as wide as they could ever be."""
    pieces: list[Piece] = []
    for part in parts:
        if isinstance(part, int):
            part = _WIDEST_TIME if now is None else Piece("text", show_countdown(part - now))
        if pieces and pieces[-1].kind == part.kind == "text":
            part = Piece("text", pieces.pop().text + part.text)
        pieces.append(part)
    return [Piece(kind, isolate(text) if kind in ("name", "quote") else isolate_runs(text)) for kind, text in pieces]


def split(parts: Iterable[Part], fits: Fits, *, line_breaks: bool) -> list[list[Part]]:
    """Split parts into posts that fit. Only the white space at each cut is lost."""
    posts = []
    for atoms in _runs(parts, line_breaks):
        # Reversed, so that taking from the front of a long message is cheap.
        left = atoms[::-1]
        while left:
            if _is_gap(left[-1]):
                left.pop()
            elif count := _fitting(left, fits):
                posts.append(_joined([left.pop() for _ in range(count)]))
            else:
                left += reversed(_halved(left.pop()))
    return posts


def _runs(parts: Iterable[Part], line_breaks: bool) -> Iterator[list[_Atom]]:
    """Yield the stretches that never share a post."""
    atoms: list[_Atom] = []
    for source, part in enumerate(parts):
        if isinstance(part, int) or part.kind not in ("text", "quote", "block"):
            atoms.append(_Atom(part, source))
        elif part.kind != "block":
            text = part.text if line_breaks else re.sub(r"\n\s*", "\n", part.text)
            words = (Piece(part.kind, word) for word in _WORDS.findall(text))
            atoms += (_Atom(word if line_breaks or word != LINE_BREAK else _RUN_ON, source) for word in words)
        elif line_breaks:
            atoms += (_Atom(Piece("block", line), source) for line in part.text.splitlines(keepends=True))
        else:
            yield atoms
            yield from ([_Atom(Piece("block", line), source)] for line in part.text.splitlines())
            atoms = []
    yield atoms


def _fitting(left: Sequence[_Atom], fits: Fits) -> int:
    """Return how many atoms from the end fit one post."""

    def overflows(count: int) -> bool:
        return not fits(pieces_at(_joined(left[: -count - 1 : -1]), None))

    reach = 64
    while reach < len(left) and not overflows(reach):
        reach *= 2
    most = bisect_left(range(1, min(reach, len(left)) + 1), True, key=overflows)
    if most == len(left):
        return most
    cuts = range(most, most // 2, -1)
    at_line = (count for count in cuts if left[-count - 1].part in (LINE_BREAK, _RUN_ON))
    at_word = (count for count in cuts if _is_gap(left[-count - 1]))
    return next((count for each in (at_line, at_word) for count in each if not overflows(count)), most)


def _joined(atoms: Sequence[_Atom]) -> list[Part]:
    end = len(atoms)
    while end and _is_gap(atoms[end - 1]):
        end -= 1
    parts: list[Part] = []
    for _, together in groupby(atoms[:end], lambda atom: atom.source):
        first, *rest = (atom.part for atom in together)
        if isinstance(first, Piece):
            text = first.text + "".join(each.text for each in rest if isinstance(each, Piece))
            first = Piece(first.kind, text.rstrip("\n") if first.kind == "block" else text)
        parts.append(first)
    return parts


def _halved(atom: _Atom) -> list[_Atom]:
    """Halve a word that is longer than a post."""
    part = atom.part
    if isinstance(part, int) or len(part.text) < 2:
        raise ValueError("the platform's size limit leaves no room for any text")
    middle = len(part.text) // 2
    return [_Atom(Piece(part.kind, half), atom.source) for half in (part.text[:middle], part.text[middle:])]


def _is_gap(atom: _Atom) -> bool:
    return isinstance(atom.part, Piece) and (atom.part is _RUN_ON or not atom.part.text.strip())
