"""What is stored in place of a token, a login link or a session."""

import hashlib


def digest_of(secret: str) -> bytes:
    # Each is 160 or more random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).digest()
