"""The arithmetic from a commitment to a face. Changing any of it makes a new scheme."""

import hashlib
import hmac
from collections.abc import Iterable
from typing import Final

SCHEME: Final = 1
MOST_SIDES: Final = 1_000_000
_DRAWS: Final = 2**32


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def walk(link: bytes, steps: int) -> bytes:
    """Hash a link towards the commitment. Link k reaches it in k steps."""
    for _ in range(steps):
        link = hashlib.sha256(link).digest()
    return link


def text_digest(nonce: bytes, text: str) -> bytes:
    return sha256(nonce + text.encode())


def luck_text(message_id: str, words: str = "") -> str:
    """Return the text that a message adds to the salt. Its nonce is the commitment, so the server chooses nothing."""
    return f"{message_id}\n{words}"


def salt_of(luck: Iterable[bytes]) -> bytes:
    return sha256(b"".join(luck))


def face(link: bytes, salt: bytes, number: int, sides: int) -> int:
    """Return the face of roll `number`. Draws above the last whole multiple of `sides` are rejected, as biased."""
    if not 1 <= sides <= MOST_SIDES:
        raise ValueError(f"a die has 1 to {MOST_SIDES} sides, not {sides}")
    attempt = 0
    while True:
        draw = int.from_bytes(hmac.digest(link, salt + number.to_bytes(4) + attempt.to_bytes(4), "sha256")[:4])
        if draw < _DRAWS - _DRAWS % sides:
            return draw % sides + 1
        attempt += 1
