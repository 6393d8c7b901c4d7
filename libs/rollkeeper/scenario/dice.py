"""Scripted dice. They exist only here: no service imports this package."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Final

from rollkeeper.dice.roller import Roller, T, Why
from rollkeeper.dice.state import Chain
from rollkeeper.engine.names.matching import fold
from rollkeeper.scenario.script import Scenario, Unusable
from rollkeeper.v1.dice_pb2 import ChainCommitted, Roll, SecretDrawn

# Under [dice], for the rolls that no player makes.
TABLE: Final = "The table"


class ScriptedDice:
    def __init__(self, scenario: Scenario, name_of: Callable[[str], str]) -> None:
        # `name_of` turns a name id into what the scenario calls that player or NPC.
        self._scenario = scenario
        self._name_of = name_of
        self._faces = {name: deque(faces) for name, faces in scenario.dice.items()}

    def new_chain(self) -> ChainCommitted:
        return ChainCommitted(length=2**31)

    def new_secret(self) -> SecretDrawn:
        return SecretDrawn()

    def roller(self, chain: Chain, rolls_before: int) -> Roller:
        return _ScriptedRoller(self, chain, rolls_before)

    def left(self) -> dict[str, int]:
        return {
            name: len(self._faces[name]) for name in (*self._scenario.players, *self._faces) if self._faces.get(name)
        }

    def rank(self, seats: Iterable[int], why: Why) -> int:
        """Return the scripted rank of the earliest of these seats. An extra seat, or no seat, ranks last."""
        players = self._scenario.players
        order = [*self._scenario.set_up.drawn_first.get(why.purpose, ()), *self._scenario.order]
        return min((order.index(players[seat - 1]) for seat in seats if seat <= len(players)), default=len(order))

    def face(self, roll: Roll, name_id: str) -> int:
        name = self._name_of(name_id) if roll.seat else TABLE
        npcs = {fold(key): faces for key, faces in self._faces.items() if key not in self._scenario.players}
        faces = self._faces.get(name) or npcs.get(fold(name))
        which = f"roll {roll.number}, a d{roll.sides} for the {roll.purpose} ({roll.rule})"
        if not faces:
            raise Unusable(f"{name} has run out of dice at {which}. Add a face under [dice].")
        if (face := faces.popleft()) > roll.sides:
            raise Unusable(f"{name} cannot roll {face} at {which}. Change it under [dice].")
        return face


class _ScriptedRoller(Roller):
    def __init__(self, dice: ScriptedDice, chain: Chain, rolls_before: int) -> None:
        super().__init__(chain, b"", rolls_before)
        self._dice = dice

    def pick(self, items: Sequence[T], count: int, why: Why, seats: Callable[[T], Iterable[int]]) -> list[T]:
        return sorted(items, key=lambda item: self._dice.rank(seats(item), why))[:count]

    def roll(self, sides: int, why: Why, seat: int = 0, name_id: str = "") -> Roll:
        roll = super().roll(sides, why, seat)
        roll.face = self._dice.face(roll, name_id)
        return roll
