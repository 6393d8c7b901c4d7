"""Reading script.txt, whose first lines explain its form."""

import re
from importlib import resources
from typing import Final, Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["chat", "command", "page", "rpc"]

# What the script leaves out, and why.
UNTIMED: Final = {
    "rollkeeper adapter": "it needs a chat platform",
    "rollkeeper bench": "it runs for a set time",
    "rollkeeper drill": "its time is that of the outages that it causes",
}

_HEADING: Final = re.compile(r"\[(?P<title>[^,]+)(?:, (?P<calls>\d+) calls?)?(?P<beacon>, with a beacon)?\]")
_STEP: Final = re.compile(
    r"(?P<mark>[-~] )?(?:(?P<who>[^ @:$]+)(?:@(?P<room>[^:]+))?: |(?P<shell>\$ ))(?P<text>.+?)(?: => (?P<wanted>.+))?"
)


class Step(NamedTuple):
    kind: Kind
    who: str
    room: str
    text: str
    # A pattern that the answer must hold. Its named groups are values for later steps.
    wanted: str
    is_timed: bool
    # It is tried until it succeeds, since it waits for work that follows a commit.
    is_awaited: bool

    @property
    def name(self) -> str:
        """What the report calls it."""
        if self.kind == "command":
            return self.text[self.text.index("rollkeeper ") :]
        return " ".join(self.text.split()[:2]) if self.kind == "page" else self.text.removeprefix(".")


class Block(NamedTuple):
    title: str
    # How many times it is played, if fewer than the others.
    calls: int | None
    steps: list[Step]
    # The stack is started with a beacon, whose rounds never come.
    has_beacon: bool = False


def read_script() -> list[Block]:
    blocks: list[Block] = []
    for line in (resources.files(__package__) / "script.txt").read_text(encoding="utf-8").splitlines():
        if heading := _HEADING.fullmatch(line):
            blocks.append(Block(heading["title"], int(heading["calls"] or 0) or None, [], bool(heading["beacon"])))
        elif line and not line.startswith("#"):
            blocks[-1].steps.append(read_step(line))
    return blocks


def read_step(line: str) -> Step:
    if not (found := _STEP.fullmatch(line)):
        raise ValueError(f"This line of script.txt is no step: {line}")
    mark, who, room, shell, text, wanted = found.groups("")
    is_page = text.startswith(("GET /", "POST /"))
    kind: Kind = "command" if shell else "rpc" if who == "rpc" else "page" if is_page else "chat"
    return Step(kind, who, room or "{room}", text, wanted, is_timed=not mark, is_awaited=mark == "~ ")
