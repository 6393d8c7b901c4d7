"""Other rooms following a game."""

from typing import Final

from rollkeeper.engine.game import Step
from rollkeeper.engine.handlers.guards import require_host, require_live
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.table import S, Table
from rollkeeper.messages import Words, command
from rollkeeper.v1 import table_pb2 as pb

# With the one in which it was hosted.
MOST_ROOMS: Final = 8


def share(step: Step[S], sent: pb.TableCommand) -> None:
    require_host(step.table, sent, "share it")
    step.announce(pb.Shared())


def follow(step: Step[S], sent: pb.TableCommand) -> None:
    table, asked = step.table, sent.follow
    if asked.claim and not _is_unanswered(table, asked.room, asked.claim):
        raise Refusal("stale", "That room has had its answer.")
    # A refusal would leave no trace, and the room would wait for the game to end.
    if asked.claim and len(table.rooms) >= MOST_ROOMS:
        step.announce(pb.RoomTurnedAway(follow=asked))
        return
    require_followable(table, asked.room)
    step.announce(pb.RoomFollowed(follow=asked))


def unfollow(step: Step[S], sent: pb.TableCommand) -> None:
    table = step.table
    room = table.room_with(sent.unfollow.room)
    if room is None:
        raise Refusal("no_room", "Say ", command("unshare"), f" in a room that follows {table.code}.")
    if room.id == table.room:
        raise Refusal("not_following", f"{table.code} is this room's own game. ", command("abort"), " ends it.")
    if sent.actor not in (room.sponsor, table.host.person) and not sent.staff:
        raise Refusal("not_host", f"Only whoever brought {table.code} here, its host or staff can take it away.")
    step.announce(pb.RoomLeft(room=room.id))


def require_followable(table: Table[S], room: str) -> None:
    require_live(table)
    if table.room_with(room):
        cure: Words = ["Say ", command(f"share {table.code}"), " in another."]
        raise Refusal("already_following", f"This room already has {table.code}. ", cure)
    if not table.followable:
        who = "Staff" if table.campaign else "Its host"
        raise Refusal("not_shared", f"Game {table.code} is not shared. {who} must first say ", command("share"), ".")
    if len(table.rooms) >= MOST_ROOMS:
        raise Refusal("full", too_many_rooms(table))


def too_many_rooms(table: Table[S]) -> Words:
    cause = f"Game {table.code} is already in {MOST_ROOMS} rooms, which is the limit. "
    return [cause, "Join it in one of those, or have one say ", command("unshare"), "."]


def holds(table: Table[S], room: str, claim: int) -> bool:
    """Whether a room that the lobby gave to this game is still taken."""
    on_its_way = _is_unanswered(table, room, claim) and not table.quarantined
    return not table.over and (on_its_way or table.room_with(room) is not None)


def _is_unanswered(table: Table[S], room: str, claim: int) -> bool:
    return table.claims.get(room, 0) < claim
