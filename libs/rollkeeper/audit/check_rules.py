"""Deciding every recorded command again, and comparing the events."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from typing import NamedTuple

from rollkeeper.audit.bundle import Uncheckable, Unsound
from rollkeeper.audit.spreading import EVENTS_IN_A_STRETCH, Spread, confirmed
from rollkeeper.dice.roller import Roller
from rollkeeper.dice.state import Chain
from rollkeeper.engine.decide import decide
from rollkeeper.engine.events import Event, by_command
from rollkeeper.engine.evolve import fold
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.refusal import Refusal
from rollkeeper.v1.dice_pb2 import ChainCommitted, DiceRolled, SecretDrawn, SecretPledged
from rollkeeper.v1.table_pb2 import TableCommand


class _Stretch(NamedTuple):
    """Whole commands in a row, and the number of their first event."""

    first: int
    events: list[Event]


@dataclass(frozen=True)
class _RecordedDice:
    """Dice that replay the chain, link and secret that one command recorded. If it has none, the comparison fails."""

    events: list[Event]

    def new_chain(self) -> ChainCommitted:
        return next((e.body for e in self.events if isinstance(e.body, ChainCommitted)), ChainCommitted())

    def new_secret(self) -> SecretDrawn:
        share = next((e.body.share for e in self.events if isinstance(e.body, SecretPledged)), b"")
        return next((e.body for e in self.events if isinstance(e.body, SecretDrawn)), SecretDrawn(secret=share))

    def roller(self, chain: Chain, rolls_before: int) -> Roller:
        link = next((e.body.link for e in self.events if isinstance(e.body, DiceRolled)), b"")
        return Roller(chain, link, rolls_before)


def check_rules(
    game: AnyGame, events: list[Event], advance: Callable[[int], object] = lambda _: None, spread: Spread | None = None
) -> dict[int, list[Event]]:
    """Raise Unsound unless each command's events follow from the rules, whatever words they were logged with.

    Returns, by its number, each command that the installed game words otherwise, with the events that it gives.
    """
    stretches, agreed = list(_stretches(events)), 0
    with closing(confirmed(_Checker(game, stretches).agrees, range(len(stretches)), spread)) as verdicts:
        for _ in takewhile(bool, verdicts):
            advance(len(stretches[agreed].events))
            agreed += 1
    if agreed == len(stretches):
        return {}
    table = game.new_table()
    for stretch in stretches[:agreed]:
        table = fold(game, table, stretch.events)
    reworded: dict[int, list[Event]] = {}
    for stretch in stretches[agreed:]:
        table, more = _decide_all(game, table, stretch)
        reworded |= more
        advance(len(stretch.events))
    return reworded


def _stretches(events: list[Event]) -> Iterator[_Stretch]:
    stretch = _Stretch(1, [])
    for command in by_command(events):
        if len(stretch.events) >= EVENTS_IN_A_STRETCH:
            yield stretch
            stretch = _Stretch(stretch.first + len(stretch.events), [])
        stretch.events.extend(command)
    yield stretch


class _Checker:
    """Each worker folds the record for itself. Folding a forged event may never end, and a worker can be stopped."""

    def __init__(self, game: AnyGame, stretches: list[_Stretch]) -> None:
        self._game = game
        self._stretches = stretches
        self._table, self._folded = game.new_table(), 0

    def agrees(self, index: int) -> bool:
        """Say whether the rules give exactly a stretch's events, and the table after them. Indexes must rise."""
        try:
            after, reworded = _decide_all(self._game, self._table_before(index), self._stretches[index])
            return not reworded and after == self._table_before(index + 1)
        except Exception:
            # A forged event may make no sense, and is named when its turn comes.
            return False

    def _table_before(self, index: int) -> AnyTable:
        for stretch in self._stretches[self._folded : index]:
            self._table, self._folded = fold(self._game, self._table, stretch.events), self._folded + 1
        return self._table


def _decide_all(game: AnyGame, table: AnyTable, stretch: _Stretch) -> tuple[AnyTable, dict[int, list[Event]]]:
    first, reworded = stretch.first, {}
    for recorded in by_command(stretch.events):
        command = recorded[0].body
        assert isinstance(command, TableCommand)
        try:
            decision = decide(game, table, command, _RecordedDice(recorded), recorded[0].at)
        except Refusal as refusal:
            raise Unsound(f"Event {first} does not follow from the rules: they refuse it ({refusal.code}).") from None
        except Exception as error:
            cause = f"The rules installed here fail on event {first} ({type(error).__name__})"
            raise Uncheckable(f"{cause}. Either they are broken, or the event is.") from None
        table = decision.state
        if list(decision.events) != recorded:
            _compare(_facts(game, decision.events, first), _facts(game, recorded, first), first + len(recorded))
            reworded[first] = list(decision.events)
        first += len(recorded)
    return table, reworded


def _facts(game: AnyGame, events: Sequence[Event], first: int) -> dict[int, Event]:
    """Strip the events of their wording, and key those that are left by their numbers."""
    stripped = ((number, event, game.telling.without_wording(event.body)) for number, event in enumerate(events, first))
    return {number: Event(body, event.audience, event.at) for number, event, body in stripped if body is not None}


def _compare(decided: Mapping[int, Event], recorded: Mapping[int, Event], end: int) -> None:
    for due, number in zip_longest(decided.values(), recorded):
        if due != (found := recorded.get(number)):
            other = "a different " if due and found and type(due.body) is type(found.body) else ""
            cause = f"they give {other}{_kind(due)} where the record has {_kind(found)}"
            raise Unsound(f"Event {number or end} does not follow from the rules: {cause}.")


def _kind(event: Event | None) -> str:
    return type(event.body).__name__ if event else "nothing"
