"""Lengths of time. Instants are whole microseconds since 1970, UTC."""

import re
from fractions import Fraction
from typing import Final

from rollkeeper.punctuation import bare

SECOND: Final = 1_000_000
MINUTE: Final = 60 * SECOND
DAY: Final = 24 * 60 * MINUTE

_UNITS = {
    name: seconds
    for seconds, names in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
        604800: "w wk wks week weeks",
    }.items()
    for name in names.split()
}
_SPELT: Final = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
_COUNTING: Final = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS: Final = {
    **{word: str(number) for number, word in enumerate(_COUNTING, 1)},
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    **dict.fromkeys(("a", "an"), "1"),
    **dict.fromkeys(("half a", "half an"), "0.5"),
}
_LONGEST_TIME: Final = 100
_MOST_WORDS_IN_A_TIME: Final = 10
_LEAD = re.compile(r"(?:in|after|for|by) |\+ ?")
_CLOCK = re.compile(r"([0-9]{1,4}):([0-5][0-9])(?::([0-5][0-9])| ?([a-z]+))?")
_PART = re.compile(
    r"(?:(?P<digits>[0-9]{1,9}(?:[.,][0-9]{1,2})?|\.[0-9]{1,2}) ?|"
    rf"(?P<word>{'|'.join(_NUMBERS)}) )(?:(?P<unit>[a-z]+)\.?(?P<half> and a half)?|$)(?:,? ?(?:and |& ?|\+ ?)?)"
)


def read_seconds(text: str) -> int | None:
    """Reads a length of time, such as `90s`, `1.5m`, `1 min 30`, `2 hours and 5 minutes` or `1:30`.

    A bare number could mean anything, so it gives None.
    """
    parts = _parts(text)
    total = sum(amount * unit for amount, unit in parts)
    return int(total) if parts and total == int(total) else None


def split_seconds(text: str) -> tuple[int | None, str]:
    """Reads the time that the words begin with, and gives the rest of them."""
    words = text.split()
    for count in range(min(len(words), _MOST_WORDS_IN_A_TIME), 0, -1):
        time = " ".join(words[:count])
        units = [unit for _, unit in _parts(time)]
        # In `2d 3 strikes`, `1d 2 days running` and `1d a second time`, the rest begins after the first word.
        runs_on = re.search(r".[ ,](?:[0-9]+\W*|and|&|an? second\W*)$", time)
        if units and units == sorted(set(units), reverse=True) and not runs_on and bare(words[count - 1]):
            return read_seconds(time), " ".join(words[count:])
    return None, text


def _parts(text: str) -> list[tuple[Fraction, int]]:
    """Each amount, with the seconds in its unit. Empty if the text is not a time."""
    text = bare(text).lower() if len(text) <= _LONGEST_TIME else ""
    at = lead.end() if (lead := _LEAD.match(text)) else 0
    if clock := _CLOCK.fullmatch(text, at):
        unit = 3600 if clock[3] else _UNITS.get(clock[4] or "m", 0)
        amounts = map(Fraction, filter(None, clock.group(1, 2, 3)))
        return list(zip(amounts, (unit, unit // 60, 1), strict=False)) if unit in (60, 3600) else []
    parts: list[tuple[Fraction, int]] = []
    while at < len(text):
        if not (part := _PART.match(text, at)):
            return []
        amount = Fraction(part["digits"].replace(",", ".") if part["digits"] else _NUMBERS[part["word"]])
        # The 30 of `1m30` or `1h30` is in the next unit down.
        implied = parts[-1][1] // 60 if parts and parts[-1][1] in (60, 3600) and amount < 60 else 0
        if not (unit := _UNITS.get(part["unit"], 0) if part["unit"] else implied):
            return []
        parts.append((amount + Fraction(bool(part["half"]), 2), unit))
        at = part.end()
    return parts


def spell_seconds(seconds: int) -> str:
    """In words: `1 minute 30 seconds`."""
    spelt = []
    for name, unit in _SPELT.items():
        amount, seconds = divmod(seconds, unit)
        spelt += [f"{amount} {name}{'s' * (amount > 1)}"] if amount else []
    return " ".join(spelt)


def show_seconds(seconds: int) -> str:
    """As it would be typed: `1m30s`."""
    shown = ""
    for unit in "dhms":
        amount, seconds = divmod(seconds, _UNITS[unit])
        shown += f"{amount}{unit}" if amount else ""
    return shown or "0s"


def show_countdown(microseconds: int) -> str:
    """`1:30` under an hour, and `1d 4h` or `2h 5m` above."""
    minutes, seconds = divmod(max(0, round(microseconds / SECOND)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours}h"
    return f"{hours}h {minutes}m" if hours else f"{minutes}:{seconds:02}"
