"""Orders as they are typed."""

from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Names, OrderForm, require_argument, require_no_argument
from rollkeeper.messages import Words, joined, player
from rollkeeper.v1 import classic_pb2 as pb

ALLY: Final = OrderForm(
    pb.ClassicAlly,
    ("ally", "teaming with"),
    "ally NAME, NAME",
    "name everyone else in the alliance that you want",
)
SOLO: Final = OrderForm(pb.ClassicSolo, ("solo",), "solo", "play without allies")
ATTACK: Final = OrderForm(pb.ClassicAttack, ("attack",), "attack NAME", "attack that player's whole party")
BETRAY: Final = OrderForm(
    pb.ClassicBetray, ("betray",), "betray", "secretly fight your own allies this round", slots=lambda _: ["flag"]
)
LOYAL: Final = OrderForm(pb.ClassicLoyal, ("loyal",), "loyal", "take back a betrayal", slots=lambda _: ["flag"])
FORMS: Final = (ALLY, SOLO, ATTACK, BETRAY, LOYAL)


def read(form: OrderForm, argument: str, names: Names) -> Proto:
    if form is ALLY:
        return pb.ClassicAlly(seats=sorted(set(names.find_all(require_argument(form, argument)))))
    if form is ATTACK:
        return pb.ClassicAttack(seat=names.find(require_argument(form, argument)))
    require_no_argument(form.usage, argument)
    return form.message()


def spell(order: Proto) -> Words:
    match order:
        case pb.ClassicAlly():
            return ["ally ", joined(map(player, order.seats), ", ")]
        case pb.ClassicAttack():
            return ["attack ", player(order.seat)]
    return next(form.usage for form in FORMS if isinstance(order, form.message))
