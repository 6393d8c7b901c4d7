"""The result of deciding a command, from the engine to the writer."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Final, Generic, NamedTuple

from msgspec import Struct, field

from rollkeeper.engine.events import Event
from rollkeeper.engine.reader import Name, StoredText
from rollkeeper.engine.snapshot import Saved
from rollkeeper.engine.table import S
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, CharacterFault, Reply

# Shared, so it is never changed.
_ACCEPTED: Final = Reply(status=STATUS_ACCEPTED)


class Deadline(NamedTuple):
    phase: int
    opened_at: int
    due_at: int
    wake_at: int
    adapters: tuple[str, ...]


class Decision(Struct, Generic[S], frozen=True):
    """The state after a command, its reply, and all that must be committed before the reply is given."""

    state: S
    reply: Reply = _ACCEPTED
    # In a game: the command first, then what it caused.
    events: Sequence[Event] = ()
    # For the erasable tables, each with the game's code or the stream that cites it.
    names: Sequence[tuple[str, Name]] = ()
    texts: Sequence[tuple[str, StoredText]] = ()
    deadlines: Mapping[str, Deadline | None] = field(default_factory=dict)
    snapshots: Sequence[Saved] = ()
    new_codes: Sequence[str] = ()
    # None deletes a pending entry.
    entries: Mapping[bytes, Command | None] = field(default_factory=dict)
    faults: Sequence[CharacterFault] = ()
    # Other changes to tables. Each is given the writer's connection, after all of the batch's rows are in.
    writes: Sequence[Callable[[Any], Awaitable[None]]] = ()
    # For other streams of the same log, which must not refuse them. They go just ahead of it, in the same commit.
    alongside: Sequence[Command] = ()
    # For the same stream. It is decided first, and then this command is decided again.
    prerequisite: Command | None = None
