"""Why one model cannot do as it is told."""

from typing import NamedTuple

from rollkeeper.messages import Words


class Snag(NamedTuple):
    code: str
    # They follow the model's label: `is in a fight`.
    words: Words
    rule: str


OFF_TABLE = Snag("off_table", "is not on the table", "WB-15")
NOT_RETURNED = Snag("cannot_deploy", "has not just returned", "WB-17")
FAILED_CLIMB = Snag("failed_climb", "failed a climb, and does not move this turn", "WB-13")
