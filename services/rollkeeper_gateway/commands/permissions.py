"""What a sanction, or the want of a role, keeps a sender from."""

from typing import Final

from rollkeeper.chat import lobby_grammar
from rollkeeper.chat.grammar import Line
from rollkeeper.chat.office_reports import WHO_HOSTS, tell_term
from rollkeeper.engine.refusal import Refusal
from rollkeeper.v1.office_pb2 import SANCTION_BAN, SANCTION_HOSTBAN, SANCTION_MUTE
from rollkeeper_gateway.commands import game_questions
from rollkeeper_gateway.lookups.senders import Origin

CODES: Final = {SANCTION_BAN: "banned", SANCTION_HOSTBAN: "hostbanned", SANCTION_MUTE: "muted"}

# Listed this way round, so that a new command is closed to the banned until someone decides otherwise.
_DESPITE_A_BAN: Final = game_questions.VERBS | {"board", "top", "stats", "roles", "leave", "forget"}
_SPEECH: Final = frozenset({"team", "roll", "pick", "dispute"})


def against(line: Line, origin: Origin) -> Refusal | None:
    (role, terms), least = origin.standing, origin.office.least_to_host
    for sanction, term in terms.items():
        if _BARS[sanction](line):
            return Refusal(CODES[sanction], tell_term(sanction, term))
    if role < least and _takes_a_room(line):
        return Refusal("may_not_host", f"{WHO_HOSTS[least]} here. Ask the staff for the role.")
    return None


def _takes_part(line: Line) -> bool:
    return not (line.verb in _DESPITE_A_BAN or lobby_grammar.is_question(line) or _queues(line) in ("", "leave"))


def _takes_a_room(line: Line) -> bool:
    return line.verb == "host" or _queues(line) == "join" or (line.verb == "share" and bool(line.argument))


def _speaks(line: Line) -> bool:
    return line.verb in _SPEECH


def _queues(line: Line) -> str | None:
    return line.argument.casefold() if line.verb == "queue" else None


_BARS: Final = {SANCTION_BAN: _takes_part, SANCTION_HOSTBAN: _takes_a_room, SANCTION_MUTE: _speaks}
