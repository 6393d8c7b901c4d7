"""The lines that go to a community's office."""

import re
from typing import Final

from rollkeeper.chat.grammar import PREFIXES, Line, require_argument
from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.commands.codes import as_code
from rollkeeper.community.office import ROLES, SANCTIONS, Role, Sanction
from rollkeeper.durations import show_seconds, split_seconds
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.text.parsing import split_verb
from rollkeeper.messages import Words, code, command, quote
from rollkeeper.punctuation import bare, narrowed
from rollkeeper.v1.office_pb2 import OfficeCommand, StaffActed

LONGEST_SANCTION: Final = 3650 * 86400
LONGEST_RANK: Final = 100

_ROLES = {name: role for role, name in ROLES.items()} | {"anyone": min(ROLES)}
_IMPOSING = {name: sanction for sanction, name in SANCTIONS.items()}
_LIFTING = {f"un{name}": sanction for sanction, name in SANCTIONS.items()}


def naming(line: Line) -> str:
    """The words that begin with whom the line is about. Empty if it is about nobody."""
    if line.verb == "role":
        return _with_role(line)[0]
    return require_argument(line) if line.verb in ("logout", *_IMPOSING, *_LIFTING) else ""


def office_command(line: Line, after_name: str) -> OfficeCommand:
    if line.verb in ("link", "forget"):
        return _link(line) if line.verb == "link" else _forget(line)
    if line.verb in _IMPOSING:
        return _impose(line, _IMPOSING[line.verb], after_name)
    if line.verb in _LIFTING:
        return OfficeCommand(act=StaffActed(lift=_LIFTING[line.verb]), words=after_name)
    if line.verb == "maprole":
        rank, role = _with_role(line)
        if not 0 < len(rank := rank.removeprefix("@")) <= LONGEST_RANK:
            raise _usage(line, f"A rank's name is 1 to {LONGEST_RANK} characters. ")
        return OfficeCommand(act=StaffActed(map_rank=StaffActed.MapRank(role=role)), words=rank)
    if after_name:
        raise _usage(line)
    return OfficeCommand(act=_setting(line))


def confirms_forgetting(line: Line) -> bool:
    return (line.verb, line.argument.casefold()) == ("forget", "me confirm")


def with_page(words: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:(.*) )?([1-9][0-9]{0,5})", words)
    return (found[1] or "", int(found[2])) if found else (words, 1)


def _setting(line: Line) -> StaffActed:
    if line.verb in ("enable", "disable"):
        return StaffActed(switch_room=StaffActed.SwitchRoom(enabled=line.verb == "enable"))
    match line.verb, narrowed(require_argument(line)).casefold():
        case "role", _:
            return StaffActed(give_role=_with_role(line)[1])
        case "logout", _:
            return StaffActed(log_out=True)
        case "hosting", role if role in _ROLES:
            return StaffActed(let_host=_ROLES[role])
        case "public", "on" | "off" as switch:
            return StaffActed(set_public=switch == "on")
        case "prefix", sign if PREFIXES.fullmatch(sign):
            return StaffActed(set_prefix=sign)
        case "prefix", _:
            signs: Words = [code("! $ % & + , . ; = ? ^"), ", not beginning with two dots, or one of ", code("- ~")]
            raise _usage(line, "A prefix is up to three of ", signs, ". ")
    raise _usage(line)


def _with_role(line: Line) -> tuple[str, Role]:
    words = require_argument(line)
    before, _, role = words[: len(bare(words))].rpartition(" ")
    role = narrowed(role)
    if not before or role.casefold() not in _ROLES:
        raise _usage(line)
    return before, _ROLES[role.casefold()]


def _impose(line: Line, sanction: Sanction, words: str) -> OfficeCommand:
    seconds, why = split_seconds(words)
    if not seconds:
        raise _usage(line, "Give a time with its unit, such as ", code("30m"), " or ", code("7d"), ". ")
    if seconds > LONGEST_SANCTION:
        raise _usage(line, f"The longest time is {show_seconds(LONGEST_SANCTION)}. ")
    if not why:
        raise _usage(line, "Give a reason, which they and the modlog will be told. ")
    imposed = StaffActed(impose=StaffActed.Impose(sanction=sanction))
    return OfficeCommand(act=imposed, seconds=seconds, words=why)


def _link(line: Line) -> OfficeCommand:
    first, pin = split_verb(line.argument)
    if not first:
        return OfficeCommand(step=OfficeCommand.STEP_OFFER_LINK)
    if first.casefold() == "confirm":
        return OfficeCommand(step=OfficeCommand.STEP_CONFIRM_LINK, words=bare(pin).upper())
    if offer := as_code(line.argument):
        return OfficeCommand(step=OfficeCommand.STEP_ASK_LINK, words=offer)
    raise Refusal("bad_argument", quote(line.argument), " is not a code. ", command("link"), " gives you one.")


def _forget(line: Line) -> OfficeCommand:
    if confirms_forgetting(line):
        return OfficeCommand(step=OfficeCommand.STEP_FORGET)
    if line.argument.casefold() != "me":
        raise _usage(line)
    return OfficeCommand(step=OfficeCommand.STEP_ASK_TO_FORGET)


def _usage(line: Line, *cause: Words) -> Refusal:
    return Refusal("bad_argument", cause, "Say ", command(VOCABULARY[line.verb].usage), ".")
