"""What games with lasting characters supply, so that the lobby can keep those characters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from google.protobuf.message import Message as Proto

from rollkeeper.engine.options import Option


class Fault(NamedTuple):
    field: str
    # A sentence with the cause and the cure. It may repeat a little of what was written.
    message: str


class BadSheet(Exception):
    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__("the sheet has mistakes")
        self.faults = faults


@dataclass(frozen=True, kw_only=True)
class Campaign:
    """Shared by every game that its characters can enter."""

    id: str
    # A sheet's fields as people write them, in chat or as a file's columns, each with an example.
    fields: Mapping[str, str]
    # From the fields that were given. Raises BadSheet with every mistake.
    read_sheet: Callable[[Mapping[str, str]], Proto]
    write_sheet: Callable[[Proto], Mapping[str, str]]
    # The limits on a new character, which staff may change or waive, and those that a sheet breaks.
    limits: tuple[Option, ...]
    over_limits: Callable[[Proto, Mapping[str, int]], Sequence[Fault]]
    # How many games a character can be in at once, and the rule that says so.
    most_games: Callable[[Proto], int]
    most_games_rule: str
    # The rule that gives a player at most one character in a game.
    one_each_rule: str = ""
    random_sheet: Callable[[Random], Proto]
    # The commands in a forum post as one chat line, or nothing if it has none.
    find_commands: Callable[[str], str]
