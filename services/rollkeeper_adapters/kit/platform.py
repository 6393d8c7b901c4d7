"""The interface between the kit and a chat platform."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import ClassVar, Final, NamedTuple, Protocol, TypeVar

from rollkeeper.durations import SECOND
from rollkeeper.runtime.settings import SetupError
from rollkeeper.v1.gateway_pb2 import Mention, Reply
from rollkeeper_adapters.kit.notes import Notes
from rollkeeper_adapters.kit.posts import Limits, Piece, Post, To

T = TypeVar("T")

# The reason for which the kit tells a player, in the room, that they cannot be reached.
PRIVATE_MESSAGES_CLOSED: Final = "private_messages_closed"


class Setting(NamedTuple):
    name: str
    question: str
    # With None, it must be given. `rollkeeper init` asks only for those, and for the ones marked `asked`.
    default: str | None = None
    # It is never in the file, but in the variable ROLLKEEPER_<ADAPTER>_<NAME>.
    secret: bool = False
    asked: bool = False


MOVED_FROM: Final = Setting("moved_from", "The server's former address, if it moved with its accounts", default="")


@dataclass(frozen=True, kw_only=True)
class Config:
    name: str
    community: str
    # Games can be played in these at once. Staff can `enable` others.
    rooms: Sequence[str]
    # Accounts that are staff, whatever their rank.
    staff: Sequence[str] = ()
    # Every one of the platform's settings, with defaults and secrets filled in.
    values: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __getitem__(self, name: str) -> str:
        return self.values[name]

    def variable(self, name: str) -> str:
        """Return the name of the environment variable that holds a secret setting."""
        return f"ROLLKEEPER_{self.name}_{name}".upper().replace("-", "_")


@dataclass(frozen=True, kw_only=True)
class Heard:
    """One line, button or slash command from a person."""

    # The same whenever the platform sends this again, and different for anything else.
    id: str
    # The platform's stable id for the sender, never a nickname.
    account: str
    name: str
    # For an adapter that serves several. Its accounts and rooms must then differ between them.
    community: str = ""
    text: str = ""
    # In place of `text`: a button's `Key.data`.
    pressed: str = ""
    # The room or team channel where it was said or, with `private`, the room that it is about.
    room: str = ""
    # Nobody else read it. Buttons and slash commands are private, even in a room.
    private: bool = False
    # It is plainly meant for the referee, as Telegram's /join is, so it needs no prefix even in a room.
    addressed: bool = False
    # The game that it is about, where the place says so.
    game: str = ""
    # The platform's time for it, in microseconds. It matters for what was said while the adapter was away.
    at: int = 0
    # The adapter made the id up, so it is no source of luck.
    minted: bool = False
    mentions: Sequence[Mention] = ()
    # Only from the community's own server or listed rooms, since anyone is the admin of a room that they made.
    staff: bool = False
    roles: Sequence[str] = ()
    # Whether the settings list the room, where that is not simply `room in config.rooms`.
    listed: bool | None = None
    # Comes back on the reply's post.
    reply_to: str = ""
    # A way to answer the sender alone, such as an ephemeral message. It is called at least once, and is not paced.
    answer: Callable[[Post], Awaitable[None]] | None = None
    # For a platform that shows messages as they are: it is given the reply, and nothing is posted.
    take_reply: Callable[[Reply], None] | None = None
    # Is shown the referee's answer, which is posted as usual. It is called before `Ears.settled` returns.
    on_reply: Callable[[Reply], None] | None = None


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
    """The receiver to which a platform reports what it hears."""

    def connected(self) -> None:
        """Report that posts can be sent, from now until `listen` ends."""

    def caught_up(self, through: int | None = None) -> None:
        """Report that all said before this time has been heard. None means that the rest is heard as it is said."""

    def hear(self, heard: Heard) -> None:
        """Pass on any line, command or not. This never waits."""

    def turned_away(self, account: str) -> None:
        """Report that the account has refused private posts already sent, as by declining an invitation."""

    async def settled(self) -> None:
        """Wait until the referee has answered all that has been heard so far. Move a cursor only after this."""

    def now(self) -> int:
        """Return the referee's time, in microseconds."""


class TeamChannels(ABC):
    """A private place for each team. Without these, or if one cannot be made, talk is relayed in private."""

    @abstractmethod
    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        """Make a channel for the accounts, who play in that room, and return its address. Raise as `send` does."""

    @abstractmethod
    async def present(self, address: str) -> Collection[str]:
        """Return the accounts that would read a post there now. The others are sent the talk in private."""

    @abstractmethod
    async def close(self, address: str) -> None: ...

    async def lets_in(self, account: str, room: str) -> bool:
        """Whether the account's rank lets it read any team's channel of that room. Its opponents then get none."""
        return False


class Platform(ABC):
    """A chat platform. Publish a subclass under the entry point group `rollkeeper.platforms`."""

    title: ClassVar[str]
    # Its keys in the settings file, besides `rooms` and `staff`, in the order that `rollkeeper init` asks for them.
    settings: ClassVar[tuple[Setting, ...]]
    # How `rollkeeper init` asks for `rooms`, such as "Channels, such as #games".
    rooms_question: ClassVar[str]
    # The key with its server's address, if account ids hold only on that server. Add a setting `moved_from` too.
    server_setting: ClassVar[str] = ""
    # What a player whose private messages are closed should do, as a sentence.
    opening_private: str
    # A platform that is polled is heard this late at worst.
    lag_seconds: float = 0
    # After a burst, each person may send one line in this many microseconds.
    line_interval: int = 2 * SECOND
    teams: TeamChannels | None = None

    def __init__(self, config: Config, notes: Notes) -> None:
        self.config = config
        self.notes = notes

    @abstractmethod
    async def listen(self, ears: Ears) -> None:
        """Connect, and pass on what is said until cancelled or disconnected.

        The kit calls it again after any exception but a SetupError, such as for a wrong token.
        """

    @abstractmethod
    def limits(self, to: To) -> Limits: ...

    @abstractmethod
    def size(self, pieces: Sequence[Piece], to: To) -> int:
        """Measure a post with these pieces, once marked up, in the unit of `Limits.size`."""

    @abstractmethod
    async def send(self, post: Post) -> None:
        """Send a post, and return once the platform has it. Raise Disconnected, SlowDown or Undeliverable."""

    @abstractmethod
    def check(self) -> AsyncIterator[Finding]:
        """Try the credentials, and each room and permission, without posting or disturbing a running adapter."""


def positive_number(config: Config, name: str, most: float = 1e9) -> float:
    """Read a numeric setting, or raise SetupError."""
    with suppress(ValueError):
        if 0 < (number := float(config[name])) <= most:
            return number
    raise SetupError(f"`{name}` in [adapters.{config.name}] must be a number above 0 and at most {most:,.0f}.")


async def retry_after_slow_down(call: Callable[[], Awaitable[T]]) -> T:
    """Make a call, waiting and repeating it for as long as it raises SlowDown."""
    while True:
        try:
            return await call()
        except SlowDown as refusal:
            await asyncio.sleep(refusal.seconds)
