"""Dice statistics for a player, a game or a community, and what they mean in words."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import Final, NamedTuple

from cachetools import TTLCache

from rollkeeper.dice.luck import Distribution, Streak, distribution, longest_streak
from rollkeeper.store.database import Database
from rollkeeper_console.problems import BoundedTurns

MOST_ROLLS: Final = 50_000
_KINDS_OF_DIE: Final = 6
_KEPT_SECONDS: Final = 30
# Fewer rolls than this are quick enough to count each time.
_WORTH_KEEPING: Final = 5000

# Which rolls, each with its game.
OF_GAME: Final = "views.games JOIN views.rolls USING (code) WHERE code = $1"
OF_PEOPLE: Final = "views.games JOIN views.rolls USING (code) WHERE person = ANY($1::text[]) AND person <> ''"
# Game by game, so that no roll is read beyond the latest that are counted.
OF_COMMUNITY: Final = """
    (SELECT code, opened_at FROM views.games WHERE community = $1 ORDER BY opened_at DESC, code) AS g,
    LATERAL (SELECT number, sides, face FROM views.rolls WHERE code = g.code ORDER BY number DESC) AS r
"""


class RollRow(NamedTuple):
    code: str
    number: int
    sides: int
    face: int


class Run(NamedTuple):
    kind: str
    rolls: Sequence[RollRow]
    among: int
    chance: float


class LuckReport(NamedTuple):
    rolls: int
    # The commonest dice.
    dice: list[Distribution]
    runs: list[Run]

    @property
    def is_cut(self) -> bool:
        return self.rolls == MOST_ROLLS


class Luck:
    def __init__(self) -> None:
        self._kept: TTLCache[object, LuckReport] = TTLCache(200, _KEPT_SECONDS)
        self._counting = BoundedTurns(2)

    async def report(
        self, database: Database, community: str, which: str, argument: str | tuple[str, ...]
    ) -> LuckReport:
        query = f"""
            SELECT code, number, sides, face FROM {which} ORDER BY opened_at DESC, code, number DESC LIMIT {MOST_ROLLS}
        """
        async with self._counting.turn(community):
            if report := self._kept.get((which, argument)):
                return report
            rows = await database.run(lambda connection: connection.fetch(query, argument))
            report = await asyncio.to_thread(lambda: report_on([RollRow(*row) for row in reversed(rows)]))
            if report.rolls >= _WORTH_KEEPING:
                self._kept[which, argument] = report
            return report


def report_on(rolls: Sequence[RollRow]) -> LuckReport:
    faces: dict[int, list[int]] = defaultdict(list)
    for roll in rolls:
        faces[roll.sides].append(roll.face)
    commonest = sorted(faces, key=lambda sides: (-len(faces[sides]), sides))[:_KINDS_OF_DIE]
    # Only a die with an even number of sides has halves.
    even = [roll for roll in rolls if roll.sides % 2 == 0]
    streaks: dict[str, Streak | None] = {
        "low": longest_streak([roll.face <= roll.sides // 2 for roll in even]),
        "high": longest_streak([roll.face > roll.sides // 2 for roll in even]),
    }
    runs = [Run(kind, even[s.start : s.start + s.length], len(even), s.chance) for kind, s in streaks.items() if s]
    return LuckReport(len(rolls), [distribution(sides, faces[sides]) for sides in commonest], runs)


def how_often(chance: float) -> str:
    if chance >= 0.95:
        return "nearly every time"
    if chance >= 0.15:
        return f"about {max(2, min(round(chance * 10), 9))} times in 10"
    if chance >= 1e-6:
        return f"about 1 time in {float(f'{1 / chance:.2g}'):,.0f}"
    return "less than 1 time in a million"


def verdict(chance: float) -> tuple[str, str]:
    """Describe a chance in words, and give its badge's class."""
    if chance >= 0.05:
        return "Ordinary", "good"
    if chance >= 0.001:
        return "Unusual", "warn"
    return "Very unusual", "bad"
