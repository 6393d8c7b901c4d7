"""Numbers, flags and colours as people and spreadsheets write them. None means that the text is no such thing."""

import re
from decimal import Decimal
from typing import Final

INCH_MARK: Final = r"""(?:["”″]|''|inch(?:es)?|in\.?)"""

# Dashes, and the full-width forms that East Asian keyboards type.
_TO_ASCII = {**str.maketrans("\u2212\u2013\u2014", "---"), **{0xFEE0 + code: code for code in range(0x21, 0x7F)}}
# `1.000` is refused, since it may be one or a thousand.
_WHOLE = re.compile(r"([-+]?(?:[0-9]{1,9}|[1-9][0-9]{0,2}(?:[, ][0-9]{3}){1,2}))(?:[.,](?:00?|0{4,}))? ?\+?")
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:[.,][0-9]{1,20})?e[-+]?0?[0-9]")
_INCHES = re.compile(rf"([-+]?(?:[0-9]{{1,6}}(?:[.,][0-9]{{0,20}})?|[.,][0-9]{{1,20}})) ?{INCH_MARK}?")
_FIGURE = re.compile(r"[-+]?[0-9][0-9.,]{0,30}")
_HEX = re.compile(r"#([0-9a-f]{3})|#?([0-9a-f]{6})")
_NONE = ("none", "no", "-", "n/a")
# With what spreadsheets write in German, French, Spanish, Italian, Dutch and Portuguese.
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "on", "x", "✓", "✔", "wahr", "vrai", "verdadero", "vero", "waar"), True),
    **dict.fromkeys(("false", "n", "off", *_NONE, "falsch", "faux", "falso", "onwaar"), False),
    "verdadeiro": True,
}
_COLOURS = {
    "black": "#222222",
    "blue": "#2f62c9",
    "brown": "#8a5a33",
    "gold": "#d9a520",
    "gray": "#888888",
    "green": "#2f9148",
    "grey": "#888888",
    "orange": "#e8801a",
    "pink": "#ec86b1",
    "purple": "#7d45b5",
    "red": "#c9342f",
    "silver": "#c0c0c0",
    "teal": "#1d8f8f",
    "white": "#ffffff",
    "yellow": "#f0d030",
}


def _plain(text: str) -> str:
    text = text.translate(_TO_ASCII).lower()
    return f"{Decimal(text.replace(',', '.')).normalize():f}" if _SCIENTIFIC.fullmatch(text) else text


def whole_number_in(text: str) -> int | None:
    found = _WHOLE.fullmatch(_plain(text))
    return int(re.sub("[, ]", "", found[1])) if found else None


def figures_in(text: str) -> list[float]:
    """Return the numbers that text may mean, the likeliest first: `1,250` may be 1250 or 1.25."""
    if not _FIGURE.fullmatch(plain := "".join(_plain(text).split())):
        return []
    readings = (plain.replace(",", ""), plain.replace(".", "").replace(",", "."))
    found = [whole_number_in(text), *(float(each) for each in readings if each.count(".") < 2)]
    return [figure for figure in found if figure is not None]


def inches_in(text: str) -> Decimal | None:
    found = _INCHES.fullmatch(_plain(text))
    return Decimal(found[1].replace(",", ".")) if found else None


def means_none(text: str) -> bool:
    return _plain(text) in _NONE or whole_number_in(text) == 0


def flag_in(text: str) -> bool | None:
    number = whole_number_in(text)
    return bool(number) if number in (0, 1) else _FLAGS.get(_plain(text))


def colour_in(text: str) -> str | None:
    if found := _HEX.fullmatch(text.lower()):
        return "#" + (found[2] or "".join(digit * 2 for digit in found[1]))
    return _COLOURS.get(_plain(text))
