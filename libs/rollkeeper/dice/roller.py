"""The dice of one command."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from rollkeeper.dice import scheme
from rollkeeper.dice.state import Chain
from rollkeeper.v1.dice_pb2 import BeaconRound, ChainCommitted, DiceRolled, Roll, SecretDrawn

T = TypeVar("T")


class Why(NamedTuple):
    """What a roll is for, and the rule that calls for it."""

    purpose: str
    rule: str


class Roller:
    """Rolls from one link, and keeps the record of it."""

    def __init__(self, chain: Chain, link: bytes, rolls_before: int) -> None:
        self.record = DiceRolled(link_index=chain.used + 1, link=link, salt=chain.salt if chain.per_message else b"")
        self._add_roll = self.record.rolls.add
        self._link = link
        self._salt = chain.salt
        self._number = rolls_before

    def mix_in(self, published: BeaconRound) -> None:
        """Make every face depend on a beacon's round too."""
        self.record.beacon.CopyFrom(published)
        self._salt += published.signature

    def roll(self, sides: int, why: Why, seat: int = 0, name_id: str = "") -> Roll:
        """Roll one die. Only a scenario's scripted dice need `name_id`."""
        self._number += 1
        face = scheme.face(self._link, self._salt, self._number, sides)
        return self._add_roll(
            number=self._number, sides=sides, face=face, seat=seat, purpose=why.purpose, rule=why.rule
        )

    def pick(self, items: Sequence[T], count: int, why: Why, seats: Callable[[T], Iterable[int]]) -> list[T]:
        """Draw items one at a time, each by a die with a side for every item left (G-2).

        `seats` says whom an item stands for. Only a scenario's scripted order needs it.
        """
        left = list(items)
        return [left.pop(self.roll(len(left), why).face - 1 if len(left) > 1 else 0) for _ in range(count)]


class Dice(Protocol):
    """A source of chains: a key in play, the record in an audit, a script in a scenario."""

    def new_chain(self) -> ChainCommitted: ...

    def new_secret(self) -> SecretDrawn: ...

    def roller(self, chain: Chain, rolls_before: int) -> Roller:
        """Return a roller for the chain's next link."""
