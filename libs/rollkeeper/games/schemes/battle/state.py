"""The state of a battle, and what can be asked of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final

from rollkeeper.games.schemes.battle.pieces import (
    Action,
    Arrival,
    Fighter,
    Grant,
    Item,
    Offer,
    OpeningArguments,
    Resolved,
)

MOST_ON_A_SIDE: Final = 3
IDLE_ROUNDS_AWAITED: Final = 2


@dataclass(frozen=True, slots=True)
class Battle:
    front: int
    # Everyone who has been in it, by seat.
    fighters: Mapping[int, Fighter]
    advantage: Mapping[int, int]
    grants: tuple[Grant, ...] = ()
    # Side, interference type and character (SC-21).
    aimed: frozenset[tuple[int, str, int]] = frozenset()
    surprising_side: int = 0
    arriving: Mapping[int, Arrival] = field(default_factory=dict)
    offers: tuple[Offer, ...] = ()
    # This round's orders.
    actions: Mapping[int, Action] = field(default_factory=dict)
    taken: Mapping[int, OpeningArguments] = field(default_factory=dict)
    # The latest round that closed.
    resolved: tuple[Resolved, ...] = ()
    began_with: Mapping[int, int] = field(default_factory=dict)
    still_rounds: int = 0
    over: bool = False
    winner: int = 0

    def present(self, side: int = 0) -> list[int]:
        return sorted(seat for seat, each in self.fighters.items() if each.present and side in (0, each.side))

    def is_present(self, seat: int) -> bool:
        return seat in self.fighters and self.fighters[seat].present

    def side_of(self, seat: int) -> int:
        return self.fighters[seat].side

    def allies(self, seat: int) -> list[int]:
        """List those present on a seat's side, itself included."""
        return self.present(self.side_of(seat))

    def enemies(self, seat: int) -> list[int]:
        return [other for other in self.present() if self.side_of(other) != self.side_of(seat)]

    def sides_in(self) -> list[int]:
        return [side for side in self.advantage if self.present(side)]

    def expected(self) -> list[int]:
        """List those whom the battle still waits for each round (SC-13)."""
        return [] if self.over else [s for s in self.present() if self.fighters[s].idle_rounds < IDLE_ROUNDS_AWAITED]

    def yet_to_act(self) -> list[int]:
        return [seat for seat in self.expected() if seat not in self.actions]

    def offer_to(self, seat: int) -> Offer | None:
        return next((offer for offer in self.offers if offer.seat == seat), None)

    def stillness(self) -> int:
        """Count the rounds in a row, this one included, that end with every advantage as it began."""
        return self.still_rounds + 1 if self.advantage == self.began_with else 0

    def grants_to(self, seat: int) -> list[Grant]:
        """List the seat's grants. One counts only while the power that made it works (SC-42)."""
        return [g for g in self.grants if g.subject == seat and g.power in self.fighters[g.user].usable_powers]

    def immunities(self, seat: int, *, from_the_injured: bool = True) -> list[Item]:
        """List the seat's immunities, its own and granted alike."""
        grants = (g for g in self.grants_to(seat) if from_the_injured or not self.fighters[g.user].injured_by)
        own = [item for item in self.fighters[seat].items if item.immunity]
        return [*own, *(Item(True, grant.type, grant.level) for grant in grants)]

    def is_immune(self, seat: int, to: str, level: int = 1, *, from_the_injured: bool = True) -> bool:
        immunities = self.immunities(seat, from_the_injured=from_the_injured)
        return any(item.type == to and item.level >= level for item in immunities)

    def with_fighter(self, seat: int, **changes: Any) -> "Battle":
        return replace(self, fighters={**self.fighters, seat: replace(self.fighters[seat], **changes)})

    def with_gain(self, side: int, gain: int) -> "Battle":
        return replace(self, advantage={**self.advantage, side: self.advantage[side] + gain})
