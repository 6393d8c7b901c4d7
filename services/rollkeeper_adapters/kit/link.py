"""The state of the connection to a platform, and reporting its errors."""

import asyncio
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePath

from cachetools import LRUCache

from rollkeeper.runtime.logs import log
from rollkeeper_adapters.kit.platform import Disconnected


@dataclass
class Link:
    up: asyncio.Event = field(default_factory=asyncio.Event)
    # All that was said before this time has been heard. None while each line is heard as it is said.
    heard_through: int | None = 0
    # The last watermark.
    reported_through: int = 0
    # By account, when the feed last had a prompt for it.
    prompted_at: LRUCache[str, int] = field(default_factory=lambda: LRUCache(100_000))
    # Set when the connection can no longer be trusted, although it has not ended.
    stale: asyncio.Event = field(default_factory=asyncio.Event)
    # Since the last watermark, some player may have been unable to hear or answer.
    interrupted: bool = False


def describe(error: BaseException) -> str:
    """Describe an error without a library's own message, which may quote a post or a token."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Disconnected):
        return str(error) or "disconnected"
    frames = traceback.extract_tb(error.__traceback__)
    return type(error).__name__ + "".join(f" at {PurePath(each.filename).name}:{each.lineno}" for each in frames[-1:])


@contextmanager
def skipping_oddities() -> Iterator[None]:
    """Log and skip one event that cannot be read. Otherwise each reconnection would fail on it again."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, UnicodeError) as error:
        log.error("skipped an event that cannot be read", cause=describe(error))
