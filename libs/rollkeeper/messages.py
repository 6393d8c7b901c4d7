"""Building structured messages, and showing them as plain text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Final, TypeAlias

from rollkeeper.durations import show_countdown
from rollkeeper.placeholders import FORGOTTEN as FORGOTTEN
from rollkeeper.placeholders import has_placeholder, placeholders_in, spell_out
from rollkeeper.v1.dice_pb2 import Roll
from rollkeeper.v1.message_pb2 import Message, Player, Span

# A plain string is the referee's own wording, and is stored. What a user typed goes through `quote`.
# A span may be shared, so it is changed only once it has been copied into a message.
Words: TypeAlias = "str | Span | Sequence[Words]"

LONGEST_ECHO: Final = 40

# Control characters, lone surrogates, line separators, and those that reverse the direction of text.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029]+")
_DIRECTION_MARKS = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]+")
# The blocks that Unicode keeps for right-to-left scripts.
_RIGHT_TO_LEFT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT_RUN = re.compile(
    rf"(\u2068[^\u2068\u2069]*\u2069)|{_RIGHT_TO_LEFT}(?:[ '\u200c\u200d-]?{_RIGHT_TO_LEFT})*"
)


def tidy(text: str) -> str:
    """A user's text on one line, with nothing in it that could steer a display."""
    if not text.isprintable():
        text = _UNSAFE.sub(" ", _DIRECTION_MARKS.sub("", text))
    return " ".join(text.split())


def isolate(name: str) -> str:
    """Keeps a name or a quotation that has right-to-left letters from reordering what stands beside it."""
    if name.isascii() or not re.search(_RIGHT_TO_LEFT, name):
        return name
    # The left-to-right marks are for displays that ignore isolates, or take a line's direction from its first letter.
    return f"\u200e\u2068{_DIRECTION_MARKS.sub('', name)}\u2069\u200e"


def isolate_runs(text: str) -> str:
    """Isolates the right-to-left words in the referee's own text, such as the names that a data file gave."""
    return text if text.isascii() else _RIGHT_TO_LEFT_RUN.sub(lambda run: run[1] or isolate(run[0]), text)


def quote(typed: str) -> Words:
    """Echoes the start of what a user typed."""
    return ['"', Span(quote=typed[:LONGEST_ECHO]), '…"' if len(typed) > LONGEST_ECHO else '"']


def echo(typed: str) -> str:
    """`quote`, for a fault that is plain text and is never stored."""
    return f'"{isolate(tidy(typed[:LONGEST_ECHO]))}{"…" if len(typed) > LONGEST_ECHO else ""}"'


@lru_cache(maxsize=1024)
def code(text: str) -> Span:
    return Span(code=text)


@lru_cache(maxsize=1024)
def command(text: str) -> Span:
    return Span(command=text)


def link(address: str) -> Span:
    return Span(link=address)


@lru_cache(maxsize=1024)
def player(seat: int) -> Span:
    return Span(player=Player(seat=seat))


def named(name_id: str) -> Span:
    """Whatever has a name but no seat to go by: a host, a side, a faction."""
    return Span(player=Player(name_id=name_id))


def kept(text_id: str) -> Span:
    """A user's words that the log cites."""
    return Span(text_id=text_id)


def given_name(name: str) -> str:
    """The id of a name that the rules give, such as NPC1. It is its own label."""
    return f"={name}"


def label_of(name_id: str, names: Mapping[str, str]) -> str:
    return name_id[1:] if name_id.startswith("=") else names.get(name_id, FORGOTTEN)


def players(seats: Iterable[int], conjunction: str = "and") -> Words:
    return listed([player(seat) for seat in sorted(seats)], conjunction)


def die(roll: Roll) -> Span:
    span = Span()
    shown = span.die
    shown.face, shown.sides, shown.number = roll.face, roll.sides, roll.number
    return span


def time_left(until: int) -> Span:
    return Span(time_left_until_us=until)


