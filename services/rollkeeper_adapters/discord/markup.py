"""Pieces as Discord's Markdown, and the other parts of a message."""

import io
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Final

import discord

from rollkeeper_adapters.discord.commands import as_slash_command
from rollkeeper_adapters.kit import Key, Piece

LONGEST_LABEL: Final = 80

# A space of no width, which breaks up whatever a backslash cannot.
_GAP: Final = "\u200b"
_STYLES: Final = {"name": "bold", "die": "bold", "code": "code", "command": "code", "link": "link", "block": "block"}
_BREAKS = re.compile(r"[\t\n\v\f\r\x85\u2028\u2029]+")
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066\u2067]")
_MARKS = re.compile(r"[\\*_~|`<\[]|:(?=[\w+-]+:)")
# A quotation, a heading, small print or a list.
_LINE_MARKS = re.compile(r"^( *)([>#-])|^( *\d+)(\.)(?=\s|$)", re.MULTILINE)
_PINGS_AND_LINKS = re.compile(r"@(?=everyone|here)|:(?=//)", re.IGNORECASE)
# Invitations and gifts are recognised without their `https://`, and in code too.
_INVITATIONS = re.compile(r"discord(?=(?:app)?\.\w)", re.IGNORECASE)


def render(pieces: Sequence[Piece], *, slash: bool = False) -> str:
    """Render pieces as Markdown. With `slash`, commands are shown as slash commands."""
    content = ""
    # Neighbours are marked up together, or two harmless halves could make a mark.
    for style, run in groupby((each for each in pieces if _words(each, slash)), lambda each: _STYLES.get(each.kind)):
        text = "".join(_words(piece, slash) for piece in run)
        text = text if style == "link" else _INVITATIONS.sub(rf"\g<0>{_GAP}", text)
        if style == "block":
            content += "\n" if content and not content.endswith("\n") else ""
            content += "```\n" + text.replace("`", f"`{_GAP}") + "\n```"
        elif style == "code":
            content += _GAP if content.endswith("`") else ""
            content += "``" + text.replace("`", f"{_GAP}`{_GAP}") + "``" if "`" in text else f"`{text}`"
        elif style == "link":
            # The brackets keep Discord from fetching it for a preview.
            content += f"<{text}>"
        elif style == "bold":
            content += f"**{_escaped(text)}**"
        else:
            # Other bots' commands begin with a sign.
            content += ("" if content or text[0].isalnum() else _GAP) + _escaped(text)
    return content


def length(content: str) -> int:
    """Count characters as Discord's own client does, in which an emoji is two."""
    return len(content.encode("utf-16-le")) // 2


def one_line(text: str, longest: int) -> str:
    """Clean and shorten text for a label or title, in which Discord reads no Markdown."""
    text = _CONTROLS.sub("", _BREAKS.sub(" ", text)).strip()
    if length(text) > longest:
        text = text.encode("utf-16-le")[: 2 * (longest - 1)].decode("utf-16-le", "ignore") + "…"
    return text or "…"


def buttons(keys: Sequence[Key]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    # Discord refuses a message in which two buttons have the same data.
    for data, label in {key.data: key.label for key in keys}.items():
        view.add_item(discord.ui.Button(label=one_line(label, LONGEST_LABEL), custom_id=data))
    # A press carries all that it needs, and the library would keep a running view for ever.
    view.stop()
    return view


def attachments(picture: bytes) -> list[discord.File]:
    return [discord.File(io.BytesIO(picture), "board.png", description="The board")] if picture else []


def _words(piece: Piece, slash: bool) -> str:
    text = piece.text if piece.kind in ("text", "block") else _BREAKS.sub(" ", piece.text)
    text = _CONTROLS.sub("", text)
    return as_slash_command(text) if slash and piece.kind == "command" else text


def _escaped(text: str) -> str:
    text = _MARKS.sub(r"\\\g<0>", _PINGS_AND_LINKS.sub(rf"\g<0>{_GAP}", text))
    return _LINE_MARKS.sub(r"\1\3\\\2\4", text)
