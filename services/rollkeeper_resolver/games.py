"""Deciding commands on games' streams."""

import dataclasses
import os
from collections.abc import Collection, Mapping
from copy import copy
from functools import partial
from typing import Any, Final, NamedTuple

from cachetools import LRUCache
from msgspec.structs import replace

from rollkeeper.audit.hashchain import code_of, game_stream
from rollkeeper.chat.referee import decide_command
from rollkeeper.dice.beacon import Beacon
from rollkeeper.dice.keyed import KeyedDice
from rollkeeper.engine import snapshot
from rollkeeper.engine.decide import decide
from rollkeeper.engine.decision import Deadline, Decision
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.handlers import beacon
from rollkeeper.engine.null_game import NULL_GAME
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import rules_for
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.settling import interruption, settle
from rollkeeper.engine.table import Stage
from rollkeeper.placeholders import has_placeholder
from rollkeeper.runtime.logs import log
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import beacon_waits, tables, words
from rollkeeper.store.eventlog.decider import FAILED, Stream, Write
from rollkeeper.store.read_models import seats
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.table_pb2 import Quarantine, TableCommand

EVENTS_PER_SNAPSHOT: Final = 128
FAILURES_BEFORE_QUARANTINE: Final = 3
# Such a chain may be needed before any player has added luck, so it only lasts until the next has gathered some.
LINKS_AFTER_AN_INTERRUPTION: Final = 2
_LINKED_SEAT: Final = Refusal("already_seated", "That account is linked to one that has a seat in this game.")


class GameState(NamedTuple):
    game: AnyGame
    table: AnyTable
    # For reading names alone. Replies cite ids, so a name that was erased since is never shown.
    labels: Mapping[str, str]


