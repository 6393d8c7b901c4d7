"""Making messages that say who sits in each seat that they name, since seats can change hands later."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from rollkeeper.engine.game import AnyTable
from rollkeeper.engine.table import Seat
from rollkeeper.messages import Words, flatten, players_in
from rollkeeper.v1.message_pb2 import Message, Player, Span


class Deferred(Sequence[str | Span]):
    """Words that are worked out only if they are read. A room is often told of an event in other words than its own."""

    __slots__ = ("_arguments", "_tell", "_words")

    def __init__(self, tell: Callable[..., Sequence[str | Span]], *arguments: object) -> None:
        self._tell, self._arguments = tell, arguments
        self._words: Sequence[str | Span] | None = None

    def __len__(self) -> int:
        return len(self._told())

    def __iter__(self) -> Iterator[str | Span]:
        return iter(self._told())

    def __getitem__(self, index: Any) -> Any:
        return self._told()[index]

    def _told(self) -> Sequence[str | Span]:
        if self._words is None:
            self._words = self._tell(*self._arguments)
        return self._words


def compose(words: Words, table: AnyTable) -> Message:
    return Message.FromString(written(words, table))


def written(words: Words, table: AnyTable) -> bytes:
    """Serialise a message of these words.

    Serialised messages merge when they are joined, which is far quicker than copying spans in one by one.
    """
    pieces, seats = [], table.seats
    for part in flatten(words):
        if type(part) is not Span:
            pieces.append(_text(part))
        elif part.HasField("player") and (name_id := _sitter(who := part.player, seats)):
            pieces.append(_player(who.seat, name_id))
        else:
            pieces.append(_alone(part))
    return b"".join(pieces)


def named_as_at(table: AnyTable, words: Words, at_last: AnyTable) -> Sequence[str | Span]:
    """Name the seats now if one changes hands later in the same command."""
    return flatten(words) if table.seats is at_last.seats else compose(words, table).spans[:]


def bind(message: Message, table: AnyTable) -> Message:
    """Add the name id of each seat's player to a message that was made without a table."""
    for player in players_in(message):
        player.name_id = player.name_id or _sitter(player, table.seats)
    return message


def _sitter(player: Player, seats: Sequence[Seat]) -> str:
    seat = player.seat
    return seats[seat - 1].member.name_id if 0 < seat <= len(seats) and not player.name_id else ""


@lru_cache(maxsize=4096)
def _text(text: str) -> bytes:
    return _alone(Span(text=text))


@lru_cache(maxsize=16384)
def _player(seat: int, name_id: str) -> bytes:
    return _alone(Span(player=Player(seat=seat, name_id=name_id)))


def _alone(span: Span) -> bytes:
    """Serialise a message of one span. A short field is its tag, one byte of length, and its bytes."""
    data = span.SerializeToString()
    return b"\n%c%b" % (len(data), data) if len(data) < 128 else Message(spans=[span]).SerializeToString()
