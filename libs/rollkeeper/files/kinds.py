"""Recognising a file of the wrong kind, so that an error can say what it is."""

import re
from typing import Final, NamedTuple

from rollkeeper.engine.names.matching import fold


class _Kind(NamedTuple):
    # Its Layout's table or, for a document, any word.
    id: str
    # The headings, or the pattern, that tell it from every kind after it.
    sign: str
    what: str


_DOCUMENTS: Final = (
    _Kind("bundle", r'\A\s*+\{(?s:.*)"rollkeeper-bundle"', "a game's bundle, for `verify` or `replay`"),
    _Kind("json", r'\A\s*+(?:\[\s*+)?\{\s*+"', "JSON"),
    _Kind("html", r"\A\s*+<(?:!doctype html|html|table)", "a web page"),
    _Kind("xml", r"\A\s*+<(?:\?xml|svg)", "XML"),
    _Kind("rtf", r"\A\{\\rtf", "a word processor's document"),
    _Kind("settings", r"^[ \t]*+\[adapters\.", "a settings file, for `up`"),
    _Kind("scenario", r"^[ \t]*+(?:script[ \t]*+=|players[ \t]*+=\s*+\[\s*+[\"'])", "a scenario, for `scenario`"),
)
_TABLES: Final = (
    _Kind("characters", "faction powers", "a file of characters, for `characters import`"),
    _Kind("models", "ws bs ld", "a Warband list, for `data import army` or `data import squads`"),
    _Kind("pieces", "terrain x y", "a file of Warband layouts, for `data import layouts`"),
    _Kind("terrain", "width depth", "a file of Warband terrain, for `data import terrain`"),
    _Kind("locations", "name map", "a file of locations, for `data import locations`"),
    _Kind("clothing", "price shape", "a file of clothing, for `data import clothing`"),
    _Kind("artifacts", "name kind amount", "a catalogue of artifacts, for `data import catalogue`"),
    _Kind("players", "points", "a file of points, for `points import`"),
)
# By a part of the media type.
_FORMATS: Final = {
    "spreadsheet": "a workbook",
    "wordprocessing": "a word processor's document",
    "opendocument.text": "a word processor's document",
    "pdf": "a PDF",
    "image/": "a picture",
    "sqlite": "an SQLite database",
    "gzip": "a compressed file",
    "zip": "a zip archive, such as a backup",
}
# What .xls and .doc files begin with, which have no one media type.
_OLD_OFFICE: Final = b"\xd0\xcf\x11\xe0"
_LOOKED_AT: Final = 16_384


def kind_of_text(text: str, wanted: str) -> str:
    """Describe a text file, such as "a file of points", or return "" if it is the wanted kind or unknown."""
    kind = _document(text[:_LOOKED_AT]) or _table(text[:_LOOKED_AT])
    return kind.what if kind and kind.id != wanted else ""


def kind_of_document(text: str) -> str:
    """Describe a text file of a kind that holds no records, or return ""."""
    return kind.what if (kind := _document(text[:_LOOKED_AT])) else ""


def kind_of_binary(data: bytes, media_type: str, otherwise: str = "not text") -> str:
    """Describe a binary file, such as "a PDF"."""
    if data.startswith(_OLD_OFFICE):
        return "a workbook or document of an older Office (.xls or .doc)"
    return next((what for part, what in _FORMATS.items() if part in media_type), otherwise)


def _document(text: str) -> _Kind | None:
    return next((kind for kind in _DOCUMENTS if re.search(kind.sign, text, re.I | re.M)), None)


def _table(text: str) -> _Kind | None:
    if tables := re.findall(r"^[ \t]*+\[\[ *+(\w++)", text.lower(), re.M):
        return next((kind for kind in _TABLES if kind.id == tables[0]), None)
    lines = (re.split("[,;\t|]", line) for line in text.splitlines()[:100] if "=" not in line and line[:2] != "# ")
    rows = [set(map(fold, cells)) for cells in lines if len(cells) > 1]
    return next((kind for kind in _TABLES if any(row.issuperset(kind.sign.split()) for row in rows)), None)
