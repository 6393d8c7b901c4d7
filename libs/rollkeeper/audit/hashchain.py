"""The hash chain over a stream's events."""

from hashlib import sha256
from typing import NamedTuple


class Entry(NamedTuple):
    """An event as it is stored. The nonce keeps a withheld event from being guessed by its digest."""

    version: int
    nonce: bytes
    data: bytes
    head: bytes


def game_stream(code: str) -> str:
    return f"game:{code}"


def code_of(stream: str) -> str:
    return stream.removeprefix("game:")


def first_head(stream: str) -> bytes:
    return sha256(f"rollkeeper stream {stream}".encode()).digest()


def digest_of(nonce: bytes, data: bytes) -> bytes:
    return sha256(nonce + data).digest()


def next_head(head: bytes, digest: bytes) -> bytes:
    return sha256(head + digest).digest()
