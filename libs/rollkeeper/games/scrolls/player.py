"""One player's stats and belongings (SS-1, SS-10, SS-21)."""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from rollkeeper.games.scrolls.artifacts import Artifact, ArtifactKind
from rollkeeper.games.scrolls.grid import Cell
from rollkeeper.v1 import scrolls_pb2 as pb


class Stats(NamedTuple):
    strength: int
    wit: int
    speed: int
    power: int
    barrier: int

    @classmethod
    def of(cls, message: pb.ScrollsStats) -> "Stats":
        return cls(message.strength, message.wit, message.speed, message.power, message.barrier)

    def message(self) -> pb.ScrollsStats:
        return pb.ScrollsStats(**self._asdict())

    @property
    def reach(self) -> int:
        return self.speed // 2


# These are the designer's, and so are in no file.
STARTING: Final = Stats(strength=1, wit=1, speed=2, power=1, barrier=1)
MAXIMUM: Final = Stats(strength=10, wit=10, speed=14, power=11, barrier=11)
FULL_HP: Final = 25
PERCENT_LEFT_BY_USE: Final = 25


class Boost(NamedTuple):
    stat: str
    amount: int
    last_round: int

    @classmethod
    def of(cls, message: pb.ScrollsBoost) -> "Boost":
        return cls(message.stat, message.amount, message.last_round)

    def message(self) -> pb.ScrollsBoost:
        return pb.ScrollsBoost(**self._asdict())


class Player(NamedTuple):
    hp: int
    natural: Stats
    cell: Cell | None = None
    shield: int = 0
    boosts: tuple[Boost, ...] = ()
    # Oldest first.
    worn: tuple[Artifact, ...] = ()
    held: tuple[Artifact, ...] = ()
    kept: tuple[Artifact, ...] = ()
    spent: tuple[Artifact, ...] = ()
    knocked_out: bool = False
    modkilled: bool = False

    @property
    def stats(self) -> Stats:
        if not self.worn and not self.boosts:
            return self.natural
        levels = self.natural._asdict()
        raising: tuple[Artifact | Boost, ...] = (*self.worn, *self.boosts)
        for each in raising:
            levels[each.stat] += each.amount
        return Stats(*map(min, levels.values(), MAXIMUM))

    def can_move_to(self, cell: Cell) -> bool:
        return self.cell is not None and 0 < self.cell.distance(cell) <= self.stats.reach

    def worth_of(self, artifact: Artifact, *, used: bool, damaged_share: int) -> int:
        percents = (PERCENT_LEFT_BY_USE if used else 100) * (damaged_share if self.knocked_out else 100)
        return artifact.value * percents // 100**2

    def worth(self, damaged_share: int) -> int:
        owned = ((True, self.worn + self.spent), (False, self.held + self.kept))
        return sum(self.worth_of(each, used=used, damaged_share=damaged_share) for used, some in owned for each in some)


def replaced_by(options: Mapping[str, int], worn: Sequence[Artifact], new: Artifact) -> Artifact | None:
    """Find the equipment that comes off to make room for a new piece: the oldest of its kind, if those are full."""
    alike = [each for each in worn if each.kind is new.kind]
    return alike[0] if len(alike) >= options["hats" if new.kind is ArtifactKind.HAT else "implements"] else None
