"""How many requests a gateway has in flight, and how communities share them."""

from typing import Final

FEWEST_IN_FLIGHT: Final = 64
MOST_IN_FLIGHT: Final = 4000
_AT_FIRST: Final = 500
# Far below the time after which a command is given up, so that no service works for a sender who has left.
SLOW_SECONDS: Final = 0.5


class Capacity:
    """The limit follows what the services can do: a slow answer lowers it, and a quick one under load raises it.

    Past the limit, a community is let in only while it has less than an equal share.
    """

    def __init__(self) -> None:
        self.limit = _AT_FIRST
        self.in_flight = 0
        self._held: dict[str, int] = {}

    def take(self, community: str) -> bool:
        held = self._held.get(community, 0)
        if self.in_flight >= self.limit and (
            held * len(self._held) >= self.limit or self.in_flight >= 2 * MOST_IN_FLIGHT
        ):
            return False
        self._held[community] = held + 1
        self.in_flight += 1
        return True

    def give_back(self, community: str, seconds: float) -> None:
        if seconds > SLOW_SECONDS:
            self.limit = max(self.limit - 1, FEWEST_IN_FLIGHT)
        elif self.in_flight * 2 > self.limit:
            self.limit = min(self.limit + 1, MOST_IN_FLIGHT)
        self.in_flight -= 1
        if held := self._held.pop(community) - 1:
            self._held[community] = held
