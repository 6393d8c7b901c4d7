"""A lobby feature, and the decision that it drafts for one command."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from google.protobuf.message import Message as Proto

from rollkeeper.commands.declaration import ChatCommand
from rollkeeper.commands.facts import Effect, Facts, P
from rollkeeper.engine.audience import EVERYONE
from rollkeeper.engine.decision import Deadline
from rollkeeper.engine.events import Event
from rollkeeper.engine.reader import LONGEST_TEXT, Name, Reader, StoredText
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.table import Table
from rollkeeper.messages import Words, spans
from rollkeeper.v1.bus_pb2 import Command, Entry
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, CharacterFault, Reply
from rollkeeper.v1.table_pb2 import Text


@dataclass
class Draft:
    """One command's decision, while it is being made. A Refusal throws it away."""

    command: Command
    now: int
    # Of the command's stream, before it.
    version: int
    facts: Facts
    random_bytes: Callable[[int], bytes]
    reply: Reply = field(default_factory=lambda: Reply(status=STATUS_ACCEPTED))
    events: list[Proto] = field(default_factory=list)
    # For the erasable tables, each with the stream or game that cites it.
    names: list[tuple[str, Name]] = field(default_factory=list)
    texts: list[tuple[str, StoredText]] = field(default_factory=list)
    deadlines: dict[str, Deadline | None] = field(default_factory=dict)
    new_codes: list[str] = field(default_factory=list)
    entries: dict[bytes, Command | None] = field(default_factory=dict)
    faults: list[CharacterFault] = field(default_factory=list)
    effects: list[tuple[Effect[...], Sequence[Any], Mapping[str, Any]]] = field(default_factory=list)
    # For other streams, which must not refuse them. They are decided just ahead of it, in the same commit.
    alongside: list[Command] = field(default_factory=list)

    @property
    def subject(self) -> str:
        """The room, community or person whose stream this is."""
        return self.command.stream.partition(":")[2]

    def say(self, *words: Words) -> None:
        self.reply.message.spans.extend(spans(words))

    def do(self, effect: Effect[P], /, *args: P.args, **kwargs: P.kwargs) -> None:
        self.effects.append((effect, args, kwargs))

    def keep_name(self, person: str, label: str, source: str = "") -> str:
        """Store a name, which is erased with `person`, and return its id."""
        self.names.append((source or self.command.stream, Name(self.random_bytes(12).hex(), person, label)))
        return self.names[-1][1].id

    def keep_text(self, person: str, body: str, source: str = "", *, longest: int = LONGEST_TEXT) -> Text:
        """Store someone's words, which are erased with `person`. `messages.kept` shows them, by the result's id."""
        reader = self.reader()
        text = reader.keep_text(body, longest=longest)
        self.texts += [(source or self.command.stream, each._replace(person=person)) for each in reader.texts]
        return text

    def reader(self, cast: Sequence[Entry.Named] = ()) -> Reader:
        return Reader(Table(play=None), {}, self.command.sender.person, self.random_bytes, cast)

    def stamped_events(self) -> list[Event]:
        return [Event(body, EVERYONE, self.now) for body in self.events]

    def require_staff(self, to: str) -> None:
        if not self.command.sender.staff:
            raise Refusal("not_staff", f"Only staff can {to}.")


class Notice(NamedTuple):
    """A message that an event causes."""

    # The id of a person, or of a room.
    recipient: str
    adapter: str
    words: Words
    to_room: bool = False
    # Needed only if the event's stream is not named after the community.
    community: str = ""
    # Of an event's notices with one recipient and part, only the last is sent.
    part: int = 0


# Takes an event and the name of its stream.
Notify: TypeAlias = Callable[[Any, str, Facts], Iterable[Notice]]
# Takes the state of the command's stream.
Decide: TypeAlias = Callable[[Draft, Any], None]


@dataclass(frozen=True)
class Feature:
    commands: Sequence[ChatCommand] = ()
    # By the kind of stream and the path through the Command's `oneof`s, such as "league.league.score".
    deciders: Mapping[str, Decide] = field(default_factory=dict)
    # By the type of event. The projector posts them.
    notices: Mapping[type[Proto], Notify] = field(default_factory=dict)
