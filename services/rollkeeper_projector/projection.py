"""Folding a batch of events into one schema's read models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from cachetools import LRUCache

from rollkeeper.audit.hashchain import code_of
from rollkeeper.engine.events import Event, decode
from rollkeeper.engine.evolve import unfold
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.null_game import NULL_GAME
from rollkeeper.engine.stand_ins import named_stand_ins, stand_ins_of
from rollkeeper.engine.text.beacon import cause_of
from rollkeeper.engine.text.narration import posts_for
from rollkeeper.messages import command, spans
from rollkeeper.runtime.logs import log
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import tables
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.store.eventlog.log import Stored
from rollkeeper.store.eventlog.tables import Loaded
from rollkeeper.store.read_models import views
from rollkeeper.store.read_models.communities import Communities
from rollkeeper.v1.dice_pb2 import DiceRolled
from rollkeeper.v1.message_pb2 import PRIORITY_NOTICE, Message
from rollkeeper.v1.table_pb2 import BattleFought, Ended, StandingChanged, TableCommand
from rollkeeper_projector.addressing import addressed
from rollkeeper_projector.offers import with_offers

_MOST_UNSAVED: Final = 64


class _Projected(NamedTuple):
    after: Loaded
    changes: views.Changes
    messages: list[Outgoing]


class Projection:
    def __init__(self, schema: str, cached_games: int, *, narrating: bool) -> None:
        self._schema = schema
        self._narrating = narrating
        # A table is a function of its version, so an entry is never wrong, only sometimes of no use.
        self._cache: LRUCache[str, Loaded] = LRUCache(cached_games)
        self._communities = Communities()

    async def apply(self, connection: Connection, events: Sequence[Stored]) -> list[Outgoing]:
        """Writes the read models, and gives the messages to post."""
        by_stream: defaultdict[str, list[Stored]] = defaultdict(list)
        for event in events:
            by_stream[event.stream].append(event)
        by_game = {code_of(stream): stored for stream, stored in by_stream.items()}
        starts = await self._tables_before(connection, by_game)

        changes, messages = views.Changes(), []
        for code, stored in by_game.items():
            try:
                projected = self._project(starts[code], stored)
            except Exception:
                log.exception("parked a game that cannot be projected", game=code)
                projected = self._project(
                    await tables.load_without_rules(connection, code, starts[code].version), stored
                )
                if self._narrating:
                    projected.messages.extend(_apologies(projected.after))
            self._cache[code] = projected.after
            changes.extend(projected.changes)
            game = projected.after.game
            if any(file.own for file in game.files):
                messages += [await with_offers(connection, self._communities, game, m) for m in projected.messages]
            else:
                messages += projected.messages
        await views.write(connection, self._schema, changes)
        return messages

    async def _tables_before(self, connection: Connection, by_game: dict[str, list[Stored]]) -> dict[str, Loaded]:
        versions = {code: stored[0].version - 1 for code, stored in by_game.items()}
        starts = {code: tables.unopened(code, by_game[code][0].data) for code in versions if not versions[code]}
        for code, version in versions.items():
            if (cached := self._cache.get(code)) and cached.version == version:
                starts[code] = cached
        if cold := versions.keys() - starts.keys():
            starts |= await tables.load_tables(connection, cold, f"{self._schema}.games", through=versions)
        return starts

    def _project(self, start: Loaded, stored: Sequence[Stored]) -> _Projected:
        game, table = start.game, start.table
        changes = views.Changes()
        messages: list[Outgoing] = []
        saving: tuple[AnyTable, int] | None = None
        for events, last in _commands(stored):
            steps = unfold(game, table, events)
            table = steps[-1]
            if self._narrating:
                messages += addressed(game, table, events[0], last.version, posts_for(game, steps, events, last.head))
            if not _is_only_an_order(game, steps, events) or last.version % _MOST_UNSAVED == 0 or game is NULL_GAME:
                _record(game, steps, events, changes)
                saving = table, last.version
        if saving:
            changes.set_game(game, *saving)
            changes.set_routes(game, start.table, saving[0])
        return _Projected(Loaded(game, table, stored[-1].version, stored[-1].head), changes, messages)


def _commands(stored: Sequence[Stored]) -> Iterator[tuple[list[Event], Stored]]:
    events = []
    for row in stored:
        events.append(decode(row.data))
        if row.ends_command:
            yield events, row
            events = []


def _is_only_an_order(game: AnyGame, tables: Sequence[AnyTable], events: Sequence[Event]) -> bool:
    """It changes no read model but the saved table, and whoever loads that folds in the events since."""
    sent = events[-1].body
    if type(sent) is not TableCommand or not sent.order.seat:
        return False
    before, after = tables[0], tables[-1]
    if game.in_campaign and any(of(game, before) != of(game, after) for of in (named_stand_ins, stand_ins_of)):
        return False
    return before.seats is after.seats and game.eliminated(before) == game.eliminated(after)


def _record(game: AnyGame, tables: Sequence[AnyTable], events: Sequence[Event], changes: views.Changes) -> None:
    sent = cause_of(tables[0], events[0].body)
    for table, event in zip(tables, events, strict=False):
        body = event.body
        if type(body) is DiceRolled:
            changes.add_rolls(table, body, sent.throw)
        elif type(body) is BattleFought:
            changes.add_battle(table, body)
        elif type(body) is StandingChanged:
            changes.add_standing(table, body)
        elif type(body) is Ended and not body.aborted:
            # The ending itself may make the game unranked (G-17).
            changes.add_results(game, tables[-1])


def _apologies(parked: Loaded) -> list[Outgoing]:
    code, community = parked.table.code, parked.table.community
    cause = f"Something broke on my side, and I can no longer tell all of game {code}. Its record is safe. "
    words = spans([cause, "The host can ", command("abort"), " it."])
    data = Message(spans=words, priority=PRIORITY_NOTICE).SerializeToString()
    return [Outgoing(to.adapter, code, parked.version, community, to.id, True, data) for to in parked.table.rooms]
