"""Deciding a command on any of the lobby's streams, by the feature that it belongs to."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any, Final

from rollkeeper.commands.draft import Decide, Draft
from rollkeeper.commands.facts import Facts
from rollkeeper.community import accounts, host_queue, league_state, room_state, wallets
from rollkeeper.community.admin_state import AdminState
from rollkeeper.community.features import decider_for
from rollkeeper.community.state import Community, fold_events
from rollkeeper.engine.decision import Decision
from rollkeeper.engine.refusal import Refusal
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import Decider, Stream
from rollkeeper.store.eventlog.streams import StreamCache
from rollkeeper.store.facts.source import FactSource
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper_lobby.draft import malformed


def _after_room(room: room_state.RoomState, draft: Draft) -> room_state.RoomState:
    after = reduce(room_state.evolve, draft.events, room)
    if after.queue is not room.queue:
        draft.deadlines[draft.command.stream] = host_queue.alarm(after.queue, draft.now)
    return after


def _after_community(community: Community, draft: Draft) -> Community:
    labels = {name.id: name.label for source, name in draft.names if source == draft.command.stream}
    named = replace(community, labels={**community.labels, **labels}) if labels else community
    return fold_events(named, draft.stamped_events())


def _after_admin(state: AdminState, draft: Draft) -> AdminState:
    state = reduce(accounts.evolve, draft.stamped_events(), state)
    ranks = {text.id: text.body for _, text in draft.texts if text.id in state.ranks}
    return replace(state, labels={**state.labels, **ranks}) if ranks else state


# Each kind of stream's state after a decision.
_AFTER: Final[Mapping[str, Callable[[Any, Draft], Any]]] = {
    "room": _after_room,
    "community": _after_community,
    "office": _after_admin,
    "league": lambda state, draft: league_state.fold_events(state, draft.stamped_events()),
    "member": lambda state, draft: reduce(wallets.evolve, draft.events, state),
}


class CachedStreams:
    """Loads a kind of stream whose commands are all decided by features."""

    def __init__(self, cache: StreamCache[Any]) -> None:
        self._cache = cache

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[Any]]:
        return {name: Stream(*each) for name, each in (await self._cache.load_all(connection, streams)).items()}

    async def decide(self, connection: Connection, stream: Stream[Any], command: Command, now: int) -> Decision[Any]:
        return Decision(stream.state, malformed().reply())


class ByKind:
    def __init__(self, deciders: Mapping[str, Decider[Any]], facts: FactSource) -> None:
        self._deciders = deciders
        self._facts = facts

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[Any]]:
        loaded: dict[str, Stream[Any]] = {}
        for kind in {_kind_of(stream) for stream in streams}:
            loaded |= await self._deciders[kind].load(connection, [s for s in streams if _kind_of(s) == kind])
        return loaded

    async def decide(self, connection: Connection, stream: Stream[Any], command: Command, now: int) -> Decision[Any]:
        kind = _kind_of(command.stream)
        decide = decider_for(command)
        if decide is None:
            return await self._deciders[kind].decide(connection, stream, command, now)
        # Seasons and scorings are told apart by their times, which must stay in order.
        now = max(now, stream.state.now) if kind == "league" else now
        return await self._facts.run(
            lambda facts: self._decide(decide, stream, command, now, facts), lambda query: query(connection)
        )

    def _decide(self, decide: Decide, stream: Stream[Any], command: Command, now: int, facts: Facts) -> Decision[Any]:
        draft = Draft(command, now, stream.version, facts, os.urandom)
        try:
            decide(draft, stream.state)
        except Refusal as refusal:
            return Decision(stream.state, refusal.reply(), faults=draft.faults)
        return Decision(
            _AFTER[_kind_of(command.stream)](stream.state, draft),
            draft.reply,
            draft.stamped_events(),
            draft.names,
            draft.texts,
            draft.deadlines,
            new_codes=draft.new_codes,
            entries=draft.entries,
            writes=[self._facts.bind(*effect) for effect in draft.effects],
            alongside=draft.alongside,
        )


def _kind_of(stream: str) -> str:
    return stream.partition(":")[0]
