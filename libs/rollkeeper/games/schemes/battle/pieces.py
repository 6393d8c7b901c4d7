"""The small values that a battle is made of."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rollkeeper.games.schemes.powers import ROLES, Role
from rollkeeper.v1 import schemes_pb2 as pb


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


class Action(NamedTuple):
    type: str
    target: int = 0
    for_ally: bool = False
    grants: str = ""
    subjects: tuple[int, ...] = ()

    @classmethod
    def of(cls, message: pb.SchemesAction) -> "Action":
        return cls(message.type, message.target, message.for_ally, message.grants, tuple(message.subjects))

    def message(self) -> pb.SchemesAction:
        return pb.SchemesAction(**self._asdict())

    @property
    def role(self) -> Role:
        return ROLES[self.type]

    @property
    def enemy(self) -> int:
        """Whom it is used against, if anyone."""
        return 0 if self.for_ally else self.target


class Offer(NamedTuple):
    seat: int
    opening: str
    target: int = 0
    power: str = ""

    @classmethod
    def of(cls, message: pb.SchemesOffer) -> "Offer":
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
    subject: int
    user: int
    power: str
    type: str
    level: int


class Resolved(NamedTuple):
    seat: int
    action: Action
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
