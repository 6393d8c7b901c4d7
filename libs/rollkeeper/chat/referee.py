"""Deciding a command that is sent to a game: parse its words, apply the rules, and write the reply."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, islice
from random import Random

from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Proto

from rollkeeper.chat.vocabulary import BY_WORD
from rollkeeper.community.people import BOTS
from rollkeeper.dice.roller import Dice
from rollkeeper.dice.scheme import luck_text, text_digest
from rollkeeper.engine.beacon_state import with_timing
from rollkeeper.engine.decide import decide
from rollkeeper.engine.decision import Decision
from rollkeeper.engine.events import pack, pack_into, unpack
from rollkeeper.engine.game import AnyGame, AnyTable, OrderForm
from rollkeeper.engine.handlers.by_hand import require_awardable
from rollkeeper.engine.handlers.chains import wants_luck
from rollkeeper.engine.handlers.guards import (
    require_host,
    require_in_time,
    require_live,
    require_not_struck,
    require_playing,
)
from rollkeeper.engine.handlers.host_tools import require_tools
from rollkeeper.engine.handlers.orders import ordering_seat
from rollkeeper.engine.handlers.theme import LONGEST_THEME
from rollkeeper.engine.handlers.throws import require_may_allow, still_in
from rollkeeper.engine.names.labels import label_for
from rollkeeper.engine.reader import Reader
from rollkeeper.engine.refusal import NotYet, Refusal
from rollkeeper.engine.stand_ins import named_stand_ins, names_a_stand_in
from rollkeeper.engine.table import Stage
from rollkeeper.engine.text import replies
from rollkeeper.engine.text.awards import read_award
from rollkeeper.engine.text.notation import read_rollers, throw_for
from rollkeeper.engine.text.parsing import read_order, require_no_argument, split_verb
from rollkeeper.engine.view import view_for
from rollkeeper.messages import command as typed_command
from rollkeeper.v1 import table_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, Sender

_BOT_NAMES = ("Ash", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Ivy", "Juniper", "Kapok")
_FROM_A_SEAT = ("join_words", "take_seat", "entry", "order_words", "order", "team_words")
_WORD_EDGE = r"(?:(?<!\w)|(?!\w))"


def decide_command(
    command: Command,
    game: AnyGame,
    table: AnyTable,
    labels: Mapping[str, str],
    dice: Dice,
    now: int,
    random_bytes: Callable[[int], bytes],
) -> Decision[AnyTable]:
    now, command = max(now, table.now), _with_table_ids(game, table, command)
    parser = _CommandParser(game, table, labels, command, random_bytes)
    first: Decision[AnyTable] | None = None
    try:
        if (words := command.order_words) and (pair := game.split_order(words, parser.reader)):
            parser = _CommandParser(game, table, labels, _with_order_words(command, pair[0]), random_bytes)
            first = decide(game, table, parser.parse(now), dice, now, parser.order)
            parser = _CommandParser(game, first.state, labels, _with_order_words(command, pair[1]), random_bytes)
        sent = parser.parse(now)
        decision = decide(game, parser.table, sent, dice, now, parser.order)
    except Refusal as refusal:
        if first and isinstance(refusal, NotYet):
            # Its own first order is what the second would wait for.
            refusal = Refusal("malformed", "Send those two orders one at a time.")
        if parser.body in ("order", "order_words"):
            return Decision(table, replies.order_refused(game, table, parser.reader.seat, refusal))
        return Decision(table, replies.refused(table, refusal))
    is_deferred = table.beacon and decision.events[0].body == with_timing(sent, sent.TIMING_DEFERRED)
    reply = replies.deferred(table) if is_deferred else replies.accepted(game, parser.table, sent, parser.order)
    if table.beacon:
        reply.waits_for_beacon = bool(decision.state.held)
    after, names, texts = decision.state, parser.reader.names, parser.reader.texts
    return Decision(
        after,
        reply,
        [*first.events, *decision.events] if first else decision.events,
        [(after.code, name) for name in names] if names else (),
        [(after.code, text) for text in texts] if texts else (),
    )


def _with_order_words(command: Command, words: str) -> Command:
    part = Command()
    part.CopyFrom(command)
    part.order_words = words
    return part


class _CommandParser:
    """Turns one command into its logged form, with no names or words. Those collect in `reader`.

    Lateness and having been struck are checked here. `decide` also replays old records, which can hold both.
    """

    def __init__(
        self,
        game: AnyGame,
        table: AnyTable,
        labels: Mapping[str, str],
        command: Command,
        random_bytes: Callable[[int], bytes],
    ) -> None:
        self.game = game
        self.table = table
        self.command = command
        self.random_bytes = random_bytes
        self.body = command.WhichOneof("body")
        files = [unpack(file) for file in command.files[:]] if game.files else ()
        cast = command.entry.cast if self.body == "entry" else ()
        self.reader = Reader(table, labels, command.sender.person, random_bytes, cast, files)
        # Set once an order has been authorised and parsed.
        self.order: Proto | None = None

    def parse(self, now: int) -> pb.TableCommand:
        command = self.command
        sent = pb.TableCommand()
        if self.body == "table":
            sent.CopyFrom(command.table)
        else:
            require_live(self.table)
        if command.HasField("sender"):
            sender = command.sender
            # A clock that runs fast must not shield an order from being replaced.
            sent.actor, sent.sent_at_us = sender.person, min(command.sent_at_us, now)
            sent.phase, sent.staff = command.phase, sender.staff
        match self.body:
            case "order_words" | "order":
                self._order(sent)
            case "join_words":
                require_not_struck(self.table, sent.actor)
                join = sent.join
                join.person.CopyFrom(self._seat(command.sender, command.sender.name))
                if not self.game.by_hand and (luck := self._luck(sent, command.join_words)):
                    join.luck.CopyFrom(luck)
            case "take_seat":
                sent.join.CopyFrom(self._take_seat(sent))
            case "entry":
                sent.join.CopyFrom(self._entry(sent))
            case "add_bots":
                sent.add_bots.CopyFrom(pb.AddBots(bots=self._bots(command.add_bots)))
            case "team_words":
                text = self.reader.keep_text(command.team_words, longest=len(command.team_words))
                channel = command.sender.adapter if command.in_team_channel else ""
                sent.tell_team.CopyFrom(pb.TellTeam(seat=self.reader.seat, text=text, channel=channel))
            case "throw":
                sent.throw.CopyFrom(self._throw(sent))
            case _:
                self._parse_for_host(sent)
        return sent

    def _parse_for_host(self, sent: pb.TableCommand) -> None:
        command = self.command
        match self.body:
            case "modkill_name":
                require_host(self.table, sent, "modkill")
                sent.modkill.seat = self.reader.find(self._with_seat_numbers(command.modkill_name))
            case "substitute":
                require_host(self.table, sent, "seat a substitute")
                sent.substitute.CopyFrom(self._substitute())
            case "winner_names":
                require_awardable(self.game, self.table, sent)
                sent.award.CopyFrom(read_award(self._with_seat_numbers(command.winner_names), self.reader))
            case "set_theme":
                owner = "" if command.set_theme.from_library else command.sender.person
                sent.set_theme.CopyFrom(self.reader.keep_text(command.set_theme.name, longest=LONGEST_THEME))
                self.reader.texts[-1] = self.reader.texts[-1]._replace(person=owner)
            case "tool_words":
                sent.use_tool.body.CopyFrom(pack(self._tool(sent)))
            case "newcomers":
                sent.add_players.people.extend([self._seat(who, who.name) for who in command.newcomers.people])
            case "roller_names":
                require_may_allow(self.game, self.table, sent)
                names = self._with_seat_numbers(command.roller_names)
                sent.allow_rolls.CopyFrom(read_rollers(self.game, names, self.reader))
            case "new_host":
                sent.subhost.person.CopyFrom(self._known(command.new_host))
            case "table" if sent.HasField("skip_beacon"):
                sent.skip_beacon.person.CopyFrom(self._known(command.sender))

    def _throw(self, sent: pb.TableCommand) -> pb.Throw:
        asked, chain = self.command.throw, self.table.dice.current
        throw, words = throw_for(asked.words, self.reader, still_in(self.game, self.table))
        text, commitment = luck_text(self.command.message_id, words), chain.commitment if chain else b""
        throw.roller.CopyFrom(self._known(self.command.sender))
        throw.message.CopyFrom(self.reader.keep_text(text, longest=len(text), nonce=commitment))
        throw.themes.extend(map(self.reader.keep_text, asked.themes))
        throw.before_commitment = asked.before_commitment or self._is_before_commitment(sent)
        return throw

    def _tool(self, sent: pb.TableCommand) -> Proto:
        tools = require_tools(self.game, self.table, sent)
        require_playing(self.table)
        verb, argument = split_verb(self.command.tool_words)
        return tools.read(verb, self._with_seat_numbers(argument), self.reader)

    def _known(self, who: Sender) -> pb.Person:
        """Return a person under their name at this table, or else under one that no player has."""
        members = (*(seat.member for seat in self.table.seats), self.table.host)
        if name_id := next((member.name_id for member in members if member.person == who.person), ""):
            return pb.Person(id=who.person, name_id=name_id, adapter=who.adapter)
        return self._seat(who, who.name, beside=[self.reader.label(self.table.host.name_id)])

    def _order(self, sent: pb.TableCommand) -> None:
        verb, argument = split_verb(self.command.order_words)
        ready_made = self._unpack_order() if self.body == "order" else None
        form = self.game.form_for(verb) if ready_made is None else self.game.form_of(ready_made)
        # `start now` is the host's own command, unless it can be this game's order.
        if (shared := BY_WORD.get(verb)) and not shared.takes_argument:
            starting = self.table.stage is Stage.SIGN_UP and (sent.staff or sent.actor == self.table.host.person)
            if form is None or (starting and shared.who == "host"):
                require_no_argument(shared.usage, argument)
        # A late order is refused as late, whatever its words would mean by now.
        if (seat := ordering_seat(self.game, self.table, sent, form)) and not (form and form.any_phase):
            require_in_time(self.table, sent)
        self.reader.acting_for = seat
        if names_a_stand_in(self.game, form) and (found := [m.who for m in self.command.mentions if not m.typed]):
            self.reader.named = self._known(found[0])
        self.order = self._read(verb, argument) if ready_made is None else self._checked(ready_made, form)
        logged = sent.order
        logged.seat = seat
        pack_into(logged.body, self.order)
        is_gathering = wants_luck(self.table) and self.table.stage is Stage.PLAYING
        if is_gathering and self.command.message_id and not self._is_before_commitment(sent):
            logged.luck = text_digest(self._commitment(), luck_text(self.command.message_id))

    def _read(self, verb: str, argument: str) -> Proto:
        is_free = self.reader.named or ((form := self.game.form_for(verb)) is not None and form.free_text)
        words = self._with_mentions(argument, lambda who: who.name) if is_free else self._with_seat_numbers(argument)
        return read_order(self.game, verb, words, self.reader)

    def _unpack_order(self) -> Proto:
        try:
            return unpack(self.command.order)
        except DecodeError:
            raise Refusal("malformed", "That order's bytes are not the message that it names.") from None

    def _checked(self, order: Proto, form: OrderForm | None) -> Proto:
        """Make a ready-made order fit for the log."""
        seat = self.reader.seat
        if form and form.words_only and not (seat and order in self.game.choices(self.table, seat)):
            raise Refusal("malformed", "That order must be sent as a line.")
        # Unknown fields would carry anything at all into the log.
        order.DiscardUnknownFields()
        self.reader.put_placeholders(order, lambda: view_for(self.game, self.table, self.reader.seat))
        return order

    def _take_seat(self, sent: pb.TableCommand) -> pb.Join:
        """Join by `play`, whose message may be older than the table, and is then no luck for its dice."""
        require_not_struck(self.table, sent.actor)
        is_lucky = sent.sent_at_us > self.table.attended_at and not self.game.by_hand
        sent.sent_at_us = max(sent.sent_at_us, self.table.opened_at)
        person = self._seat(self.command.sender, self.command.sender.name)
        luck = self._luck(sent, "") if is_lucky else None
        return pb.Join(person=person, luck=luck, remote=self.command.take_seat.remote)

    def _entry(self, sent: pb.TableCommand) -> pb.Join:
        entry = self.command.entry
        if not self.game.in_campaign:
            raise Refusal("malformed", f"{self.game.title} is not played with characters.")
        require_not_struck(self.table, sent.actor)
        require_in_time(self.table, sent)
        join = pb.Join(character=entry.entrant.character)
        if entry.WhichOneof("what"):
            join.entry.CopyFrom(entry.order if entry.HasField("order") else pack(self._read(*split_verb(entry.words))))
        if not self.reader.seat:
            join.person.CopyFrom(self._seat(self.command.sender, entry.entrant.name))
            if self.table.stage is Stage.SIGN_UP and (luck := self._luck(sent, "")):
                join.luck.CopyFrom(luck)
        return join

    def _substitute(self) -> pb.Substitute:
        words = self.command.substitute.words
        cause = "I can't tell who the substitute is. They must have spoken to me, under a name of their own. "
        refusal = Refusal("unknown_name", cause, "Then say ", typed_command("sub OLD NEW"), ".", rule="G-13")
        for candidate in self.command.substitute.candidates:
            try:
                old = words.removesuffix(candidate.typed).rstrip(", ")
                seat = self.reader.find(self._with_seat_numbers(old))
            except Refusal as unclear:
                refusal = unclear
            else:
                name = candidate.who.name
                if self.table.seat(seat).character:
                    name = f"{self.reader.seat_labels[seat - 1].partition(' / ')[0]} / {name}"
                return pb.Substitute(seat=seat, person=self._seat(candidate.who, name))
        raise refusal

    def _bots(self, wanted: int) -> Iterator[pb.Join]:
        for number in islice((n for n in count(1) if not self.table.seat_of(f"bot-{n}")), wanted):
            bot = pb.Join(person=self._seat(Sender(person=f"bot-{number}", adapter=BOTS), _bot_name(number)))
            if part := self.game.in_campaign:
                sheet = pack(part.campaign.random_sheet(Random(self.random_bytes(16))))
                bot.character.CopyFrom(pb.Character(id=bot.person.id, name_id=bot.person.name_id, sheet=sheet))
            yield bot

    def _seat(self, who: Sender, name: str, beside: Sequence[str] = ()) -> pb.Person:
        label = label_for(name, [*beside, *self.reader.seat_labels, *(each.label for each in self.reader.names)])
        name_id = self.reader.keep_name(label, who.person)
        return pb.Person(id=who.person, name_id=name_id, adapter=who.adapter, bot=who.adapter == BOTS)

    def _is_before_commitment(self, sent: pb.TableCommand) -> bool:
        return sent.sent_at_us < self.table.opened_at or sent.sent_at_us <= self.table.restored_at

    def _luck(self, sent: pb.TableCommand, words: str) -> pb.Text | None:
        """Keep a message as salt for the dice, unless the referee had already read it when it chose them."""
        if sent.sent_at_us <= self.table.restored_at:
            return None
        text = luck_text(self.command.message_id, words)
        return self.reader.keep_text(text, longest=len(text), nonce=self._commitment())

    def _commitment(self) -> bytes:
        chain = self.table.dice.upcoming
        return chain.commitment if chain else b""

    def _with_seat_numbers(self, words: str) -> str:
        return self._with_mentions(words, self._seat_number)

    def _seat_number(self, who: Sender) -> str:
        if seat := self.table.seat_of(who.person):
            return f" #{seat}"
        raise Refusal("unknown_name", "Someone you mentioned is not in this game.", rule="G-13")

    def _with_mentions(self, words: str, spell: Callable[[Sender], str]) -> str:
        mentions = self.command.mentions
        if mentions and (people := {mention.typed: mention.who for mention in mentions if mention.typed}):
            # In one pass and never inside a word, or a mention of Al would be found in `@Alan`.
            spellings = "|".join(map(re.escape, sorted(people, key=len, reverse=True)))
            words = re.sub(f"@?{_WORD_EDGE}({spellings}){_WORD_EDGE}", lambda found: spell(people[found[1]]), words)
        return " ".join(words.split())


def _bot_name(number: int) -> str:
    lap, index = divmod(number - 1, len(_BOT_NAMES))
    return f"{_BOT_NAMES[index]} Bot" + (f" {lap + 1}" if lap else "")


def _with_table_ids(game: AnyGame, table: AnyTable, command: Command) -> Command:
    """Put everyone in a command under the id that this table has for them, which linking accounts does not change."""
    if not [who for who in _people_in(command) if who.former]:
        return command
    known = Command()
    known.CopyFrom(command)
    seated = [seat.member.person for seat in table.seats]
    former = [*table.struck, *table.former_hosts, *(person for seat in table.seats for person in seat.former)]
    others = [*former, *(room.sponsor for room in table.rooms), *(held.sent.actor for held in table.held)]
    others += (who.person for who in named_stand_ins(game, table).values())
    # One account may host, and the other play.
    as_host = command.WhichOneof("body") not in _FROM_A_SEAT and not command.table.HasField("leave")
    for number, who in enumerate(_people_in(known)):
        ids = [*([table.host.person] if as_host and not number else []), *seated, table.host.person, *others]
        who.person = next((each for each in ids if each == who.person or each in who.former), who.person)
    return known


def _people_in(command: Command) -> list[Sender]:
    """List the people in a command, the sender first."""
    if not command.mentions and command.WhichOneof("body") not in ("substitute", "newcomers", "new_host"):
        return [command.sender]
    named = (each.who for each in (*command.mentions, *command.substitute.candidates))
    return [
        command.sender,
        *named,
        *command.newcomers.people,
        *([command.new_host] if command.HasField("new_host") else []),
    ]
