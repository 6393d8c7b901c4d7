"""What the sender of a command is told (G-5, G-6)."""

from google.protobuf.message import Message as Proto

from rollkeeper.durations import spell_seconds
from rollkeeper.engine.composing import bind, written
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.stand_ins import seat_covered_by
from rollkeeper.engine.titles import title_of
from rollkeeper.engine.view import may_act
from rollkeeper.messages import Words, code, joined, player, players, spans
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply
from rollkeeper.v1.table_pb2 import TableCommand


def accepted(game: AnyGame, before: AnyTable, command: TableCommand, order: Proto | None) -> Reply:
    """Make the reply to an accepted command. Most need no words, because the room is told of them."""
    words: Words = ()
    match action := command.WhichOneof("action"):
        case "order":
            words = game.acknowledge(before, command.order.seat, order)
        case "tell_team" if not command.tell_team.channel:
            seat = command.tell_team.seat
            words = ["Sent to ", players(set(game.team(before, seat)) - {seat}), "."]
        case "autostart" if command.autostart.seconds:
            # `20:00` could be taken for a time of day.
            words = f"That is a wait of {spell_seconds(command.autostart.seconds)}."
        case "extend":
            words = f"That adds {spell_seconds(command.extend.seconds)}."
        case "leave" if covered := seat_covered_by(game, before, command.actor):
            again: Words = [" Say ", code("leave"), " again to give up your own seat."]
            is_seated = before.seat_of(command.actor)
            words = ["You no longer stand in for ", player(covered), ".", again if is_seated else ""]
        case "join" if before.campaign:
            if not before.seat_of(command.actor):
                words = f"You have entered {before.code}. Your prompts will come here, in private."
        case "join" if game.by_hand:
            how = "Its host will say in the room how it is played."
            words = ["You have joined ", title_of(game, before), f" ({before.code}). {how}"]
        case "join":
            words = f"You have joined {game.title} ({before.code}). Your prompts will come here, in private."
    reply = Reply(status=STATUS_ACCEPTED, game=before.code)
    if words and action not in ("autostart", "extend"):
        reply.private, reply.direct = True, action == "join"
    reply.message.MergeFromString(written(words, before))
    return reply


def deferred(table: AnyTable) -> Reply:
    reply = Reply(status=STATUS_ACCEPTED, game=table.code)
    reply.message.spans.add(text="Noted. That takes effect once the dice have fallen. (G-20)")
    return reply


def refused(table: AnyTable, refusal: Refusal) -> Reply:
    reply = refusal.reply()
    reply.game = table.code
    bind(reply.message, table)
    return reply


def order_refused(game: AnyGame, table: AnyTable, seat: int, refusal: Refusal) -> Reply:
    """Make the private reply to a refused order, which says what order still stands."""
    reply = refused(table, refusal)
    reply.private = True
    if may_act(game, table, seat) and (given := game.given(table, seat)):
        reply.message.spans.extend(spans([" Your order is still: ", joined(map(game.spell, given), "; "), "."]))
        bind(reply.message, table)
    return reply
