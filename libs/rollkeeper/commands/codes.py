"""Game codes such as K7QF2, roll citations such as K7QF2-12, and the keys of receipts."""

import hashlib
import re
from random import Random
from typing import Final

from rollkeeper.punctuation import bare

# No vowels, so a code spells no word, and nothing that reads as 0 or 1.
_ALPHABET: Final = "BCDFGHJKMNPQRSTVWXZ23456789"
SHORTEST_CODE: Final = 5
_CODE = re.compile(f"[{_ALPHABET}]{{{SHORTEST_CODE},12}}")
_CITATION = re.compile(r"(?:(\w+)-|#)?([0-9]{1,9})")


def new_code(random: Random, length: int = SHORTEST_CODE) -> str:
    # A letter first, so that it is never taken for a number.
    return random.choice(_ALPHABET[:-8]) + "".join(random.choices(_ALPHABET, k=length - 1))


def as_code(typed: str) -> str | None:
    return typed.upper() if _CODE.fullmatch(typed.upper()) and not typed[0].isdigit() else None


def read_citation(typed: str) -> tuple[str, int] | None:
    """The game's code, which may be left out, and the roll's number."""
    match = _CITATION.fullmatch(bare(typed))
    return ((match[1] or "").upper(), int(match[2])) if match else None


def receipt_key(person: str, command_id: str) -> bytes:
    return hashlib.sha256(f"{person} {command_id}".encode()).digest()[:20]


def entry_id(command_id: str) -> str:
    """Return the id under which the lobby passes a command on to a game. No sender's own id has a NUL."""
    return f"{command_id}\0entry"
