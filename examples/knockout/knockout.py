from typing import Annotated

from rollkeeper.engine import Why
from rollkeeper.engine.kit import Order, Orders, SmallGame, make_game
from rollkeeper.messages import player


class Risk(Order):
    """secretly choose how many dice to roll"""

    dice: Annotated[int, range(1, 4)]


class Knockout(SmallGame):
    """Risk more dice for a higher score, but any 1 scores nothing. The lowest score is out."""

    def play(self) -> None:
        self.ask_round(self.score)

    def score(self, orders: Orders[Risk]) -> None:
        scores = {}
        for seat in self.alive:
            dice = self.roll(6, Why("risk", "KO-1"), seat, count=orders[seat].dice if seat in orders else 1)
            scores[seat] = 0 if 1 in dice.faces else dice.total
            self.say(player(seat), " rolls ", dice, f", and scores {scores[seat]}.")
        lowest = [seat for seat in scores if scores[seat] == min(scores.values())]
        if len(lowest) < len(scores):
            self.eliminate(*lowest)


KNOCKOUT = make_game(
    Knockout,
    id="knockout",
    title="Knockout",
    players=range(2, 9),
    rules={
        "KO-1": "Each round, secretly choose 1 to 3 d6; silence is 1. You score their total, or nothing with any 1.",
        "KO-2": "Everyone on the lowest score is out, unless all tie. The last player in wins.",
    },
)
