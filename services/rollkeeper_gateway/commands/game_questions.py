"""Answering questions about a game, from its read model."""

from rollkeeper.chat.grammar import Line
from rollkeeper.commands.codes import read_citation
from rollkeeper.community.proofs import tell_page, tell_proof
from rollkeeper.engine.composing import bind
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, counted, spans
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.salts import find_salt
from rollkeeper.store.eventlog.tables import Loaded
from rollkeeper.store.read_models import queries
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_gateway.lookups import tables
from rollkeeper_gateway.lookups.context import RequestContext

VERBS = frozenset({"pl", "status", "board", "orders", "proof"})


async def answer(connection: Connection, code: str, line: Line, person: str, console_url: str) -> Reply:
    _, table, _, _ = loaded = await tables.load(connection, code)
    message = Message(spans=spans(await _proof(connection, loaded, line.argument, console_url)))
    await words.fill_in(connection, [bind(message, table)])
    return Reply(status=STATUS_ACCEPTED, message=message, game=code)


async def asked_about(connection: Connection, case: RequestContext) -> str:
    """The game's code. In a room that has no game, `proof` is about the room's own dice."""
    try:
        return case.game().code
    except Refusal as refusal:
        if case.line.verb != "proof" or case.line.code or refusal.code != "no_game":
            raise
        if code := await queries.dice_of(connection, case.origin.room):
            return code
        raise


async def _proof(connection: Connection, loaded: Loaded, argument: str, console_url: str) -> Words:
    table = loaded.table
    _, number = read_citation(argument) or ("", 0)
    if proof := await queries.find_proof(connection, table.code, number):
        salt = await find_salt(connection, proof)
        told = tell_proof(proof, salt.salting, await queries.message_behind(connection, table.code, number))
        return [told, tell_page(console_url, proof, table.room)]
    if 1 <= number <= table.dice.rolls:
        raise Refusal("unknown_roll", f"Roll {number} has not been announced yet. Ask again in a moment.")
    raise Refusal("unknown_roll", f"{table.code} has no roll {number}: it has had {counted(table.dice.rolls, 'roll')}.")
