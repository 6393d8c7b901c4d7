"""Why one model cannot do as it is told."""

from typing import NamedTuple

from rollkeeper.messages import Words


class OrderProblem(NamedTuple):
    code: str
    # They follow the model's label: `is in a fight`.
    words: Words
    rule: str


OFF_TABLE = OrderProblem("off_table", "is not on the table", "WB-15")
NOT_RETURNED = OrderProblem("cannot_deploy", "has not just returned", "WB-17")
FAILED_CLIMB = OrderProblem("failed_climb", "failed a climb, and does not move this turn", "WB-13")
