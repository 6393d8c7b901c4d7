"""One chat command, as the manual lists it."""

from typing import Literal, NamedTuple


class ChatCommand(NamedTuple):
    usage: str
    summary: str
    who: Literal["anyone", "player", "hosting", "host", "staff"] = "anyone"

    @property
    def verb(self) -> str:
        return self.usage.split()[0]

    @property
    def takes_argument(self) -> bool:
        return " " in self.usage
