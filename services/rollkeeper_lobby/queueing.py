"""Deciding `queue`, and keeping the alarm that passes its turns on."""

from rollkeeper.engine.names.labels import label_for
from rollkeeper.engine.names.matching import Names
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command, label_of, quote
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.deadlines import Deadline
from rollkeeper.v1.bus_pb2 import UseQueue
from rollkeeper.v1.lobby_pb2 import QueueChanged as Queue
from rollkeeper_lobby import host_queue, taking
from rollkeeper_lobby.draft import Draft
from rollkeeper_lobby.rooms import RoomState


async def use(draft: Draft, room: RoomState) -> None:
    queue, asked, who = room.queue, draft.command.use_queue, draft.command.sender
    match asked.action:
        case UseQueue.ACTION_JOIN:
            label = label_for(who.name, await _labels(draft, queue))
            name_id, taken = (
                draft.keep_name(draft.command.stream, who.person, label),
                await taking.is_taken(draft, room),
            )
            draft.events.append(host_queue.join(queue, who, name_id, asked.community, room_is_taken=taken))
        case UseQueue.ACTION_LEAVE:
            if not (place := host_queue.place_of(queue, who)):
                raise Refusal("not_queued", "You are not in this room's queue.")
            draft.events.append(host_queue.drop(queue, place, Queue.CAUSE_LEFT, draft.now))
        case UseQueue.ACTION_REMOVE:
            draft.require_staff("take someone else off the queue")
            draft.events.append(host_queue.drop(queue, await _named(draft, queue), Queue.CAUSE_REMOVED, draft.now))
        case UseQueue.ACTION_CLEAR:
            draft.require_staff("clear the queue")
            if not queue.people:
                raise Refusal("not_queued", "The queue is already empty.")
            draft.events.append(host_queue.clear(queue))
        case _:
            draft.say(host_queue.show(queue))


async def advance(draft: Draft, room: RoomState) -> None:
    if not await taking.is_taken(draft, room):
        draft.events += host_queue.advance(room.queue, max(draft.now, draft.command.advance_queue_at_us))


def alarm(queue: Queue, now: int) -> Deadline | None:
    """The timer holds it back while the room has a game, and a turn's end until the room's adapter is there."""
    if not queue.people:
        return None
    due_at = queue.turn_ends_at_us or now
    return Deadline(0, now, due_at, due_at, (queue.adapter,) if queue.turn_ends_at_us else ())


async def _named(draft: Draft, queue: Queue) -> int:
    typed = draft.command.use_queue.name
    mentioned = (host_queue.place_of(queue, mention.who) for mention in draft.command.mentions)
    try:
        return next(filter(None, mentioned), 0) or Names(await _labels(draft, queue)).find(typed)
    except Refusal as unclear:
        cure: Words = [command("queue"), " gives each a number, such as #1."]
        raise Refusal(unclear.code, quote(typed), " is not the name of one person in the queue. ", cure) from None


async def _labels(draft: Draft, queue: Queue) -> list[str]:
    labels = await words.labels_by_id(draft.connection, [each.name_id for each in queue.people])
    return [label_of(each.name_id, labels) for each in queue.people]
