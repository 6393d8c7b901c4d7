"""A person who links their accounts gets a new id, while a table goes on knowing them by the old one."""

from rollkeeper.engine.game import AnyTable
from rollkeeper.v1.bus_pb2 import Command, Sender

_FROM_A_SEAT = ("join_words", "entry", "order_words", "order", "team_words")


def as_known_at(table: AnyTable, command: Command) -> Command:
    """The command, with everyone in it under the id that this table has for them."""
    if not any(who.former for who in _people_in(command)):
        return command
    known = Command()
    known.CopyFrom(command)
    seated = [seat.member.person for seat in table.seats]
    former = [*table.struck, *table.former_hosts, *(person for seat in table.seats for person in seat.former)]
    others = [*former, *(room.sponsor for room in table.rooms)]
    # One account may host, and the other play.
    as_host = command.WhichOneof("body") not in _FROM_A_SEAT and not command.table.HasField("leave")
    for number, who in enumerate(_people_in(known)):
        ids = [*([table.host.person] if as_host and not number else []), *seated, table.host.person, *others]
        who.person = next((each for each in ids if each == who.person or each in who.former), who.person)
    return known


def _people_in(command: Command) -> list[Sender]:
    """The sender first."""
    if not command.mentions and command.WhichOneof("body") not in ("substitute", "new_host"):
        return [command.sender]
    named = (each.who for each in (*command.mentions, *command.substitute.candidates))
    return [command.sender, *named, *([command.new_host] if command.HasField("new_host") else [])]
