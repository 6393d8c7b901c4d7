"""Scripted dice. They exist only here: no service imports this package."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

from rollkeeper.dice.cup import Cup, T, Why
from rollkeeper.dice.state import Chain
from rollkeeper.scenario.script import Scenario, Unusable
from rollkeeper.v1.dice_pb2 import ChainCommitted, Roll


class ScriptedDice:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._faces = {name: deque(faces) for name, faces in scenario.dice.items()}

    def new_chain(self) -> ChainCommitted:
        return ChainCommitted(length=2**31)

    def cup(self, chain: Chain, rolls_before: int) -> Cup:
        return _ScriptedCup(self, chain, rolls_before)

    def left(self) -> dict[str, int]:
        return {name: len(self._faces[name]) for name in self._scenario.players if self._faces.get(name)}

    def rank(self, seat: int) -> int:
        return self._scenario.order.index(self._scenario.players[seat - 1])

    def face(self, roll: Roll) -> int:
        name = self._scenario.players[roll.seat - 1] if roll.seat else "The table"
        which = f"roll {roll.number}, a d{roll.sides} for the {roll.purpose} ({roll.rule})"
        if not self._faces.get(name):
            raise Unusable(f"{name} has run out of dice at {which}. Add a face under [dice].")
        if (face := self._faces[name].popleft()) > roll.sides:
            raise Unusable(f"{name} cannot roll {face} at {which}. Change it under [dice].")
        return face


class _ScriptedCup(Cup):
    def __init__(self, dice: ScriptedDice, chain: Chain, rolls_before: int) -> None:
        super().__init__(chain, b"", rolls_before)
        self._dice = dice

    def pick(self, items: Sequence[T], count: int, why: Why, seats: Callable[[T], Iterable[int]]) -> list[T]:
        return sorted(items, key=lambda item: min(map(self._dice.rank, seats(item))))[:count]

    def _face(self, roll: Roll) -> int:
        return self._dice.face(roll)
