"""Ruling on one command: read it, decide it, answer it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rollkeeper.chat.intake import Intake
from rollkeeper.chat.linked import as_known_at
from rollkeeper.dice.roller import Dice
from rollkeeper.engine.decide import decide
from rollkeeper.engine.events import Event
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.reader import Name, Text
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.text import replies
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import Reply


class Verdict(NamedTuple):
    reply: Reply
    table: AnyTable
    events: Sequence[Event] = ()
    names: Sequence[Name] = ()
    texts: Sequence[Text] = ()


def rule_on(
    command: Command,
    game: AnyGame,
    table: AnyTable,
    labels: Mapping[str, str],
    dice: Dice,
    now: int,
    random_bytes: Callable[[int], bytes],
) -> Verdict:
    now, command = max(now, table.now), as_known_at(table, command)
    intake = Intake(game, table, labels, command, random_bytes)
    try:
        sent = intake.read(now)
        events, after = decide(game, table, sent, dice, now)
    except Refusal as refusal:
        if command.WhichOneof("body") in ("order", "order_words"):
            return Verdict(replies.order_refused(game, table, table.seat_of(command.sender.person), refusal), table)
        return Verdict(replies.refused(table, refusal), table)
    return Verdict(replies.accepted(game, table, sent), after, events, intake.reader.names, intake.reader.texts)