def joined(items: Iterable[Words], separator: str) -> list[Words]:
    parts: list[Words] = []
    for item in items:
        parts += (separator, item)
    return parts[1:]


def listed(items: Sequence[Words], conjunction: str = "and") -> Words:
    """`A`, `A and B`, `A, B and C`."""
    return [joined(items[:-1], ", "), f" {conjunction} ", items[-1]] if len(items) > 1 else items


def lines(items: Iterable[Words]) -> Words:
    return joined(filter(None, items), "\n")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def spans(words: Words) -> list[Span]:
    return [Span(text=part) if isinstance(part, str) else part for part in flatten(words)]


def flatten(words: Words) -> list[str | Span]:
    """With no empty text, and no two texts side by side."""
    flat: list[str | Span] = []
    if text := _flatten([words], flat, ""):
        flat.append(text)
    return flat


def _flatten(parts: Any, flat: list[str | Span], text: str) -> str:
    """Is given the text that has not yet been added, and gives it."""
    for part in parts:
        if type(part) is Span:
            if text:
                flat.append(text)
                text = ""
            flat.append(part)
        elif isinstance(part, str):
            text += part
        else:
            text = _flatten(part, flat, text)
    return text


def all_spans(message: Message) -> list[Span]:
    found = message.spans[:]
    for button in message.buttons[:]:
        found += button.label[:]
    return found


def players_in(message: Message) -> list[Player]:
    return [span.player for span in all_spans(message) if span.HasField("player")]


class UnfilledSpans:
    """What messages leave to be filled in, found in one pass. Names and texts are by their ids."""

    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self.names: defaultdict[str, list[Player]] = defaultdict(list)
        self.texts: defaultdict[str, list[Span]] = defaultdict(list)
        self._with_placeholders: list[Message] = []
        for message in messages:
            self.add(message)

    def __bool__(self) -> bool:
        return bool(self.names or self.texts)

    def add(self, message: Message, serialised: bytes = b"") -> list[Span]:
        """Gives its commands, which lack a room's prefix. `serialised` saves work, for whoever has it already."""
        if has_placeholder(serialised or message.SerializeToString()):
            self._with_placeholders.append(message)
            for name_id in placeholders_in(message):
                self.names.setdefault(name_id, [])
        commands = []
        for span in all_spans(message):
            if span.text:
                continue
            kind = span.WhichOneof("kind")
            if kind == "player":
                if (name_id := (who := span.player).name_id) and not who.name:
                    self.names[name_id].append(who)
            elif kind == "text_id":
                self.texts[span.text_id].append(span)
            elif kind == "command":
                commands.append(span)
        return commands

    def fill(self, names: Mapping[str, str], texts: Mapping[str, str]) -> None:
        for name_id, cited in self.names.items():
            label = label_of(name_id, names)
            for who in cited:
                who.name = label
        for text_id, quotes in self.texts.items():
            for span in quotes:
                span.quote = texts.get(text_id, FORGOTTEN)
        for message in self._with_placeholders:
            spell_out(message, names)


def fill(message: Message, names: Mapping[str, str], texts: Mapping[str, str]) -> Message:
    """Puts in the names and words that a message cites by id."""
    UnfilledSpans([message]).fill(names, texts)
    return message


def plain(parts: Iterable[Span], now: int) -> str:
    """The spans as plain text, with the time left as of `now`."""
    return "".join(_plain(span, now) for span in parts)


def as_text(words: Words) -> str:
    """Words that cite only the names that rules give, and no time."""
    return plain(fill(Message(spans=spans(words)), {}, {}).spans, 0)


def _plain(span: Span, now: int) -> str:
    match span.WhichOneof("kind"):
        case "code" | "command":
            return f"`{isolate_runs(span.code or span.command)}`"
        case "player":
            return isolate(span.player.name) or f"#{span.player.seat}"
        case "quote":
            return isolate(span.quote)
        case "die":
            return str(span.die.face)
        case "time_left_until_us":
            return show_countdown(span.time_left_until_us - now)
        case _:
            return span.link or isolate_runs(span.text or span.board_text)
