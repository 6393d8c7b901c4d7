"""Answering from the read models."""

from rollkeeper.chat import reports
from rollkeeper.chat.codes import read_citation
from rollkeeper.chat.grammar import Line
from rollkeeper.chat.roll_pages import tell_page
from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.composing import bind
from rollkeeper.engine.game import AnyTable
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.view import view_for
from rollkeeper.messages import Words, counted, spans
from rollkeeper.store import directory, queries, views, words
from rollkeeper.store.database import Connection
from rollkeeper.store.tables import Loaded, load_tables
from rollkeeper.store.wardrobe import Wardrobe
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, GameView, Reply
from rollkeeper.v1.message_pb2 import Message

VERBS = reports.VERBS | {"proof"}


async def answer(connection: Connection, code: str, line: Line, person: str, console_url: str) -> Reply:
    verb, argument = line.verb, line.argument
    game, table, _, _ = loaded = await load(connection, code)
    if verb == "proof":
        message = Message(spans=spans(await _proof(connection, loaded, argument, console_url)))
    else:
        # Only `orders` is private, so only it may use what the asker alone knows.
        view = view_for(game, table, await _seat_of(connection, table, person) if verb == "orders" else SPECTATOR)
        battle = await queries.last_battle(connection, code) if verb == "status" else None
        told = reports.answer(verb, game, view, battle)
        message = Message(spans=spans(told), buttons=reports.buttons(verb, view))
    await words.fill_in(connection, [bind(message, table)])
    return Reply(status=STATUS_ACCEPTED, message=message, private=verb == "orders", game=code)


async def named_view(connection: Connection, code: str, person: str, wardrobe: Wardrobe) -> GameView:
    game, table, _, _ = await load(connection, code)
    view = view_for(game, table, await _seat_of(connection, table, person))
    await wardrobe.dress(connection, view, game, table)
    labels = (span for choice in (*view.orders, *view.choices) for span in choice.button.label)
    in_labels = (span.player for span in labels if span.HasField("player"))
    await words.name(connection, [view.host, *(seat.player for seat in view.seats), *in_labels])
    return view


async def characters_in(connection: Connection, code: str) -> list[str]:
    return [seat.character for seat in (await load(connection, code)).table.seats]


async def load(connection: Connection, code: str) -> Loaded:
    """The read model, with any events that the projector has not reached, so one's own order always shows."""
    return (await load_tables(connection, [code], f"{views.LIVE}.games"))[code]


async def _seat_of(connection: Connection, table: AnyTable, person: str) -> int:
    """They may have sat down before they linked their accounts."""
    if (seat := table.seat_of(person)) or not person:
        return seat
    former = (await directory.former_of(connection, [person]))[person]
    return next(filter(None, map(table.seat_of, former)), SPECTATOR)


async def _proof(connection: Connection, loaded: Loaded, argument: str, console_url: str) -> Words:
    table = loaded.table
    _, number = read_citation(argument) or ("", 0)
    if proof := await queries.find_proof(connection, table.code, number):
        told = reports.tell_proof(proof, await queries.message_behind(connection, table.code, number))
        return [told, tell_page(console_url, proof, table.room)]
    if 1 <= number <= table.dice.rolls:
        raise Refusal("unknown_roll", f"Roll {number} has not been announced yet. Ask again in a moment.")
    raise Refusal("unknown_roll", f"{table.code} has no roll {number}: it has had {counted(table.dice.rolls, 'roll')}.")
