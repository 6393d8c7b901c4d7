"""Pieces as Showdown's chat lines, or as the inside of an HTML box."""

import html
import re
from collections.abc import Sequence
from urllib.parse import quote

from rollkeeper_adapters.kit import Key, Piece

LONGEST_LINE = 1000
INVISIBLE = "\u200b"
# Control codes, and the characters for which the server refuses a whole line or counts it longer.
_BANNED = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\u115f\u1160\u3164\u239b-\u23b9\ufdfd\ud800-\udfff]")
# Each of these is markup when doubled.
_SIGNS = "*_~^\\|`[<"
_DOUBLED = re.compile(f"([{re.escape(_SIGNS)}])(?=\\1)")
# Where a mention or a link can be cut so that the client does not find it.
_LIVE = re.compile(r"@\w(?=\S)|(?<=\w)\.(?=[^\W\d])|(?<=www)\.|:(?=//)", re.IGNORECASE)
# What the server and other bots take for the start of a command, which they would run with this bot's rank.
_TRIGGER = re.compile(r"[!#-'+-/:-@\\^_{-~]|$")
_MARKS = {"code": "``", "command": "``", "block": "``", "die": "**"}
_TAGS = {"code": "code", "command": "code", "die": "b", "name": "b"}


def to_id(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def room_id(name: str) -> str:
    return re.sub(r"[^a-z0-9-]", "", name.lower()) if name.startswith("groupchat-") else to_id(name)


def length(text: str) -> int:
    """Count UTF-16 units, as JavaScript does."""
    return len(text.encode("utf-16-le")) // 2


def line(pieces: Sequence[Piece]) -> str:
    parts: list[str] = []
    for piece in pieces:
        text, mark = _DOUBLED.sub(rf"\1{INVISIBLE}", _defused(piece.kind, piece.text)), _MARKS.get(piece.kind, "")
        if mark and text.startswith(" "):
            text = INVISIBLE + text
        for part in filter(None, (mark, text, mark) if text else ()):
            joins = parts and parts[-1][-1] == part[0] and part[0] in _SIGNS
            parts.append(INVISIBLE + part if joins else part)
    whole = re.sub(r"(?i)(spoilers?):", rf"\1{INVISIBLE}:", "".join(parts)).strip()
    return INVISIBLE + whole if _TRIGGER.match(whole) else whole


def lines(pieces: Sequence[Piece]) -> list[Sequence[Piece]]:
    """Split pieces into chat lines, for a post that was cut to fit a box when no box can be sent."""
    if length(line(pieces)) <= LONGEST_LINE and not any("\n" in piece.text for piece in pieces):
        return [pieces]
    found: list[list[Piece]] = [[]]
    for kind, text in pieces:
        for word in re.findall(r"\n|[^\n]{1,200}(?=\s|$)|[^\n]{1,200}", text):
            if word == "\n" or length(line([*found[-1], Piece(kind, word)])) > LONGEST_LINE:
                found.append([])
            if word != "\n":
                found[-1].append(Piece(kind, word))
    return list(filter(None, found))


def box(
    pieces: Sequence[Piece], buttons: Sequence[Key] = (), *, room: str = "", bot: str = "", in_room: bool = False
) -> str:
    text = "".join(map(_element, pieces))
    # A press comes as a private message, so a room's button has to name its room.
    where = f" {room}" if in_room else ""
    keys = (
        f'<button class="button" name="send" '
        f'value="/msgroom {room}, /botmsg {bot}, {quote(key.data, safe=":")}{where}">'
        f"{_escaped('name', key.label)}</button>"
        for key in buttons
    )
    whole = "<br>".join(filter(None, [text, " ".join(keys)]))
    # The server refuses a box that seems to say "click here".
    return re.sub(r"(?i)(?:(?<=>)|(?<=click ))h(?=ere)", lambda h: f"&#{ord(h[0])};", whole)


def _defused(kind: str, text: str) -> str:
    text = _BANNED.sub(" ", text)
    return _LIVE.sub(rf"\g<0>{INVISIBLE}", text) if kind in ("name", "quote", "block") else text


def _escaped(kind: str, text: str) -> str:
    return html.escape(_defused(kind, text))


def _element(piece: Piece) -> str:
    rows = piece.text.split("\n") if piece.kind in ("text", "block") else [piece.text]
    text = "<br>".join(_escaped(piece.kind, row) for row in rows)
    if piece.kind == "block":
        return f'<pre style="margin:0;overflow-x:auto">{text}</pre>'
    if piece.kind == "link":
        return f'<a href="{text}">{text}</a>'
    return f"<{tag}>{text}</{tag}>" if (tag := _TAGS.get(piece.kind)) else text