class Games:
    def __init__(self, dice_key: bytes, epoch: bytes = b"", beacon: Beacon | None = None) -> None:
        self._dice_key = dice_key
        self._epoch = epoch
        self._beacon = beacon
        self._seats = seats.SeatGuard()
        self._failures: LRUCache[str, set[object]] = LRUCache(10_000)

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[GameState]]:
        codes = [code_of(stream) for stream in streams]
        loaded = await tables.load_tables(connection, codes, "snapshots")
        # A room's dice gain a name with every roll, and never read one.
        labels = await words.labels_in(connection, [code for code in codes if loaded[code].game is not ROOM_DICE])
        return {
            game_stream(code): Stream(GameState(game, table, labels.get(code, {})), version, head)
            for code, (game, table, version, head) in loaded.items()
        }

    async def decide(
        self, connection: Connection, stream: Stream[GameState], command: Command, now: int
    ) -> Decision[GameState]:
        game, table, labels = stream.state
        if table.stage is Stage.UNOPENED:
            game = rules_for(command.table.open.game)
            stream = replace(stream, state=GameState(game, game.new_table(), labels))
            command = self._with_beacon(command)
        elif table.quarantined or table.over:
            game = NULL_GAME
        elif game is NULL_GAME and not command.table.HasField("abort"):
            return self._quarantine(stream, command, now)
        elif (is_stale := self._has_stale_dice(table)) and not table.held and not command.table.HasField("restore"):
            renewal = Command(stream=command.stream, table=interruption(now))
            return Decision(stream.state, FAILED.reply(), prerequisite=renewal)
        elif is_stale and command.HasField("throw"):
            # The old chain serves only the rolls that it was already promised to.
            return Decision(stream.state, beacon.busy(table, now).reply())
        elif game.files and _may_name_a_member(table, command):
            labels = await words.with_member_names(connection, table.community, labels)
            stream = replace(stream, state=GameState(game, table, labels))

        try:
            # The timer's clock is the database's own, so it wins over this process's estimate.
            decision = self._apply_rules(stream, game, command, max(now, command.table.sent_at_us))
        except Exception:
            log.exception("a game's rules failed", stream=command.stream)
            # A person's command counts once, though the writer may decide it again. The timer's has no id.
            failures = self._failures.setdefault(command.stream, set())
            failures.add((command.sender.person, command.id) if command.id else object())
            if len(failures) >= FAILURES_BEFORE_QUARANTINE:
                return self._quarantine(stream, command, now)
            return Decision(stream.state, FAILED.reply())
        if decision.events and command.stream in self._failures:
            del self._failures[command.stream]
        if seated := seats.newcomers(table, after := decision.state.table):
            if not await self._seats.allows(connection, after, seated):
                return Decision(stream.state, _LINKED_SEAT.reply())
            return replace(decision, writes=[*decision.writes, self._seats.check])
        return decision

    def _with_beacon(self, command: Command) -> Command:
        if self._beacon is None or not command.table.HasField("open"):
            return command
        opening = copy(command)
        opening.table.open.beacon.CopyFrom(self._beacon.chain)
        return opening

    def _has_stale_dice(self, table: AnyTable) -> bool:
        newest = table.dice.upcoming or table.dice.current
        return newest is not None and newest.epoch != self._epoch

    def _quarantine(self, stream: Stream[GameState], cause: Command, now: int) -> Decision[GameState]:
        log.error("quarantined a game", stream=cause.stream)
        command = Command(stream=cause.stream, table=TableCommand(quarantine=Quarantine()))
        return replace(self._apply_rules(stream, NULL_GAME, command, now), reply=FAILED.reply())

    def _apply_rules(self, stream: Stream[GameState], game: AnyGame, command: Command, now: int) -> Decision[GameState]:
        _, before, labels = stream.state
        decision: Decision[Any] = self._rule(game, before, labels, command, now)
        table, events = decision.state, decision.events
        if not events:
            return replace(decision, state=stream.state)
        if decision.names and game is not ROOM_DICE:
            labels = {**labels, **{name.id: name.label for _, name in decision.names}}

        version = stream.version + len(events)
        # A game waits once a phase has opened, so that is the state which is most often wanted from cold.
        is_new_phase = table.phase.number != before.phase.number
        snapshot_due = is_new_phase or version // EVENTS_PER_SNAPSHOT > stream.version // EVENTS_PER_SNAPSHOT
        # A command moves the clock only through the events that it causes.
        deadline = _deadline(table) if len(events) > 1 else None
        moved = len(events) > 1 and deadline != _deadline(before)
        return replace(
            decision,
            state=GameState(game, table, labels),
            deadlines={table.code: deadline} if moved else {},
            snapshots=[snapshot.saved(game, table, version)] if snapshot_due and game is not NULL_GAME else (),
            writes=_changed_wait(before, table) if table.beacon else (),
        )

    def _rule(
        self, game: AnyGame, table: AnyTable, labels: Mapping[str, str], command: Command, now: int
    ) -> Decision[AnyTable]:
        """Decide a command, with any that the beacon needs before or after it."""
        dice = KeyedDice(self._dice_key, command.stream, os.urandom, epoch=self._epoch)
        fresh, earlier = None, None
        if table.held and self._has_stale_dice(table):
            newest = table.dice.upcoming or table.dice.current
            assert newest is not None
            dice, fresh = dataclasses.replace(dice, epoch=newest.epoch), _after_an_interruption(game, table, dice)
        elif command.HasField("table") and command.table.restore.cause:
            dice = _after_an_interruption(game, table, dice)
        if self._beacon and beacon.is_wanted(table, now):
            earlier = decide(game, table, TableCommand(use_beacon=self._beacon.chain, sent_at_us=now), dice, now)
            table = earlier.state
        decision = decide_command(command, game, table, labels, dice, now, os.urandom)
        if table.beacon is None or not decision.events:
            return decision
        decision = settle(game, decision, dice, now, fresh)
        return replace(decision, events=[*earlier.events, *decision.events]) if earlier else decision


def _may_name_a_member(table: AnyTable, command: Command) -> bool:
    """Whether this is an order in a game whose files have a member's name, which must then be read afresh."""
    is_order = command.WhichOneof("body") in ("order", "order_words")
    return is_order and has_placeholder(snapshot.dump(table) + command.SerializeToString())


def _after_an_interruption(game: AnyGame, table: AnyTable, dice: KeyedDice) -> KeyedDice:
    return dataclasses.replace(dice, length=LINKS_AFTER_AN_INTERRUPTION) if table.seats and not game.by_hand else dice


def _changed_wait(before: AnyTable, table: AnyTable) -> list[Write]:
    wait = beacon_waits.wait_of(table)
    return [partial(beacon_waits.change, code=table.code, wait=wait)] if wait != beacon_waits.wait_of(before) else []


def _deadline(table: AnyTable) -> Deadline | None:
    if table.due_at is None:
        return None
    adapters = {table.host.adapter, *(seat.member.adapter for seat in table.seats if not (seat.modkilled or seat.npc))}
    if table.stage is Stage.SIGN_UP:
        adapters.update(room.adapter for room in table.rooms)
    phase = table.phase
    return Deadline(phase.number, phase.opened_at, table.due_at, phase.remind_at or table.due_at, (*sorted(adapters),))
