"""Taking the names and words out of a command, which leaves what the log may keep."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Final, NamedTuple

from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Proto

from rollkeeper.dice.scheme import luck_text, text_digest
from rollkeeper.engine.chains import wants_luck
from rollkeeper.engine.events import pack, unpack
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.guards import require_host, require_live, require_own_live_seat, require_this_phase
from rollkeeper.engine.labels import label_for
from rollkeeper.engine.names import Names
from rollkeeper.engine.reading import read_order, split_verb
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import command as typed_command
from rollkeeper.v1 import table_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, Sender

# The adapter that plays for bots. A bot's account is its person id: it has no identity to protect.
BOTS: Final = "bots"
_BOT_NAMES = ("Ash", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Ivy", "Juniper", "Kapok")
_WORD_EDGE = r"(?:(?<!\w)|(?!\w))"


class Name(NamedTuple):
    id: str
    person: str
    label: str


class Text(NamedTuple):
    id: str
    person: str
    nonce: bytes
    body: str


@dataclass
class Intake:
    """Reads one command against one table, and collects what belongs in the erasable tables."""

    game: AnyGame
    table: AnyTable
    labels: Mapping[str, str]
    command: Command
    random_bytes: Callable[[int], bytes]
    names: list[Name] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    def read(self, now: int) -> pb.TableCommand:
        command = self.command
        sent = pb.TableCommand()
        sent.CopyFrom(command.table)
        if command.HasField("sender"):
            # A clock that runs fast must not shield an order from being replaced.
            sent.actor, sent.sent_at_us = command.sender.person, min(command.sent_at_us, now)
            sent.phase = command.phase
        if not command.HasField("table"):
            require_live(self.table)
        match command.WhichOneof("body"):
            case "join_words":
                luck = self._text(luck_text(command.message_id, command.join_words), self._commitment())
                sent.join.CopyFrom(pb.Join(person=self._seat(command.sender), luck=luck))
            case "add_bots":
                sent.add_bots.CopyFrom(pb.AddBots(bots=self._bots(command.add_bots)))
            case "order_words" | "order":
                sent.order.CopyFrom(self._order(sent))
            case "team_words":
                text = self._text(command.team_words, self.random_bytes(16))
                sent.tell_team.CopyFrom(pb.TellTeam(seat=self.table.seat_of(sent.actor), text=text))
            case "modkill_name":
                require_host(self.table, sent, "modkill")
                sent.modkill.seat = self._seats().find(self._with_seat_numbers(command.modkill_name))
            case "substitute":
                require_host(self.table, sent, "seat a substitute")
                sent.substitute.CopyFrom(self._substitute())
        return sent

    def _order(self, sent: pb.TableCommand) -> pb.Order:
        # A late order is refused as late, whatever its words would mean by now.
        seat = require_own_live_seat(self.game, self.table, sent.actor)
        require_this_phase(self.table, sent)
        if self.command.HasField("order"):
            body = self._typed_order()
        else:
            verb, argument = split_verb(self.command.order_words)
            body = read_order(self.game, f"{verb} {self._with_seat_numbers(argument)}", self._seats())
        order = pb.Order(seat=seat, body=pack(body))
        if self.command.message_id and wants_luck(self.table):
            order.luck = text_digest(self._commitment(), luck_text(self.command.message_id))
        return order

    def _typed_order(self) -> Proto:
        try:
            order = unpack(self.command.order)
        except DecodeError:
            raise Refusal("malformed", "That order's bytes are not the message that it names.") from None
        # Unknown fields would carry anything at all into the log.
        order.DiscardUnknownFields()
        return order

    def _substitute(self) -> pb.Substitute:
        words = self.command.substitute.words
        cause = "I can't tell who the substitute is. They must have spoken to me, under a name of their own. "
        refusal = Refusal("unknown_name", cause, "Then say ", typed_command("sub OLD NEW"), ".", rule="G-13")
        for candidate in self.command.substitute.candidates:
            try:
                old = words.removesuffix(candidate.typed).rstrip(", ")
                seat = self._seats().find(self._with_seat_numbers(old))
            except Refusal as unclear:
                refusal = unclear
            else:
                return pb.Substitute(seat=seat, person=self._seat(candidate.who))
        raise refusal

    def _bots(self, wanted: int) -> list[pb.Person]:
        free = (n for n in count(1) if not self.table.seat_of(f"bot-{n}"))
        return [self._seat(Sender(person=f"bot-{n}", name=_bot_name(n), adapter=BOTS)) for n in islice(free, wanted)]

    def _seat(self, who: Sender) -> pb.Person:
        label = label_for(who.name, [*self._seat_labels(), *(name.label for name in self.names)])
        self.names.append(name := Name(self.random_bytes(12).hex(), who.person, label))
        return pb.Person(id=who.person, name_id=name.id, adapter=who.adapter, bot=who.adapter == BOTS)

    def _text(self, body: str, nonce: bytes) -> pb.Text:
        self.texts.append(text := Text(self.random_bytes(12).hex(), self.command.sender.person, nonce, body))
        return pb.Text(id=text.id, digest=text_digest(nonce, body))

    def _commitment(self) -> bytes:
        chain = self.table.dice.upcoming
        return chain.commitment if chain else b""

    def _seat_labels(self) -> list[str]:
        return [self.labels.get(seat.member.name_id, "") for seat in self.table.seats]

    def _seats(self) -> Names:
        return Names(self._seat_labels())

    def _with_seat_numbers(self, words: str) -> str:
        people = {mention.typed: mention.who.person for mention in self.command.mentions if mention.typed}

        def seat_number(mention: re.Match[str]) -> str:
            if seat := self.table.seat_of(people[mention[1]]):
                return f" #{seat}"
            raise Refusal("unknown_name", "Someone you mentioned is not in this game.", rule="G-13")

        if people:
            # In one pass and never inside a word, or a mention of Al would be found in `@Alan`.
            spellings = "|".join(map(re.escape, sorted(people, key=len, reverse=True)))
            words = re.sub(f"@?{_WORD_EDGE}({spellings}){_WORD_EDGE}", seat_number, words)
        return " ".join(words.split())


def _bot_name(number: int) -> str:
    lap, index = divmod(number - 1, len(_BOT_NAMES))
    return f"{_BOT_NAMES[index]} Bot" + (f" {lap + 1}" if lap else "")
