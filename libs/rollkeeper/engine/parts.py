"""The optional parts of a `Game` that only show it, or set it up. None of them makes a ruling."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Generic, NamedTuple

from google.protobuf.message import Message as Proto

from rollkeeper.engine.clicks import Box, Caption, Clicks
from rollkeeper.engine.table import S, Table
from rollkeeper.messages import Words
from rollkeeper.v1.gateway_pb2 import GameView
from rollkeeper.v1.shop_pb2 import Clothing


class Line(NamedTuple):
    """A public event, what `narrate` says of it, which may be nothing, and the table on either side of it."""

    event: Proto
    words: Words
    before: Table[Any]
    after: Table[Any]


@dataclass(frozen=True, kw_only=True)
class Telling:
    """How a game's words are shortened for a room, shared between seats, tied to dice, and left out of an audit."""

    # Shortens one command's lines for the room, by dropping, rewording or merging. `detail=full` and replays skip it.
    abridge: Callable[[Sequence[Line]], Iterable[Line]] = lambda lines: lines
    # What each face did, by its roll's number, given one command's lines. Anyone may read it, at any time.
    explain_rolls: Callable[[Sequence[Line]], Mapping[int, Words]] = lambda _: {}
    # The purposes of the draws that a public event follows from. Each is told just before the first such event.
    draws_behind: Callable[[Proto], Collection[str]] = lambda _: ()
    # The numbers of the rolls that a public event's words show, which then need no line as draws.
    rolls_shown: Callable[[Proto], Collection[int]] = lambda _: ()
    # For a game that logs its own words: an event as `verify` compares it, or None if it is only words.
    without_wording: Callable[[Proto], Proto | None] = lambda event: event
    # Seats for which this is equal get one prompt, with its buttons, so neither may depend on more of the seat.
    asked_as: Callable[[Table[Any], int], Hashable] = lambda _, seat: seat


@dataclass(frozen=True, kw_only=True)
class Buttons(Generic[S]):
    """What the buttons for a seat's `choices` say, besides each order as it would be typed."""

    # A few words beside a button, such as what it does or risks. They name no player.
    note: Callable[[Table[S], int, Any], str] = lambda *_: ""
    # Words that follow the order in its label, where a note will not do because they cite a text or a name.
    suffix: Callable[[Table[S], Any], Words] = lambda *_: ()
    # What the console says of a choice, or of an order that has been given, from the seat's own view.
    caption: Callable[[GameView, Any], Caption] = lambda *_: Caption()
    # Which choices get a prompt's buttons, when there are more than MOST_BUTTONS.
    shortlist: Callable[[Table[S], int, Sequence[Proto]], Sequence[Proto]] = lambda *_: ()


@dataclass(frozen=True, kw_only=True)
class Board(Generic[S]):
    """A game's picture, drawn from a view and the labels of the name ids in it."""

    svg: Callable[[GameView, Mapping[str, str]], str]
    # For a font of fixed width.
    text: Callable[[GameView, Mapping[str, str]], str]
    # Whether the phase that has just opened is to show it.
    is_news: Callable[[Table[S]], bool] = lambda _: True
    # For a board that shows players' clothing: the SVG of a figure in one piece, for the shop.
    draw_clothing: Callable[[Clothing], str] | None = None
    # What a seat that has choices can click on the picture, given its own view with the players' names.
    clicks: Callable[[GameView], Clicks | None] | None = None
    # Where a seat's own pieces are on the picture, given its own view.
    you: Callable[[GameView], Sequence[Box]] = lambda _: ()


@dataclass(frozen=True, kw_only=True)
class Threads(Generic[S]):
    """The parts of a game that a room is told of apart, each under a name such as `Front 2`."""

    # The thread that a public event belongs in, or "", given the table after its command.
    of: Callable[[Table[S], Proto], str]
    # What the phase asks in each thread, beside the room's prompt.
    prompts: Callable[[Table[S]], Mapping[str, Words]]


class BotAnswer(NamedTuple):
    """What a bot tells a player in return. It is sent only if its orders are accepted."""

    words: str
    orders: Sequence[Proto] = ()


@dataclass(frozen=True, kw_only=True)
class Talk:
    """The deals that players make with `tell`, and how a bot takes part in them."""

    # What a player may want to tell another just now, for the console to put on a button.
    offer: Callable[[GameView], str]
    # What a bot makes of the words that a seat tells it. The dice are the same each time that seat asks.
    answer: Callable[[GameView, int, str, Random], BotAnswer]


@dataclass(frozen=True)
class SetUp:
    """What a scenario's own keys ask for. Players are known here by their names."""

    # Who comes first in the draw with this purpose, whatever the scenario's `order`.
    drawn_first: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Each player's sheet and entry.
    entrants: Mapping[str, tuple[Proto, Proto]] = field(default_factory=dict)
    # Given to `evolve` as the game opens, after the game's built-in files.
    data: Sequence[Proto] = ()


class ScenarioKeys(NamedTuple):
    """A scenario's keys that are the game's own."""

    names: tuple[str, ...] = ()
    # Given their values and the players' names. Raises ValueError with the cause and the cure.
    read: Callable[[Mapping[str, Any], Sequence[str]], SetUp] = lambda *_: SetUp()


class QuickStart(NamedTuple):
    """How a menu offers a game."""

    title: str
    # One short sentence.
    pitch: str
    # The data of an SVG path, to be stroked in a square of 24.
    emblem: str
    bots: int
    # What follows the game's name in `host`: against bots, and for people.
    alone: str = ""
    together: str = ""
    # In a campaign: the sheet of a player's first character, as it is written after `character new NAME;`.
    sheet: str = ""


class DemoLine(NamedTuple):
    speaker: str
    line: str
    staff: bool = False
