"""How the games of this campaign differ, and their clocks (SC-6, SC-10, SC-12, SC-50, SC-55)."""

from typing import Final, NamedTuple, Protocol, TypeVar

from rollkeeper.engine import Table

SCHEME: Final = "scheme"
MEGASCHEME: Final = "megascheme"
EVENT_BATTLE: Final = "event-battle"
FIGHT: Final = "fight"
# A scheme's battle by itself, for scenarios.
SCHEME_BATTLE: Final = "scheme-battle"

PRIZE_HOURS: Final = 48


class _Downgradable(Protocol):
    @property
    def downgraded(self) -> bool: ...


_State = TypeVar("_State", bound=_Downgradable)


class GameKind(NamedTuple):
    joining_hours: int
    round_hours: int
    # Otherwise a round always runs to its deadline.
    resolves_early: bool
    has_prizes: bool


_KINDS: Final = {
    SCHEME: GameKind(48, 48, resolves_early=True, has_prizes=True),
    MEGASCHEME: GameKind(72, 48, resolves_early=False, has_prizes=True),
    EVENT_BATTLE: GameKind(0, 24, resolves_early=False, has_prizes=False),
    FIGHT: GameKind(0, 48, resolves_early=True, has_prizes=False),
    SCHEME_BATTLE: GameKind(0, 48, resolves_early=True, has_prizes=False),
}


def kind_of(table: Table[_State]) -> GameKind:
    return _KINDS[SCHEME if table.play.downgraded else table.game]


def is_starter(table: Table[_State], seat: int) -> bool:
    return table.game in (SCHEME, MEGASCHEME) and table.seat(seat).member.person == table.host.person


def seconds(table: Table[_State], hours: int) -> int:
    return max(1, hours * 3600 // table.options["speed"]) if hours else 0


def joining_seconds(table: Table[_State]) -> int:
    hours = kind_of(table).joining_hours
    return seconds(table, hours) if hours and table.options["window"] else 0
