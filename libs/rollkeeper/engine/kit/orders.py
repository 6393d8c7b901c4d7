"""The types with which a game declares its orders, and with which its rulings receive them."""

from typing import Annotated, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

from msgspec import Struct

from rollkeeper.messages import Words, named

# Another player who is still in. A ruling is given the seat.
Target: TypeAlias = Annotated[int, "player"]
# The same, named by nickname.
NicknameTarget: TypeAlias = Annotated[int, "player by nickname"]


class Text(Struct, frozen=True):
    """A player's own words. The rules can show them and cannot read them, so that they can be erased."""

    id: str

    @property
    def words(self) -> Words:
        return named(self.id)


class Nickname(Text, frozen=True):
    """A text that cannot be mistaken for another player's name or nickname."""


class Order(Struct):
    """A kind of order. Its verb is the class's name in lower case, and its docstring is its help.

    A field is a `Target`, a `NicknameTarget`, an `Annotated[int, range(...)]`, a `Literal` of words, a `Text`
    or a `Nickname`.
    """

    # Other verbs that mean the same.
    aliases: ClassVar[tuple[str, ...]] = ()


OrderT = TypeVar("OrderT", bound=Order)


class Orders(dict[int, OrderT]):
    """A round's orders, by seat. Whoever gave none, or has been modkilled, is missing."""


class Turn(NamedTuple, Generic[OrderT]):
    """A turn's player and order. The order is None if they gave none, or have been modkilled."""

    seat: int
    order: OrderT | None
