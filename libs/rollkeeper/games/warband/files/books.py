"""The lists that an army may come from (WB-2)."""

import re

from rollkeeper.engine import fold

_BOOKS = (
    "Space Marines",
    "Imperial Guard",
    "Eldar",
    "Chaos Space Marines",
    "Dark Eldar",
    "Orks",
    "Tyranids",
    "Tau",
    "Necrons",
)
_FILLER = re.compile(r"\b(?:the|codex|army|lists?|game(?:['\u2019]s)?|rules|(?:rule)?book)\b", re.IGNORECASE)


def _key(name: str) -> str:
    return fold(_FILLER.sub(" ", name)).removesuffix("s")


_ALLOWED = {_key(name) for name in (*_BOOKS, "core", "standard", "core standard", "house")}


def is_allowed(list_name: str) -> bool:
    return _key(list_name) in _ALLOWED
