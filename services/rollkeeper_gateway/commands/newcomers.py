"""Finding the substitute or the new host that a line names, on any of the community's platforms."""

from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import quote
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import offices
from rollkeeper.v1.bus_pb2 import NamedPerson, Sender
from rollkeeper_gateway.lookups import people
from rollkeeper_gateway.lookups.context import RequestContext


async def substitutes(connection: Connection, case: RequestContext) -> list[NamedPerson]:
    """Who NEW could be in `OLD NEW`. Only the game can tell where OLD ends."""
    words = case.line.argument
    starts = [at + 1 for at, char in enumerate(words) if char in " ,"][-people.MOST_WORDS_IN_A_NAME :]
    found, why_not = [], None
    for ending in (words[start:] for start in starts if words[start:].strip() == words[start:] != ""):
        try:
            who = await _whole_name(connection, case, ending)
            if not await offices.may_sit(connection, case.request.community, who.person):
                raise Refusal("banned", quote(ending), " is banned from playing here. Pick another.")
            found.append(NamedPerson(typed=ending, who=who))
        except Refusal as refusal:
            why_not = why_not if refusal.code == "unknown_name" else refusal
    if why_not and not found:
        raise why_not
    return found


async def new_host(connection: Connection, case: RequestContext) -> Sender:
    who = await _whole_name(connection, case, case.line.argument)
    if not await offices.may_host(connection, case.request.community, who.person):
        raise Refusal("may_not_host", quote(case.line.argument), " may not host here. Pick another, or ask the staff.")
    return who


async def _whole_name(connection: Connection, case: RequestContext, typed: str) -> Sender:
    who, rest = await people.named(connection, case.adapter, case.request, typed)
    if rest or not who.adapter:
        cure = "Give the whole name of one person who has spoken to me, or mention them."
        raise Refusal("unknown_name", "I can't tell who ", quote(typed), f" is. {cure}")
    return who
