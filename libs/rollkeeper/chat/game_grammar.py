"""The lines that go to a game and have no handler."""

from rollkeeper.chat.grammar import Line
from rollkeeper.engine.refusal import Refusal
from rollkeeper.v1.bus_pb2 import Command, ThrowWords
from rollkeeper.v1.table_pb2 import Share, TableCommand, Unfollow


def game_command(line: Line) -> Command:
    match line.verb:
        case "roll" | "pick":
            return Command(throw=ThrowWords(words=f"{line.verb} {line.argument}".strip()))
        case "unshare":
            return Command(table=TableCommand(unfollow=Unfollow()))
        case "share":
            return Command(table=TableCommand(share=Share()))
    raise Refusal("not_here", "That means nothing in a scenario.")
