"""Finding the person, game or roll that one of the league's commands is about."""

import re

from rollkeeper.chat.grammar import Line
from rollkeeper.community.league.state import League
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command, quote
from rollkeeper.runtime.turns import paced
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import holders
from rollkeeper.store.eventlog import words
from rollkeeper.store.read_models import queries
from rollkeeper.v1.bus_pb2 import Sender
from rollkeeper.v1.league_pb2 import LeagueCommand, PointsClaimed
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_gateway.commands import game_questions
from rollkeeper_gateway.lookups import people
from rollkeeper_gateway.lookups.context import RequestContext
from rollkeeper_gateway.lookups.routing import route


def not_staff(line: Line) -> Refusal:
    instead: Words = [" ", command("stats"), " shows your points."] if line.verb == "points" else ""
    return Refusal("not_staff", "Only staff can use ", command(line.verb), ".", instead)


async def person_named(connection: Connection, case: RequestContext, typed: str) -> Sender:
    who, rest = await people.named(connection, case.adapter, case.request, typed)
    if rest:
        raise Refusal("unknown_name", "I know nobody here called ", quote(typed), ". Give their whole name.")
    return who


async def claims(connection: Connection, case: RequestContext, league: League, typed: str) -> PointsClaimed:
    """From `all`, `NAME` or `NAME as OLD`. Empty if no unclaimed name fits."""
    labels = await words.labels_by_id(connection, league.unclaimed)
    unclaimed = {fold(label): name_id async for name_id, label in paced(labels.items())}
    if typed.lower() == "all":
        bearers = await holders.bearers(connection, league.community, unclaimed)
        return PointsClaimed(claims={unclaimed[key]: each[0].person for key, each in bearers.items() if len(each) == 1})
    who, rest = await people.named(connection, case.adapter, case.request, typed)
    old = re.fullmatch("as (.+)", rest, re.IGNORECASE) if rest else None
    if rest and not old:
        raise Refusal("bad_argument", "Say ", command("points claim NAME [as OLD]"), ", with their whole name.")
    name_id = unclaimed.get(fold(old[1] if old else who.name))
    return PointsClaimed(claims={name_id: who.person} if name_id else {})


async def game_meant(connection: Connection, case: RequestContext, code: str) -> str:
    """The game with this code or, without one, the game that `proof` would take."""
    known = await queries.locate(connection, [code]) if code else case.known
    try:
        return route(case.request, case.line._replace(code=code), case.origin, known).code
    except Refusal as refusal:
        if not code and refusal.code == "no_game" and (dice := await queries.dice_of(connection, case.origin.room)):
            return dice
        raise


async def proof(
    connection: Connection, case: RequestContext, dispute: LeagueCommand.Dispute, console_url: str
) -> Message:
    asking = case.line._replace(verb="proof", argument=str(dispute.roll))
    return (
        await game_questions.answer(connection, dispute.code, asking, case.origin.sender.person, console_url)
    ).message
