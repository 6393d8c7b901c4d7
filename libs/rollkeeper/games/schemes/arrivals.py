"""Coming into a battle that is under way (SC-9, SC-14, SC-55)."""

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Refusal, Step
from rollkeeper.games.schemes import kinds
from rollkeeper.games.schemes.battle.orders import has_room
from rollkeeper.games.schemes.state import Scheme
from rollkeeper.messages import Words, code, listed
from rollkeeper.v1 import schemes_pb2 as pb


def enter(step: Step[Scheme], seat: int, entry: Proto | None) -> None:
    state = step.table.play
    if isinstance(entry, pb.SchemesAccept | pb.SchemesDecline) and step.table.game == kinds.FIGHT:
        _answer(step, seat, accepts=isinstance(entry, pb.SchemesAccept))
    elif state.fighting(seat):
        cure = code("Action: TYPE against NAME")
        raise Refusal("illegal_order", "You are in the battle already, so send ", cure, ".", rule="SC-14")
    elif state.battle_of(seat):
        cause = "Your part in this is over, and nobody returns. You can enter another game."
        raise Refusal("illegal_order", cause, rule="SC-55" if len(state.battles) > 1 else "SC-14")
    elif isinstance(entry, pb.SchemesArrive):
        _arrive(step, seat, entry)
    else:
        cure = code("Arrive supporting|opposing|SIDE")
        raise Refusal("illegal_order", "It has started. An outsider can still say ", cure, ".", rule="SC-14")


def _answer(step: Step[Scheme], seat: int, *, accepts: bool) -> None:
    battle = step.table.play.fighting(seat)
    if not battle or not battle.arriving:
        cause: Words = ["The fight has started. Those in it answer only when an outsider has said ", code("Arrive")]
        raise Refusal("illegal_order", cause, ".", rule="SC-9")
    answer = pb.SchemesArrivalsAccepted if accepts else pb.SchemesArrivalsDeclined
    step.announce(answer(front=battle.front, seat=seat))


def _arrive(step: Step[Scheme], seat: int, entry: pb.SchemesArrive) -> None:
    state = step.table.play
    fronts = [b.front for b in state.battles if entry.front in (0, b.front) and has_room(b, entry.side, seat)]
    if not fronts:
        cause = "To arrive, a side must still be fighting, with fewer than three there or on their way. "
        raise Refusal("full", cause, _where_there_is_room(state, seat), rule="SC-14")
    fighter = pb.SchemesFighter(seat=seat, side=entry.side)
    step.announce(
        pb.SchemesArrivalAsked(front=fronts[0], fighter=fighter, needs_acceptance=step.table.game == kinds.FIGHT)
    )


def _where_there_is_room(state: Scheme, seat: int) -> Words:
    places: list[Words] = []
    for side in state.standing():
        if fronts := [str(battle.front) for battle in state.battles if has_room(battle, side, seat)]:
            places.append([state.side_name(side), [" on front ", listed(fronts, "or")] if state.battles[1:] else ""])
    return ["There is room with ", listed(places, "or"), "."] if places else "No side has room now."
