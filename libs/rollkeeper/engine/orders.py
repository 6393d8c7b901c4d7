"""Secret orders and team talk (G-5, G-6, G-8)."""

from rollkeeper.engine.audience import only
from rollkeeper.engine.closing import close_if_all_in
from rollkeeper.engine.events import unpack
from rollkeeper.engine.evolve import slot_of
from rollkeeper.engine.guards import require_own_live_seat, require_playing, require_this_phase
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.step import Step
from rollkeeper.engine.table import S
from rollkeeper.v1 import table_pb2 as pb


def give_order(step: Step[S], sent: pb.TableCommand) -> None:
    game, table = step.game, step.table
    seat = _speaker(step, sent, sent.order.seat)
    require_this_phase(table, sent)
    order = unpack(sent.order.body)
    if game.form_of(order) is None:
        raise Refusal("malformed", f"That is not an order in {game.title}.")
    if sent.sent_at_us < table.phase.sent_at.get(slot_of(game, seat, order), 0):
        raise Refusal("superseded", "That arrived after an order that you sent later.", rule="G-6")
    step.record(sent, game.check_order(table, seat, order))
    close_if_all_in(step)


def tell_team(step: Step[S], sent: pb.TableCommand) -> None:
    seat = _speaker(step, sent, sent.tell_team.seat)
    require_playing(step.table)
    team = set(step.game.team(step.table, seat))
    if len(team) < 2:
        raise Refusal("no_team", "You have no team to talk to.")
    step.record(sent, only(team))


def _speaker(step: Step[S], sent: pb.TableCommand, seat: int) -> int:
    if require_own_live_seat(step.game, step.table, sent.actor) != seat:
        raise Refusal("not_seated", "That seat is not yours.")
    return seat
