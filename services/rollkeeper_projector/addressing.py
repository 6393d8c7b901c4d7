"""From a command's posts to the feeds' messages: who gets each, and what their adapter needs beside it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from rollkeeper.dice.scheme import sha256
from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.events import Event
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.table import Member, Room
from rollkeeper.engine.text.narration import Post
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.v1.message_pb2 import PRIORITY_PROMPT, PRIORITY_RESULT, Message
from rollkeeper.v1.table_pb2 import TableCommand


def addressed(
    game: AnyGame, table: AnyTable, command: Event, version: int, posts: Sequence[Post]
) -> Iterator[Outgoing]:
    """`table` and `version` are as they stand after the command."""
    sent = command.body
    talk = sent.tell_team if type(sent) is TableCommand and sent.HasField("tell_team") else None
    about = table.code, version, table.community
    # Those who are told the same share a message.
    distinct = {id(message): message for _, message in posts}
    serialised = {key: message.SerializeToString() for key, message in distinct.items()}
    for part, (to, message) in enumerate(posts):
        data = serialised[id(message)]
        if isinstance(to, Room):
            yield Outgoing(to.adapter, *about, to.id, True, data, to not in table.rooms)
        elif to == SPECTATOR:
            is_last = table.over and all(later.to != SPECTATOR for later in posts[part + 1 :])
            told_apart = [post.to for post in posts]
            for room in table.rooms:
                if room not in told_apart:
                    yield Outgoing(room.adapter, *about, room.id, True, data, is_last)
            if table.remote:
                copy = _for_remote_players(message)
                for member in (seat.member for seat in table.seats if not seat.modkilled):
                    if member.person in table.remote:
                        yield Outgoing(member.adapter, *about, member.person, False, copy)
        else:
            member = to if isinstance(to, Member) else table.seat(to).member
            team, members, text, in_channel = "", "", "", False
            if isinstance(to, int) and game.lasting_teams and not member.bot:
                if talk or message.priority == PRIORITY_PROMPT:
                    mates = tuple([table.seat(seat).member for seat in game.team(table, to)])
                    team, members = _team(table.code, mates, member.adapter)
                if talk:
                    text, in_channel = talk.text.id, talk.channel == member.adapter
            home = _home(table, member.adapter)
            yield Outgoing(
                member.adapter, *about, member.person, False, data, False, home, team, members, text, in_channel
            )


def _for_remote_players(message: Message) -> bytes:
    """Copy a room's message as plain news, so that it neither replaces a player's own prompt nor passes for one."""
    priority = min(message.priority, PRIORITY_RESULT)
    return Message(spans=message.spans, priority=priority, board=message.board).SerializeToString()


def _home(table: AnyTable, adapter: str) -> str:
    for room in table.rooms:
        if room.adapter == adapter:
            return room.id
    return ""


@lru_cache(maxsize=4096)
def _team(code: str, mates: tuple[Member, ...], adapter: str) -> tuple[str, str]:
    """Its id, and those of its people whom the adapter reaches."""
    people = sorted((each.person, each.adapter) for each in mates if each.person and not each.bot)
    team = sha256(" ".join([code, *(person for person, _ in people)]).encode()).hex()[:16]
    return team, " ".join(person for person, theirs in people if theirs == adapter)
