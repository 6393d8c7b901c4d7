"""What a game supplies to the engine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeAlias

from google.protobuf.message import Message as Proto

from rollkeeper.engine.audience import Audience
from rollkeeper.engine.names import Names
from rollkeeper.engine.options import Option
from rollkeeper.engine.rulebook import Rulebook
from rollkeeper.engine.table import S, Stage, Table
from rollkeeper.messages import Words
from rollkeeper.v1.gateway_pb2 import GameView

if TYPE_CHECKING:
    from rollkeeper.engine.step import Step


class OrderForm(NamedTuple):
    """One kind of order: its message type, the words that begin it, and its help."""

    message: type[Proto]
    # Each is one word or two, in lower case.
    verbs: tuple[str, ...]
    usage: str
    summary: str
    # A later order replaces an earlier one in the same slot (G-6).
    slot: str = "order"


@dataclass(frozen=True, kw_only=True)
class Game(Generic[S]):
    """A game, as pure functions of a `Table` whose `play` is the game's own immutable state, `S`.

    Publish an instance under the entry point group `rollkeeper.games`. An `int` here is a seat's number.
    """

    id: str
    title: str
    summary: str
    credit: str
    # Raise this whenever a recorded command could now give other events.
    rules_version: int
    rulebook: Rulebook
    players: range
    options: tuple[Option, ...]
    orders: tuple[OrderForm, ...]

    # State. `blank` is the state before the start; msgspec must be able to encode it.
    blank: S
    # The next state after any event, the engine's included. Never rolls, and reads every version for ever.
    evolve: Callable[[Table[S], Proto], S]
    # The next state after an accepted order.
    take_order: Callable[[Table[S], int, Proto], S]

    # Rulings. Each that is given a step leaves it with the game ended or a phase open.
    begin: Callable[["Step[S]"], None]
    # Who may see this order. Raises a Refusal if it is illegal.
    check_order: Callable[[Table[S], int, Proto], Audience]
    resolve: Callable[["Step[S]"], None]
    # Called at once after a modkill. May end the game, or abandon the phase by opening another (G-11).
    after_modkill: Callable[["Step[S]"], None]

    # Facts. All but `missed` are shown to everyone.
    awaited: Callable[[Table[S]], Iterable[int]]
    eliminated: Callable[[Table[S]], Iterable[int]]
    # Who has missed the round if the phase closes now, or None if it ends no round (G-10).
    missed: Callable[[Table[S]], frozenset[int] | None]
    # Who shares a private channel with a seat, itself included.
    team: Callable[[Table[S], int], Iterable[int]]

    # Words. `read` is given the kind of order, and whatever followed its verb.
    read: Callable[[OrderForm, str, Names], Proto]
    # An order as it would be typed.
    spell: Callable[[Proto], Words]
    # What an order means, told to the seat that gave it (G-5).
    acknowledge: Callable[[Table[S], int, Proto], Words]
    # An event, told to its audience, given the table before it. Nothing leaves it to the engine.
    narrate: Callable[[Table[S], Proto], Words]
    # What the phase asks of a seat or, for SPECTATOR, of the room.
    prompt: Callable[[Table[S], int], Words]

    # What one seat, or a SPECTATOR, may know and do.
    view: Callable[[Table[S], int], Proto]
    # The game's part of `status`.
    describe: Callable[[GameView], Words]
    given: Callable[[Table[S], int], Sequence[Proto]]
    choices: Callable[[Table[S], int], Sequence[Proto]]
    # The orders that a bot gives, in turn, when it is awaited.
    bot: Callable[[GameView, Random], Sequence[Proto]]

    # The game's own keys in a scenario's result. Seats are given as `name(seat)`.
    result: Callable[[Table[S], Callable[[int], str]], Mapping[str, object]]

    def out(self, table: Table[S]) -> frozenset[int]:
        return table.modkilled.union(self.eliminated(table))

    def waiting_for(self, table: Table[S]) -> list[int]:
        return sorted(self.awaited(table)) if table.stage is Stage.PLAYING and not table.quarantined else []

    def form_of(self, order: Proto) -> OrderForm | None:
        return next((form for form in self.orders if isinstance(order, form.message)), None)

    def form_for(self, verb: str) -> OrderForm | None:
        """The kind of order that can begin with this word."""
        starts = ((words.split()[0], form) for form in self.orders for words in form.verbs)
        return next((form for first, form in starts if first == verb.casefold()), None)

    def new_table(self) -> Table[S]:
        return Table(play=self.blank)


AnyGame: TypeAlias = Game[Any]
AnyTable: TypeAlias = Table[Any]
