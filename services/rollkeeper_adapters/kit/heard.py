"""What a platform hands to the kit."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from rollkeeper.v1.gateway_pb2 import Mention, Reply
from rollkeeper_adapters.kit.posts import Post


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
