"""Who may see what."""

from collections.abc import Iterable
from typing import Final

from msgspec import Struct

SPECTATOR: Final = 0


class Audience(Struct, frozen=True):
    everyone: bool = False
    seats: frozenset[int] = frozenset()


EVERYONE: Final = Audience(everyone=True)
NOBODY: Final = Audience()


def only(seats: Iterable[int]) -> Audience:
    return Audience(seats=frozenset(seats))


def may_see(viewer: int, audience: Audience, *, game_over: bool = False) -> bool:
    """Whether a seat may see an event, in any feed, replay or bundle. A host without a seat is a spectator (G-12)."""
    return game_over or audience.everyone or viewer in audience.seats
