"""What a service supplies to the writer."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Final, Generic, Protocol, TypeAlias, TypeVar

from msgspec import Struct

from rollkeeper.engine.decision import Decision
from rollkeeper.engine.refusal import Refusal
from rollkeeper.store.database import Connection
from rollkeeper.v1.bus_pb2 import Command

S = TypeVar("S")
Write: TypeAlias = Callable[[Connection], Awaitable[None]]

FAILED: Final = Refusal("failed", "Something broke on my side, so that changed nothing. The operator's log has it.")


class Stream(Struct, Generic[S], frozen=True):
    state: S
    version: int
    head: bytes


class Decider(Protocol[S]):
    async def load(self, connection: Connection, streams: Collection[str]) -> Mapping[str, Stream[S]]: ...

    async def decide(self, connection: Connection, stream: Stream[S], command: Command, now: int) -> Decision[S]:
        """Decide one command. It may read but must not write, because it is called again if the batch fails."""
