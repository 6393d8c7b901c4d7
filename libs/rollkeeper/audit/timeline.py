"""A game as a sequence of moments, one for each event that has narration."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rollkeeper.engine.audience import SPECTATOR, may_see
from rollkeeper.engine.composing import compose
from rollkeeper.engine.events import Event, by_command
from rollkeeper.engine.evolve import unfold
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.table import Stage
from rollkeeper.engine.text.narration import Told, tell_each
from rollkeeper.messages import Words, lines
from rollkeeper.v1 import table_pb2 as pb
from rollkeeper.v1.message_pb2 import Message


class Mark(NamedTuple):
    """A moment's stable id, the same for every viewer. An event's number would reveal the count of secret orders."""

    public_events: int = 0
    secret_ones_since: int = 0

    def __str__(self) -> str:
        return f"{self.public_events}.{self.secret_ones_since}".removesuffix(".0")


class Moment(NamedTuple):
    mark: Mark
    event: Event
    message: Message
    table: AnyTable
    # The latest battle by then, with the table that names its seats.
    battle: tuple[pb.BattleFought, AnyTable] | None

    @property
    def is_secret(self) -> bool:
        return not self.event.audience.everyone


@dataclass(frozen=True)
class Timeline:
    game: AnyGame
    table: AnyTable
    moments: tuple[Moment, ...] = ()
    events: int = 0
    mark: Mark = Mark()  # noqa: RUF009

    def with_events(self, events: list[Event]) -> "Timeline":
        """Return this timeline extended by the events, which must be whole commands."""
        moments, table, mark = list(self.moments), self.table, self.mark
        battle = moments[-1].battle if moments else None
        for command in by_command(events):
            steps, told_before = list(tell_each(self.game, unfold(self.game, table, command), command)), len(moments)
            table = steps[-1].after
            for step in steps:
                is_public = step.event.audience.everyone
                mark = Mark(mark[0] + 1) if is_public else Mark(mark[0], mark[1] + 1)
                battle = (step.event.body, step.after) if isinstance(step.event.body, pb.BattleFought) else battle
                if words := self._words(step, table):
                    # A game has no state to show between its start and its first phase.
                    shown = table if step.after.stage is Stage.PLAYING and not step.after.phase.number else step.after
                    moments.append(Moment(mark, step.event, compose(words, table), shown, battle))
            # What the command did in silence shows at its last moment.
            if len(moments) > told_before:
                moments[-1] = moments[-1]._replace(table=table)
        return replace(self, table=table, moments=tuple(moments), events=self.events + len(events), mark=mark)

    def seen_by(self, people: Collection[str]) -> list[Moment]:
        """Return the moments that the person with these ids may see. The open phase's secrets are always left out."""
        return [moment for moment in self.moments if not moment.is_secret or self._shows(moment, people)]

    def _shows(self, moment: Moment, people: Collection[str]) -> bool:
        over, body = self.table.over, moment.event.body
        if not over and moment.table.phase.number == self.table.phase.number:
            return False
        is_talk = isinstance(body, pb.TableCommand) and body.HasField("tell_team")
        seats = _seats_of(moment.table, people)
        return any(may_see(seat, moment.event.audience, game_over=over and not is_talk) for seat in seats)

    def _words(self, step: Told, at_last: AnyTable) -> Words:
        body = step.event.body
        is_asked = isinstance(body, pb.PhaseOpened) and body.number == at_last.phase.number and not at_last.over
        asked = self.game.prompt(at_last, SPECTATOR) if is_asked and not at_last.quarantined else ""
        return lines([*step.draws, step.words, asked])


def _seats_of(table: AnyTable, people: Collection[str]) -> Iterator[int]:
    yield SPECTATOR
    yield from map(table.seat_of, people)


def index_of(moments: Sequence[Moment], mark: Mark) -> int:
    """Return the index of a moment, or of the last before it if this viewer may not see it."""
    return max((index for index, moment in enumerate(moments) if moment.mark <= mark), default=0)


def index_of_roll(moments: Sequence[Moment], number: int) -> int | None:
    """Return the index of the moment that shows a die or, failing that, of the first after it was rolled."""
    rolled = [index for index, moment in enumerate(moments) if moment.table.dice.rolls >= number > 0]
    shown = (index for index in rolled if any(span.die.number == number for span in moments[index].message.spans))
    return next(shown, rolled[0] if rolled else None)
