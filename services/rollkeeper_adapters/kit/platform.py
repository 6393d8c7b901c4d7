"""What a chat platform supplies to the kit."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection, Sequence
from typing import ClassVar, Final, NamedTuple, Protocol

from rollkeeper_adapters.kit import flood
from rollkeeper_adapters.kit.config import Config, Setting
from rollkeeper_adapters.kit.heard import Heard
from rollkeeper_adapters.kit.notes import Notes
from rollkeeper_adapters.kit.posts import Limits, Piece, Post, To

# The reason for which the kit tells a player, in the room, that they cannot be reached.
PRIVATE_MESSAGES_CLOSED: Final = "private_messages_closed"


class Disconnected(Exception):
    """The platform is out of reach for now. The kit tries again, for as long as it takes."""


class SlowDown(Exception):
    """The platform refused a post for its rate. The kit sends it again after the wait."""

    def __init__(self, seconds: float, *, everywhere: bool = False) -> None:
        super().__init__(f"wait {seconds} s")
        self.seconds = seconds
        self.everywhere = everywhere


class Undeliverable(Exception):
    """The platform will not take this, however often it is sent. The reason is a code, such as `not_in_room`."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Finding(NamedTuple):
    """One line of `rollkeeper doctor`."""

    fact: str
    # Empty if all is well.
    cure: str = ""
    # Games can be played without it.
    optional: bool = False


class Ears(Protocol):
    """Where a platform puts what it receives."""

    def connected(self) -> None:
        """Posts can be sent from now until `listen` ends."""

    def caught_up(self, through: int | None = None) -> None:
        """All that was said before this time has been heard. With None, so is the rest, as soon as it is said."""

    def hear(self, heard: Heard) -> None:
        """Takes any line, command or not. Never waits."""

    def turned_away(self, account: str) -> None:
        """The account has refused private posts that were already sent, as by declining an invitation."""

    async def settled(self) -> None:
        """Waits until the referee has answered all that has been heard so far. Move a cursor only after this."""

    def now(self) -> int:
        """The referee's time, in microseconds."""


class TeamChannels(ABC):
    """A private place for each team. Without these, or if one cannot be made, talk is relayed in private."""

    @abstractmethod
    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        """Makes a channel for the accounts, who play in that room, and gives its address. Raises as `send` does."""

    @abstractmethod
    async def present(self, address: str) -> Collection[str]:
        """The accounts that would read a post there now. The others are sent the talk in private."""

    @abstractmethod
    async def close(self, address: str) -> None: ...

    async def lets_in(self, account: str, room: str) -> bool:
        """Whether the account's rank lets it read any team's channel of that room. Its opponents then get none."""
        return False


class Platform(ABC):
    """Publish a subclass under the entry point group `rollkeeper.platforms`."""

    title: ClassVar[str]
    # Its keys in the settings file, besides `rooms` and `staff`, in the order that `rollkeeper init` asks for them.
    settings: ClassVar[tuple[Setting, ...]]
    # How `rollkeeper init` asks for `rooms`, such as "Channels, such as #games".
    rooms_question: ClassVar[str]
    # What a player whose private messages are closed should do, as a sentence.
    opening_private: str
    # A platform that is polled is heard this late at worst.
    lag_seconds: float = 0
    # After a burst, each person may send one line in this many microseconds.
    line_interval: int = flood.EACH
    teams: TeamChannels | None = None

    def __init__(self, config: Config, notes: Notes) -> None:
        self.config = config
        self.notes = notes

    @abstractmethod
    async def listen(self, ears: Ears) -> None:
        """Connects, and passes on what is said until it is cancelled or the connection ends.

        The kit calls it again after any exception but a SetupError, such as for a wrong token.
        """

    @abstractmethod
    def limits(self, to: To) -> Limits: ...

    @abstractmethod
    def size(self, pieces: Sequence[Piece], to: To) -> int:
        """Of a post with these pieces, once marked up, in the unit of `Limits.size`."""

    @abstractmethod
    async def send(self, post: Post) -> None:
        """Returns once the platform has it. Raises Disconnected, SlowDown or Undeliverable."""

    @abstractmethod
    def check(self) -> AsyncIterator[Finding]:
        """Tries the credentials, and each room and permission. It posts nothing, and upsets no running adapter."""
