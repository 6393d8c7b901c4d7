"""Lengths of time. Instants are whole microseconds since 1970, UTC."""

import re
from typing import Final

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
    }.items()
    for name in names.split()
}
_PART = re.compile(r"([0-9]{1,9}) ?([a-z]+) ?")
_MINUTES_AND_SECONDS = re.compile(r"([0-9]{1,4}):([0-5][0-9])")


def read_seconds(text: str) -> int | None:
    """Reads `90s`, `1m30s`, `2 hours` or `1:30`. A bare number could mean anything, so it gives None."""
    text = text.strip().lower()
    if clock := _MINUTES_AND_SECONDS.fullmatch(text):
        return int(clock[1]) * 60 + int(clock[2])
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _UNITS for _, unit in parts):
        return None
    return sum(int(amount) * _UNITS[unit] for amount, unit in parts)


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
