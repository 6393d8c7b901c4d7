"""Building a post's visible text and bold spans from its markup."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

Style: TypeAlias = Literal["bold", "struck", "other"]

_MARK_STYLES: dict[str, Style] = {"**": "bold", "__": "bold", "~~": "struck", "*": "other", "_": "other"}
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


class PostText(NamedTuple):
    """The author's own words, without quotations or anything struck through."""

    text: str
    # Where each bold span starts and ends, in order.
    bold: list[tuple[int, int]]


@dataclass(slots=True)
class _Piece:
    text: str = ""
    style: Style = "other"
    # 1 where the style begins, and -1 where it ends.
    step: int = 0


class PostTextBuilder:
    def __init__(self) -> None:
        self._pieces: list[_Piece] = []
        self._open_marks: dict[str, list[_Piece]] = {}
        self._open_tags: dict[str, list[_Piece]] = {}
        self._double_stars: list[_Piece] = []

    def write(self, text: str) -> None:
        self._pieces.append(_Piece(_INVISIBLE.sub("", text)))

    def open_tag(self, name: str, style: Style) -> None:
        # A bold tag may be left open. A lone `[s]` is more likely an editor's, as in "say[s]".
        piece = _Piece(style=style, step=int(style == "bold"))
        self._pieces.append(piece)
        self._open_tags.setdefault(name, []).append(piece)

    def close_tag(self, name: str) -> None:
        if opened := self._open_tags.get(name):
            self._pieces.append(closer := _Piece())
            _pair(opened.pop(), closer)

    def emphasis(self, run: str, before: str, after: str) -> None:
        """Handle a run of Markdown's `*`, `_` or `~`, between two other characters."""
        opens, closes = _flanks(after, before), _flanks(before, after)
        if run[0] == "_":
            opens, closes = opens and not before.isalnum(), closes and not after.isalnum()
        doubles, single = [run[:2]] * (len(run) // 2), [run[0]] * (len(run) % 2)
        # The odd mark goes inside the span, where it is part of a name if nothing pairs with it.
        for mark in single + doubles if closes else doubles + single:
            self._pieces.append(piece := _Piece(mark, _MARK_STYLES.get(mark, "other")))
            if closes and self._open_marks.get(mark):
                _pair(self._open_marks[mark].pop(), piece)
            elif opens and mark in _MARK_STYLES:
                self._open_marks.setdefault(mark, []).append(piece)
            if mark == "**":
                self._double_stars.append(piece)

    def end_paragraph(self) -> None:
        # Markdown would not bold `**Action: **` or `** SUPPORT **`, but their author meant it to.
        unpaired = [piece for piece in self._double_stars if not piece.step]
        for opener, closer in zip(unpaired[::2], unpaired[1::2], strict=False):
            _pair(opener, closer)
        self._double_stars.clear()
        self._open_marks.clear()
        self.write("\n\n")

    def finish(self) -> PostText:
        self.end_paragraph()
        depth = {"bold": 0, "struck": 0, "other": 0}
        texts: list[str] = []
        bold: list[tuple[int, int]] = []
        length = start = 0
        for piece in self._pieces:
            if piece.style == "bold" and piece.step:
                if not depth["bold"]:
                    start = length
                elif depth["bold"] + piece.step == 0 and length > start:
                    bold.append((start, length))
            depth[piece.style] += piece.step
            if not depth["struck"]:
                texts.append(piece.text)
                length += len(piece.text)
        return PostText("".join(texts), [*bold, (start, length)] if depth["bold"] else bold)


def _pair(opener: _Piece, closer: _Piece) -> None:
    opener.text = closer.text = ""
    opener.step, closer.step, closer.style = 1, -1, opener.style


def _flanks(inside: str, outside: str) -> bool:
    """Apply CommonMark's test of whether a mark can be the edge of the text on its inside."""
    return not inside.isspace() and (inside.isalnum() or not outside.isalnum())
