"""One command's ruling, while it is being worked out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from google.protobuf.message import Message as Proto
from msgspec.structs import replace

from rollkeeper.dice.roller import Dice, Roller, Why
from rollkeeper.dice.scheme import salt_of
from rollkeeper.durations import SECOND
from rollkeeper.engine.audience import EVERYONE, NOBODY, Audience
from rollkeeper.engine.events import Event
from rollkeeper.engine.evolve import evolve
from rollkeeper.engine.game import Game
from rollkeeper.engine.table import S, Table
from rollkeeper.v1 import table_pb2 as pb
from rollkeeper.v1.dice_pb2 import Roll, SaltFixed

T = TypeVar("T")


class Step(Generic[S]):
    """Collects events, folding each into `table` at once, so that rules read in the order of play."""

    def __init__(self, game: Game[S], table: Table[S], dice: Dice, now: int) -> None:
        self.game = game
        self.table = table
        self.dice = dice
        self.now = now
        self.events: list[Event] = []
        self._roller: Roller | None = None
        self._first_roll_at = 0

    def record(self, body: Proto, to: Audience = NOBODY) -> None:
        event = Event(body, to, self.now)
        self.events.append(event)
        self.table = evolve(self.game, self.table, event)

    def announce(self, body: Proto) -> None:
        self.record(body, EVERYONE)

    def open_phase(self, name: str, *, round_number: int, seconds: int) -> None:
        number, due_at = self.table.phase.number + 1, self.now + seconds * SECOND
        self.announce(pb.PhaseOpened(number=number, name=name, round=round_number, due_at_us=due_at))

    def end(self, winners: Iterable[int]) -> None:
        self.announce(pb.Ended(winners=sorted(winners)))

    def pay(self, coins: Mapping[int, int]) -> None:
        """Into each seat's wallet. Once, just before the end."""
        paid = pb.Paid(community=self.table.community)
        for seat in sorted(seat for seat in coins if coins[seat]):
            who = self.table.seat(seat).member
            person = pb.Person(id=who.person, name_id=who.name_id, adapter=who.adapter, bot=who.bot)
            paid.shares.add(seat=seat, person=person, coins=coins[seat])
        if paid.shares:
            self.announce(paid)

    def roll(self, sides: int, why: Why, seat: int = 0) -> Roll:
        """One die, rolled by a seat or by the table. Every roll is public at once."""
        return self._ready_roller().roll(sides, why, seat, self.table.seat(seat).member.name_id if seat else "")

    def roll_salted(self, count: int, sides: int, why: Why, salt: bytes) -> None:
        """All of a command's dice, from a chain that is salted per message."""
        roller = self._ready_roller(salt)
        for _ in range(count):
            roller.roll(sides, why)

    def pick(self, items: Sequence[T], count: int, why: Why, seats: Callable[[T], Iterable[int]]) -> list[T]:
        """`count` of the items, in random order. `seats` says whom an item stands for."""
        count = min(count, len(items))
        return self._ready_roller().pick(items, count, why, seats) if count and len(items) > 1 else list(items[:count])

    def shuffle(self, items: Sequence[T], why: Why, seats: Callable[[T], Iterable[int]]) -> list[T]:
        return self.pick(items, len(items), why, seats)

    def fix_salt(self) -> None:
        luck = self.table.dice.luck
        self.announce(SaltFixed(luck=luck, salt=salt_of(luck)))

    @property
    def rolled(self) -> bool:
        return self._roller is not None

    def reveal_dice(self) -> None:
        """Logs the link and all its rolls, ahead of the first event that depends on them."""
        if self._roller is not None:
            self.announce(self._roller.record)
            self.events.insert(self._first_roll_at, self.events.pop())

    def _ready_roller(self, salt: bytes = b"") -> Roller:
        if self._roller is None:
            # After a restore, the fresh chain gathers luck until it is needed.
            if (chain := self.table.dice.current) and chain.used == chain.length and self.table.dice.upcoming:
                self.fix_salt()
            state = self.table.dice
            if state.current is None:
                raise RuntimeError("dice cannot be rolled before the start")
            self._roller = self.dice.roller(replace(state.current, salt=salt or state.current.salt), state.rolls)
            self._first_roll_at = len(self.events)
        return self._roller
