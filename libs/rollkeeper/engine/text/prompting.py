"""Asking the room, and each seat that is awaited, for orders."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TypeAlias

from google.protobuf.message import Message as Proto

from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.composing import compose
from rollkeeper.engine.events import Event
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.view import MOST_BUTTONS, acting, button_for
from rollkeeper.messages import Words
from rollkeeper.v1 import table_pb2 as pb
from rollkeeper.v1.message_pb2 import PRIORITY_PROMPT, Button, Message

_Buttons: TypeAlias = dict[tuple[type[Proto], bytes], Button]


def prompts(
    game: AnyGame, before: AnyTable, table: AnyTable, events: Sequence[Event], *, room_only: bool = False
) -> Iterator[tuple[int, Message]]:
    """Write a prompt for each seat, or SPECTATOR, of whom these events ask something new."""
    asked: set[int] = set()
    for event in events:
        match event.body:
            case pb.PhaseOpened(number=table.phase.number):
                yield from ((SPECTATOR, prompt) for prompt in _for_the_room(game, table))
                asked.update(game.waiting_for(table))
            # A prompt names the time left and expires with it, so a new deadline needs a new one.
            case pb.Reminded() | pb.DeadlineMoved():
                asked.update(game.waiting_for(table))
            # Not after an interruption: that is logged just ahead of someone's order, which would seem to be lost.
            case pb.TableCommand() as sent if sent.HasField("restore") and not sent.restore.cause:
                asked.update(game.waiting_for(table))
            case pb.TableCommand() as sent if sent.HasField("add_players") or sent.HasField("use_tool"):
                asked.update(table.numbers[len(before.seats) :])
                asked.update(set(game.waiting_for(table)) - set(game.waiting_for(before)))
            case pb.Substituted(seat=seat):
                asked.add(seat)
            # Either can ask more of those who remain, in the middle of a phase.
            case pb.Modkilled():
                asked.update(set(game.waiting_for(table)) - set(game.waiting_for(before)))
            case pb.NpcSeated(seat=seat):
                asked.update(set(game.waiting_for(table)) & set(game.team(table, seat)))

    buttons: _Buttons = {}
    alike: dict[Hashable, Message] = {}
    for seat in () if room_only else sorted(acting(game, table, asked)):
        if (kind := game.telling.asked_as(table, seat)) not in alike:
            alike[kind] = _for_a_seat(game, table, seat, buttons)
        yield seat, alike[kind]


def _for_a_seat(game: AnyGame, table: AnyTable, seat: int, buttons: _Buttons) -> Message:
    """`buttons` keeps those made so far, because seats share most of their choices."""
    prompt, choices = _prompt(game.prompt(table, seat), table), game.choices(table, seat)
    add = prompt.buttons.add
    for order in choices if len(choices) <= MOST_BUTTONS else game.buttons.shortlist(table, seat, choices):
        if (key := (type(order), order.SerializeToString())) not in buttons:
            buttons[key] = button_for(game, table, order)
        (button := add()).CopyFrom(buttons[key])
        if note := game.buttons.note(table, seat, order):
            button.note = note
    return prompt


def _for_the_room(game: AnyGame, table: AnyTable) -> Iterator[Message]:
    prompt = _prompt(game.prompt(table, SPECTATOR), table)
    prompt.board = table.code if game.board and game.board.is_news(table) else ""
    yield prompt
    for thread, words in game.threads.prompts(table).items() if game.threads else ():
        part = _prompt(words, table)
        part.thread, part.key = thread, f"{prompt.key} {thread}"
        yield part


def _prompt(words: Words, table: AnyTable) -> Message:
    prompt = compose(words, table)
    prompt.priority, prompt.expires_at_us, prompt.key = PRIORITY_PROMPT, table.due_at or 0, f"{table.code} prompt"
    return prompt
