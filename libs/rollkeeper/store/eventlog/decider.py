"""What a service supplies to the writer."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import Final, Generic, Protocol, TypeAlias, TypeVar

from msgspec import Struct, field

from rollkeeper.commands.draft import Deadline
from rollkeeper.engine.events import Event
from rollkeeper.engine.reader import Name, Text
from rollkeeper.engine.refusal import Refusal
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.tables import Saved
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import CharacterFault, Reply

S = TypeVar("S")
Write: TypeAlias = Callable[[Connection], Awaitable[None]]

FAILED: Final = Refusal("failed", "Something broke on my side, so that changed nothing. The operator's log has it.")


class Stream(Struct, Generic[S], frozen=True):
    state: S
    version: int
    head: bytes


class Decided(Struct, Generic[S], frozen=True):
    """An answer, and all that must be committed before it is given. Rows are keyed by a game's code."""

    state: S
    reply: Reply
    events: Sequence[Event] = ()
    names: Sequence[tuple[str, Name]] = ()
    texts: Sequence[tuple[str, Text]] = ()
    deadlines: Mapping[str, Deadline | None] = field(default_factory=dict)
    snapshots: Sequence[Saved] = ()
    new_codes: Sequence[str] = ()
    # None deletes a pending entry.
    entries: Mapping[bytes, Command | None] = field(default_factory=dict)
    faults: Sequence[CharacterFault] = ()
    # Any other changes to tables. They are made after all of the batch's rows are in.
    writes: Sequence[Write] = ()
    # For other streams of the same log, which must not refuse them. They go just ahead of it, in the same commit.
    alongside: Sequence[Command] = ()
    # For the same stream. It is decided first, and then this command is decided again.
    prerequisite: Command | None = None


class Decider(Protocol[S]):
    async def load(self, connection: Connection, streams: Collection[str]) -> Mapping[str, Stream[S]]: ...

    async def decide(self, connection: Connection, stream: Stream[S], command: Command, now: int) -> Decided[S]:
        """May read, but never writes: it is called again if the batch does not commit."""
