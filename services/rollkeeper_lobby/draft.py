"""One lobby command's decision, while it is being made. A refusal throws it away."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from google.protobuf.message import Message as Proto

from rollkeeper.engine.audience import EVERYONE
from rollkeeper.engine.decision import Deadline, Decision
from rollkeeper.engine.events import Event
from rollkeeper.engine.reader import Name, Reader, Text
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.table import Table
from rollkeeper.messages import Words, spans
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import S, Write
from rollkeeper.v1.bus_pb2 import Command, Entry
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, CharacterFault, Reply


@dataclass
class Draft:
    connection: Connection
    command: Command
    now: int
    reply: Reply = field(default_factory=lambda: Reply(status=STATUS_ACCEPTED))
    events: list[Proto] = field(default_factory=list)
    names: list[tuple[str, Name]] = field(default_factory=list)
    texts: list[tuple[str, Text]] = field(default_factory=list)
    alarms: dict[str, Deadline | None] = field(default_factory=dict)
    new_codes: list[str] = field(default_factory=list)
    entries: dict[bytes, Command | None] = field(default_factory=dict)
    faults: list[CharacterFault] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    alongside: list[Command] = field(default_factory=list)

    def say(self, *words: Words) -> None:
        self.reply.message.spans.extend(spans(words))

    def keep_name(self, source: str, person: str, label: str) -> str:
        self.names.append((source, Name(os.urandom(12).hex(), person, label)))
        return self.names[-1][1].id

    def reader(self, cast: Sequence[Entry.Named] = ()) -> Reader:
        return Reader(Table(play=None), {}, self.command.sender.person, os.urandom, cast)

    def stamped_events(self) -> list[Event]:
        return [Event(body, EVERYONE, self.now) for body in self.events]

    def decided(self, state: S) -> Decision[S]:
        """Given the stream's state after these events."""
        return Decision(
            state,
            self.reply,
            self.stamped_events(),
            self.names,
            self.texts,
            self.alarms,
            new_codes=self.new_codes,
            entries=self.entries,
            writes=self.writes,
            alongside=self.alongside,
        )

    def require_staff(self, to: str) -> None:
        if not self.command.sender.staff:
            raise Refusal("not_staff", f"Only staff can {to}.")


def malformed() -> Refusal:
    return Refusal("malformed", "That command asks for nothing that the lobby knows.")
