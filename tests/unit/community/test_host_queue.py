import pytest

from rollkeeper.commands.facts import LABELS
from rollkeeper.community.host_queue import LONGEST_QUEUE, TURN, advance, drop, join, take_turn
from rollkeeper.community.room_state import RoomState
from rollkeeper.engine.refusal import Refusal
from rollkeeper.v1.bus_pb2 import Sender
from rollkeeper.v1.lobby_pb2 import QueueChanged as Queue
from tests.support.features import decided, handled


def queue_of(*people):
    queue = Queue()
    for person in people:
        queue = join(queue, Sender(person=person), person, "club", room_is_taken=True)
    return queue


def waiting(queue):
    return [each.id for each in queue.people]


def test_a_queue_is_bounded_takes_each_person_once_and_is_not_for_a_free_room():
    with pytest.raises(Refusal, match="full"):
        queue_of(*map(str, range(LONGEST_QUEUE + 1)))
    with pytest.raises(Refusal, match="already_queued"):
        join(queue_of("Ana"), Sender(person="Linked", former=["Ana"]), "", "club", room_is_taken=True)
    with pytest.raises(Refusal, match="room_free"):
        join(Queue(), Sender(person="Ana"), "", "club", room_is_taken=False)


def test_each_turn_lasts_its_time_and_then_passes_on_until_nobody_is_left():
    (first,) = advance(queue_of("Ana", "Bo"), 10)
    assert (first.new_turn, first.turn_ends_at_us, advance(first, 9 + TURN)) == (True, 10 + TURN, [])
    (second,) = advance(first, 10 + TURN)
    assert (waiting(second), second.new_turn, second.turn_ends_at_us) == (["Bo"], True, 10 + 2 * TURN)
    (last,) = advance(second, 10 + 2 * TURN)
    assert (waiting(last), last.new_turn, advance(last, 9 * TURN)) == ([], False, [])


def test_only_the_first_or_staff_take_the_room_and_whoever_does_leaves_the_queue():
    (queue,) = advance(queue_of("Ana", "Bo"), 10)
    for person in ("Bo", "Zed"):
        with pytest.raises(Refusal, match="not_your_turn"):
            take_turn(queue, Sender(person=person))
    takers = [Sender(person="Ana"), Sender(person="Bo", staff=True), Sender(person="Mod", staff=True)]
    after = [take_turn(queue, who)[0] for who in takers]
    assert [(waiting(each), each.turn_ends_at_us) for each in after] == [(["Bo"], 0), (["Ana"], 0), (["Ana", "Bo"], 0)]


def test_a_turn_starts_anew_only_when_its_holder_goes():
    (queue,) = advance(queue_of("Ana", "Bo", "Cy"), 10)
    assert drop(queue, 1, Queue.CAUSE_LEFT, 50).turn_ends_at_us == 50 + TURN
    assert drop(queue, 2, Queue.CAUSE_LEFT, 50).turn_ends_at_us == 10 + TURN
    assert join(queue, Sender(person="Dee"), "", "club", room_is_taken=False).turn_ends_at_us == 10 + TURN
    assert drop(queue_of("Ana", "Bo"), 1, Queue.CAUSE_LEFT, 50).turn_ends_at_us == 0


def test_a_letter_that_only_looks_like_join_in_capitals_is_refused():
    with pytest.raises(Refusal, match="bad_argument"):
        handled("queue jo\u0131n")


def test_staff_take_someone_off_the_queue_by_name():
    room, facts = RoomState(queue=queue_of("Ana", "Bo")), {LABELS: {"Ana": "Ana", "Bo": "Bo"}}
    (after,) = decided(room, "queue remove bo", "Mod", staff=True, facts=facts).events
    assert (waiting(after), after.cause) == (["Ana"], Queue.CAUSE_REMOVED)
    with pytest.raises(Refusal, match="not_staff"):
        decided(room, "queue remove bo", facts=facts)
