"""Secret orders and team talk (G-5, G-6, G-8)."""

from google.protobuf.message import Message as Proto

from rollkeeper.engine.audience import SPECTATOR, only
from rollkeeper.engine.events import unpack
from rollkeeper.engine.evolve import slots_of
from rollkeeper.engine.game import Game, OrderForm, Step
from rollkeeper.engine.handlers.closing import close_if_all_in
from rollkeeper.engine.handlers.guards import (
    require_own_live_seat,
    require_playing,
    require_this_game,
    require_this_phase,
)
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.stand_ins import names_a_stand_in, seat_ordered_for
from rollkeeper.engine.table import S, Stage, Table
from rollkeeper.messages import code
from rollkeeper.v1 import table_pb2 as pb


def replay_order(step: Step[S], sent: pb.TableCommand) -> None:
    """Authorise and accept an order that is already in its logged form."""
    order = unpack(sent.order.body)
    if sent.order.seat != ordering_seat(step.game, step.table, sent, step.game.form_of(order)):
        raise Refusal("not_seated", "That seat is not yours.")
    accept_order(step, sent, order)


def accept_order(step: Step[S], sent: pb.TableCommand, order: Proto) -> None:
    """Check an authorised order against the rules and record it. The last one in closes the phase."""
    game, table, seat = step.game, step.table, sent.order.seat
    form = game.form_of(order)
    if form is None or form.sender != ("seat" if seat else "staff"):
        raise Refusal("malformed", f"That is not an order in {game.title}.")
    for slot in slots_of(form, seat, order):
        if sent.sent_at_us < table.phase.sent_at.get(slot, 0):
            raise Refusal("superseded", "That arrived after an order that you sent later.", rule="G-6")
    step.record(sent, game.check_order(table, seat, order))
    carry_out(step, seat, order)


def carry_out(step: Step[S], seat: int, order: Proto) -> None:
    step.game.after_order(step, seat, order)
    close_if_all_in(step)


def ordering_seat(game: Game[S], table: Table[S], sent: pb.TableCommand, form: OrderForm | None) -> int:
    """Return the order's seat, or SPECTATOR for staff. Raises a Refusal if they may not give this order now."""
    if form and form.sender == "staff":
        if not sent.staff:
            raise Refusal("not_staff", "Only staff can say ", code(form.usage), ".")
        return SPECTATOR
    actor = sent.actor
    seat = seat_ordered_for(game, table, form, actor) or require_own_live_seat(game, table, actor)
    if form and form.any_phase:
        require_playing(table)
    else:
        is_ahead = table.stage is Stage.SIGN_UP and names_a_stand_in(game, form)
        (require_this_game if is_ahead else require_this_phase)(table, sent)
    return seat


def tell_team(step: Step[S], sent: pb.TableCommand) -> None:
    seat = require_own_live_seat(step.game, step.table, sent.actor)
    if seat != sent.tell_team.seat:
        raise Refusal("not_seated", "That seat is not yours.")
    require_playing(step.table)
    team = set(step.game.team(step.table, seat))
    if len(team) < 2:
        raise Refusal("no_team", "You have no team to talk to.")
    step.record(sent, only(team))
