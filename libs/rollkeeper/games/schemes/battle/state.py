"""A battle's state, and the values that it is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal, NamedTuple

from rollkeeper.games.schemes.powers import ROLES, Role
from rollkeeper.v1 import schemes_pb2 as pb

MOST_ON_A_SIDE: Final = 3
IDLE_ROUNDS_AWAITED: Final = 2


class Item(NamedTuple):
    """A power or an immunity."""

    immunity: bool
    type: str
    level: int = 0

    @classmethod
    def of(cls, message: pb.SchemesItem) -> "Item":
        return cls(message.immunity, message.type, message.level)

    def message(self) -> pb.SchemesItem:
        return pb.SchemesItem(immunity=self.immunity, type=self.type, level=self.level)


class Sheet(NamedTuple):
    # Powers, then immunities, then the invention: the order in which DISARM counts them.
    items: tuple[Item, ...]
    invention: Item | None
    gadgeteer: bool

    @classmethod
    def of(cls, message: pb.SchemesSheet) -> "Sheet":
        invention = Item.of(message.invention) if message.HasField("invention") else None
        return cls((*map(Item.of, message.items), *([invention] if invention else [])), invention, message.gadgeteer)

    def level(self, power: str) -> int:
        return next(item.level for item in self.items if (item.immunity, item.type) == (False, power))


class PowerUse(NamedTuple):
    """A fighter's action for a round."""

    type: str
    target: int = 0
    for_ally: bool = False
    grants: str = ""
    subjects: tuple[int, ...] = ()

    @classmethod
    def of(cls, message: pb.SchemesAction) -> "PowerUse":
        return cls(message.type, message.target, message.for_ally, message.grants, tuple(message.subjects))

    def message(self) -> pb.SchemesAction:
        return pb.SchemesAction(**self._asdict())

    @property
    def role(self) -> Role:
        return ROLES[self.type]

    @property
    def enemy(self) -> int:
        """The seat that it is used against, or 0."""
        return 0 if self.for_ally else self.target


class OpeningOffer(NamedTuple):
    seat: int
    opening: str
    target: int = 0
    power: str = ""

    @classmethod
    def of(cls, message: pb.SchemesOffer) -> "OpeningOffer":
        return cls(message.seat, message.opening, message.target, message.power)

    def message(self) -> pb.SchemesOffer:
        return pb.SchemesOffer(**self._asdict())


class OpeningArguments(NamedTuple):
    """The arguments with which an opening is taken."""

    target: int = 0
    item: Item | None = None

    @classmethod
    def of(cls, message: pb.SchemesOpening) -> "OpeningArguments":
        return cls(message.target, Item.of(message.item) if message.HasField("item") else None)

    def message(self) -> pb.SchemesOpening:
        return pb.SchemesOpening(target=self.target, item=self.item.message() if self.item else None)


class Grant(NamedTuple):
    """An immunity to `type` that `user` has given `subject`, by using `power`."""

    subject: int
    user: int
    power: str
    type: str
    level: int


class ResolvedPower(NamedTuple):
    seat: int
    action: PowerUse
    level: int
    outcome: Literal["success", "partial", "failure"]
    taken_away: bool


class Arrival(NamedTuple):
    side: int
    # Who has accepted it, or None if nobody need.
    accepted: frozenset[int] | None


@dataclass(frozen=True, slots=True)
class Fighter:
    side: int
    sheet: Sheet
    # "freed" is by FLEE or BANISH, which free the character at once (SC-5).
    presence: Literal["present", "freed", "left"] = "present"
    idle_rounds: int = 0
    lost: frozenset[Item] = frozenset()
    # Each keeps who put it there, for DEFY.
    injured_by: frozenset[int] = frozenset()
    captured_by: frozenset[int] = frozenset()
    disabled_by: frozenset[tuple[str, int]] = frozenset()
    regrouped: bool = False

    @property
    def present(self) -> bool:
        return self.presence == "present"

    @property
    def items(self) -> list[Item]:
        return [item for item in self.sheet.items if item not in self.lost]

    @property
    def usable_powers(self) -> dict[str, int]:
        disabled = {power for power, _ in self.disabled_by}
        return {item.type: item.level for item in self.items if not item.immunity and item.type not in disabled}

    @property
    def has_working_invention(self) -> bool:
        invention = self.sheet.invention
        return (
            invention is not None
            and invention in self.items
            and (invention.immunity or invention.type in self.usable_powers)
        )

    def item_like(self, named: Item) -> Item | None:
        return next((item for item in self.items if item[:2] == named[:2]), None)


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
    offers: tuple[OpeningOffer, ...] = ()
    # This round's orders.
    actions: Mapping[int, PowerUse] = field(default_factory=dict)
    taken: Mapping[int, OpeningArguments] = field(default_factory=dict)
    # The latest round that closed.
    resolved: tuple[ResolvedPower, ...] = ()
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

    def offer_to(self, seat: int) -> OpeningOffer | None:
        return next((offer for offer in self.offers if offer.seat == seat), None)

    def count_still_rounds(self) -> int:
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
