"""Sharing a long bundle's checks among several cores.

A worker only confirms a stretch of events. Any other is checked again in turn, so the outcome is always the same.
"""

from collections.abc import Callable, Generator
from typing import Final, TypeAlias

from rollkeeper.audit.bundle import VerificationError

EVENTS_IN_A_STRETCH: Final = 500

# Like `map`, but on several cores.
Spread: TypeAlias = Callable[[Callable[[int], bool], range], Generator[bool, None, None]]


def confirmed(check: Callable[[int], bool], items: range, spread: Spread | None) -> Generator[bool, None, None]:
    """Say of each item whether a worker found that it passes. With no workers, none did."""

    def passes(item: int) -> bool:
        try:
            return check(item)
        except VerificationError:
            return False

    return spread(passes, items) if spread else (False for _ in items)
