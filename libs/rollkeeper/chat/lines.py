"""The lines of a message that has several."""

import re
from collections.abc import Iterator, Sequence

_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+)")
_QUOTED_LINE = re.compile(r"[\s\d.)*+-]*+>")
_ENCLOSURE = re.compile(r"[\[<](/?)(?:quote|blockquote|aside|code|pre)(?=[\s=\]>])|<!--|(-->)", re.IGNORECASE)


def own_lines(lines: Sequence[str]) -> Iterator[int]:
    """Yield the indices of the lines that are outside quotations, code and comments."""
    fence, depth, quoting = "", 0, False
    for number, line in enumerate(lines):
        mark = _FENCE.match(line)
        if fence:
            fence = "" if mark and mark[1].startswith(fence) and mark[1] == line.strip() else fence
        elif mark:
            fence = mark[1]
        else:
            # Markdown goes on quoting until a blank line.
            quoting = bool(line.strip()) and (quoting or bool(_QUOTED_LINE.match(line)))
            if not quoting and not depth:
                yield number
            for tag in _ENCLOSURE.finditer(line):
                depth = max(depth - 1, 0) if tag[1] or tag[2] else depth + 1


def written_lines(message: str) -> list[str]:
    """Return a chat message's lines that are not quoted or code. Unlike in Markdown, a quotation ends with its line."""
    lines = ["" if _QUOTED_LINE.match(line) else line for line in message.splitlines()]
    is_code = [line.startswith(("    ", "\t")) and not above for above, line in zip(["", *lines], lines, strict=False)]
    return [lines[number] for number in own_lines(lines) if not is_code[number]]
