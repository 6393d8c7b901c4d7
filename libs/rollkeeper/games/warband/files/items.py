"""Cells that list several things, each as `Name: what it is`."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

from rollkeeper.engine import LONGEST_NAME
from rollkeeper.files import Row
from rollkeeper.messages import echo, tidy

T = TypeVar("T")

_LONGEST_ITEM = 400


class BadItem(Exception):
    """Its arguments are mistakes, each with its cause and cure."""


def read_items(row: Row, field: str, most: int, example: str, read: Callable[[str, str], T]) -> list[T]:
    """`read` is given what stands before an item's colon, and what follows it."""
    parts = (unicodedata.normalize("NFC", tidy(part)) for part in re.split(r"[|\n]", row.raw(field)))
    items = [part for part in parts if part.lower() not in ("", "-", "none")]
    if len(items) > most:
        row.fault(field, f"There are {len(items)} here, and the most is {most}. Remove some.")
    found = []
    for item in items[:most]:
        name, colon, rest = item.partition(":")
        if not colon or not name.strip() or ":" in rest or len(item) > _LONGEST_ITEM:
            row.fault(field, f'{echo(item)} cannot be read. Write each like "{example}", and part several with |.')
            continue
        try:
            found.append(read(name.strip(), rest.strip()))
        except BadItem as bad:
            for mistake in bad.args:
                row.fault(field, f"{echo(name.strip())} {mistake}")
    return found


def require_short(name: str) -> str:
    if len(name) > LONGEST_NAME:
        raise BadItem(f"has too long a name. Shorten it to {LONGEST_NAME} characters.")
    return name
