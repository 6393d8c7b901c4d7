"""Assigning nicknames, and naming players by them."""

from collections.abc import Mapping
from hashlib import sha256
from itertools import count
from typing import Final

from rollkeeper.engine.kit.play import KitTable
from rollkeeper.messages import given_name
from rollkeeper.v1.message_pb2 import Player

# For buttons, bots and the silent. Recorded games depend on this list and its order.
READY_MADE: Final = (
    *("Badger", "Bison", "Crane", "Falcon", "Ferret", "Gecko", "Heron", "Ibex", "Jackal", "Koala"),
    *("Lemur", "Lynx", "Marten", "Newt", "Otter", "Panda", "Quail", "Stoat", "Tapir", "Walrus"),
)


def secret_number(table: KitTable, seat: int) -> int:
    """Derive a random number from the phase's secret orders and their times, since every roll is public."""
    secrets = (seat, *(sorted(each.items()) for each in (table.play.orders, table.play.nicknames, table.phase.sent_at)))
    return int.from_bytes(sha256(repr(secrets).encode()).digest())


def settle(table: KitTable, seats: list[int], wanted: Mapping[int, str]) -> dict[int, str]:
    """Give each seat the name id that it wants, or a free one if it wants none or another wants it too."""
    free = (given_name(name if lap == 1 else f"{name} {lap}") for lap in count(1) for name in READY_MADE)
    settled: dict[int, str] = {}
    for seat in sorted(seats, key=lambda seat: secret_number(table, seat)):
        if seat in wanted and wanted[seat] not in settled.values():
            settled[seat] = wanted[seat]
        else:
            settled[seat] = next(name_id for name_id in free if name_id not in wanted.values())
    return settled


def listing(table: KitTable) -> list[int]:
    """List the disguised seats in the order of their nicknames' ids, which says nothing of their owners."""
    return sorted(table.play.nicknames, key=table.play.nicknames.__getitem__)


def shown(table: KitTable, seat: int) -> Player:
    """Name a player by nickname alone if they have one, and otherwise by seat."""
    name_id = table.play.nicknames.get(seat)
    return Player(name_id=name_id) if name_id else Player(seat=seat)
