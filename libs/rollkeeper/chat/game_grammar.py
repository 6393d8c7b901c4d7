"""The lines that go to a game."""

import re
from typing import Final

from rollkeeper.chat.grammar import Line, require_argument
from rollkeeper.durations import read_seconds, show_seconds
from rollkeeper.engine import options
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, code, quote
from rollkeeper.v1.bus_pb2 import Command, Sender, SubstituteNames, ThrowWords
from rollkeeper.v1.table_pb2 import Autostart, Extend, TableCommand, Unfollow

MOST_BOTS_AT_ONCE: Final = 64


def game_command(line: Line) -> Command:
    """The command for a line that acts on a game."""
    match line.verb:
        case _ if line.is_order:
            return Command(order_words=f"{line.verb} {line.argument}")
        case "join":
            return Command(join_words=line.argument)
        case "team":
            return Command(team_words=require_argument(line))
        case "modkill":
            return Command(modkill_name=require_argument(line))
        case "sub":
            return Command(substitute=SubstituteNames(words=require_argument(line)))
        case "roll" | "pick":
            return Command(throw=ThrowWords(words=f"{line.verb} {line.argument}".strip()))
        case "win":
            return Command(winner_names=require_argument(line))
        case "subhost":
            return Command(new_host=Sender(name=require_argument(line)))
        case "unshare":
            return Command(table=TableCommand(unfollow=Unfollow()))
        case "addbot":
            return Command(add_bots=_bot_count(line.argument or "1"))
        case "autostart":
            seconds = 0 if line.argument.casefold() == "off" else _seconds(line)
            return Command(table=TableCommand(autostart=Autostart(seconds=seconds)))
        case "extend":
            return Command(table=TableCommand(extend=Extend(seconds=_seconds(line))))
    if line.verb not in TableCommand.DESCRIPTOR.fields_by_name:
        raise Refusal("not_here", code(line.verb), " is not a command that a game takes.")
    bare = TableCommand()
    getattr(bare, line.verb).SetInParent()
    return Command(table=bare)


def _seconds(line: Line) -> int:
    seconds = read_seconds(require_argument(line))
    if not seconds or seconds > options.LONGEST_WAIT:
        cure: Words = ["Give one with its unit, such as ", code("90s"), " or ", code("2m")]
        limit = f", up to {show_seconds(options.LONGEST_WAIT)}. It is a length of time, not a time of day."
        raise Refusal("bad_argument", quote(line.argument), " is not a time that I can use. ", cure, limit)
    return seconds


def _bot_count(typed: str) -> int:
    if not (re.fullmatch("[0-9]{1,3}", typed) and 1 <= int(typed) <= MOST_BOTS_AT_ONCE):
        raise Refusal("bad_argument", quote(typed), f" is not a number of bots from 1 to {MOST_BOTS_AT_ONCE}.")
    return int(typed)
