"""Turning one command's events into messages for the room and for each seat."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from google.protobuf.message import Message as Proto

from rollkeeper.engine.audience import SPECTATOR, may_see
from rollkeeper.engine.composing import Deferred, bind, compose, named_as_at
from rollkeeper.engine.events import Event
from rollkeeper.engine.evolve import unfold
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.handlers.throws import tell_throw
from rollkeeper.engine.options import DETAIL
from rollkeeper.engine.parts import Line
from rollkeeper.engine.stand_ins import tell_stand_ins
from rollkeeper.engine.table import Member, Room, Stage
from rollkeeper.engine.text import wording
from rollkeeper.engine.text.abridging import abridge
from rollkeeper.engine.text.beacon import cause_of
from rollkeeper.engine.text.draws import tell_draws
from rollkeeper.engine.text.private_notices import join_buttons, private_notices
from rollkeeper.engine.text.prompting import prompts
from rollkeeper.engine.text.threads import Said, by_thread
from rollkeeper.messages import Words, code, command, lines
from rollkeeper.v1 import table_pb2 as pb
from rollkeeper.v1.dice_pb2 import DiceRolled, RoundAwaited
from rollkeeper.v1.message_pb2 import (
    PRIORITY_NOTICE,
    PRIORITY_RESULT,
    Message,
    Priority,
    Span,
)


class Post(NamedTuple):
    # A seat, SPECTATOR for the game's rooms, or the one recipient of an aside.
    to: int | Room | Member
    message: Message


class Told(NamedTuple):
    event: Event
    # Public lines that go before the event's own words, which are for its audience.
    draws: Sequence[str]
    # To be composed with the table as the whole command leaves it.
    words: Sequence[str | Span]
    before: AnyTable
    after: AnyTable

    @property
    def line(self) -> Line:
        return Line(self.event.body, self.words, self.before, self.after)


def tell_each(game: AnyGame, tables: Sequence[AnyTable], events: Sequence[Event], *, draws: bool = True) -> list[Told]:
    """Narrate a command and its events one by one. `tables` are as `unfold` gives them."""
    drawn, sent = tell_draws(game, events) if draws else {}, cause_of(tables[0], events[0].body)

    def tell(body: Proto, before: AnyTable, after: AnyTable) -> Sequence[str | Span]:
        if type(body) is DiceRolled and sent.HasField("throw"):
            words = tell_throw(after.code, sent.throw, body)
        else:
            words = game.narrate(before, body) or wording.tell(game, before, after, body, sent)
        return named_as_at(after, words, tables[-1]) if words else ()

    return [
        Told(event, drawn.get(index, ()), Deferred(tell, event.body, before, after), before, after)
        for index, (event, before, after) in enumerate(zip(events, tables, tables[1:], strict=False))
    ]


def narrate(
    game: AnyGame,
    table: AnyTable,
    events: Sequence[Event],
    head: bytes = b"",
    *,
    game_over: bool = False,
    full: bool = False,
    room_only: bool = False,
) -> tuple[list[Post], AnyTable]:
    """Return the posts for a command and its events, and the table after them.

    `head` is the hash chain's head after the last event. With `game_over`, the room is told the secrets too.
    With `full`, it is told every die, whatever the table's `detail`. With `room_only`, nobody else is told anything.
    """
    tables = unfold(game, table, events)
    return posts_for(game, tables, events, head, game_over=game_over, full=full, room_only=room_only), tables[-1]


def posts_for(
    game: AnyGame,
    tables: Sequence[AnyTable],
    events: Sequence[Event],
    head: bytes,
    *,
    game_over: bool = False,
    full: bool = False,
    room_only: bool = False,
) -> list[Post]:
    """Return the posts for events that are already unfolded."""
    at_first, table = tables[0], tables[-1]
    full = full or table.words.get(DETAIL.name) == "full"
    steps = tell_each(game, tables, events, draws=full or game_over)
    for_room = list(_in_full(steps, game_over)) if full or game_over else _in_brief(game, steps)

    kinds = {type(event.body) for event in events}
    has_rolled = table.dice.rolls > at_first.dice.rolls
    is_result = has_rolled or pb.PhaseClosed in kinds or pb.Ended in kinds or RoundAwaited in kinds
    if game.by_hand:
        # It has no rounds to go by, and its host's timer settles nothing.
        is_sealed = has_rolled
    else:
        is_sealed = is_result and (full or (at_first.phase.number > 0 and table.phase.round != at_first.phase.round))
    if head and RoundAwaited in kinds:
        for_room[-1] = _with_long_head(for_room[-1], head)
    elif head and (is_sealed or pb.Ended in kinds):
        for_room = _with_head(for_room, table, head)
    # Anyone can throw dice all day, and must not hold up a game's results by it.
    is_urgent = is_result and not cause_of(at_first, events[0].body).HasField("throw")
    posts = _to_the_room(game, table, for_room, PRIORITY_RESULT if is_urgent else PRIORITY_NOTICE) if for_room else []
    if not (room_only or game_over):
        posts += _to_seats(table, steps)
    if RoundAwaited in kinds and not is_urgent:
        # A later head covers every earlier roll, so a room that is behind need hear only the last for each round.
        posts[0].message.key = f"{table.code} round {table.held[-1].round}"
    if at_first.stage is Stage.UNOPENED:
        posts[0].message.buttons.extend(join_buttons(table))
    if game.board and table.stage is Stage.FINISHED and pb.Ended in kinds:
        next(post for post in reversed(posts) if post.to == SPECTATOR).message.board = table.code
    # A command alone asks nothing of anyone.
    if len(events) > 1:
        posts += (Post(to, bind(message, table)) for to, message in private_notices(game, at_first, table, events))
        if table.stage is Stage.PLAYING and not table.quarantined:
            posts += (Post(*each) for each in prompts(game, at_first, table, events, room_only=room_only))
    if game.in_campaign:
        posts += (Post(*each) for each in tell_stand_ins(game, at_first, table, events))
    return [post for post in posts if post.message.spans and (post.to == SPECTATOR or not room_only)]


def _to_the_room(game: AnyGame, table: AnyTable, said: Sequence[Said], priority: Priority.ValueType) -> list[Post]:
    posts = []
    for thread, words in by_thread(game.threads, table, said):
        posts.append(Post(SPECTATOR, message := compose(words, table)))
        message.priority, message.thread = priority, thread
    return posts


def _to_seats(table: AnyTable, steps: Sequence[Told]) -> list[Post]:
    """Tell each seat of the events that the room may not see. Those who are told the same share one message."""
    heard: dict[int, tuple[int, ...]] = {}
    for index, step in enumerate(steps):
        if not may_see(SPECTATOR, step.event.audience) and (seats := _listeners(step.after, step.event)) and step.words:
            for seat in seats:
                heard[seat] = (*heard.get(seat, ()), index)
    messages = {}
    for indexes in set(heard.values()):
        messages[indexes] = message = compose(lines([steps[index].words for index in indexes]), table)
        message.priority = PRIORITY_NOTICE
    return [Post(seat, messages[indexes]) for seat, indexes in heard.items()]


def _in_full(steps: Sequence[Told], game_over: bool) -> Iterator[Said]:
    for step in steps:
        yield from (Said(draw, step.event.body) for draw in step.draws)
        if step.words and may_see(SPECTATOR, step.event.audience, game_over=game_over):
            yield Said(step.words, step.event.body)


def _in_brief(game: AnyGame, steps: Sequence[Told]) -> list[Said]:
    public = [step.line for step in steps if step.event.audience.everyone]
    return [Said(line.words, line.event) for line in abridge(game, public)] if public else []


def _listeners(table: AnyTable, event: Event) -> list[int]:
    # The sender has had their answer already.
    sender = table.seat_of(event.body.actor) if isinstance(event.body, pb.TableCommand) else SPECTATOR
    seats = enumerate(table.seats, 1)
    return [number for number, seat in seats if may_see(number, event.audience) and number != sender and not seat.npc]


def _with_long_head(wait: Said, head: bytes) -> Said:
    """Two records that share a short head could be found before the round, to choose between after it."""
    return Said([wait.words, " The record's head is ", code(head[:16].hex()), "."], wait.about)


def _with_head(result: list[Said], table: AnyTable, head: bytes) -> list[Said]:
    """Add the record's head to a result: on the same line if it has only one, or else below, with how to check it."""
    seal: Words = ["The record's head is ", wording.short(head), "."]
    if len(result) == 1:
        return [Said([result[0].words, " ", seal], result[0].about)]
    last = table.dice.rolls
    check: Words = [" Check any roll: ", command(f"proof {table.code}-{last}"), "."] if last else ""
    return [*result, Said([seal, check], None)]
