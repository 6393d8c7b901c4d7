"""Deciding commands on the streams of rooms and communities."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from typing import TypeAlias

from rollkeeper.community import host_queue, room_state
from rollkeeper.community.room_state import RoomState
from rollkeeper.community.state import Community, fold_events
from rollkeeper.engine.refusal import Refusal
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import Decided, Stream
from rollkeeper.store.read_models.communities import Communities, CommunitySettings
from rollkeeper.streams import community_stream, room_stream
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper_lobby import characters, defaults, entering, files, forgetting, hosting, rooms, taking
from rollkeeper_lobby.draft import Draft, malformed

State: TypeAlias = Community | RoomState


class Lobby:
    def __init__(self, signer: bytes, communities: Communities) -> None:
        self._signer = signer
        self._communities = communities
        self._settings = CommunitySettings()

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[State]]:
        found = await rooms.load(connection, [stream for stream in streams if stream.startswith(room_stream(""))])
        loaded: dict[str, Stream[State]] = {name: Stream(r.state, r.version, r.head) for name, r in found.items()}
        for stream in set(streams) - loaded.keys():
            loaded[stream] = Stream(*await self._communities.load(connection, stream))
        return loaded

    async def decide(self, connection: Connection, stream: Stream[State], command: Command, now: int) -> Decided[State]:
        state, draft = stream.state, Draft(connection, command, now)
        try:
            if isinstance(state, RoomState):
                await self._decide_in(state, stream.version, draft)
            else:
                await self._decide_for(state, draft)
        except Refusal as refusal:
            return Decided(state, refusal.reply(), faults=draft.faults)

        if isinstance(state, RoomState):
            queue, state = state.queue, reduce(room_state.evolve, draft.events, state)
            if state.queue is not queue:
                draft.alarms[command.stream] = host_queue.alarm(state.queue, now)
        else:
            labels = {name.id: name.label for source, name in draft.names if source == command.stream}
            named = replace(state, labels={**state.labels, **labels}) if labels else state
            state = fold_events(named, draft.stamped_events())
        return draft.decided(state)

    async def _decide_in(self, room: RoomState, version: int, draft: Draft) -> None:
        match draft.command.WhichOneof("body"):
            case "host_game":
                community = await self._settings_of(draft.connection, draft.command.host_game.community)
                await hosting.host_in_room(draft, room, community, self._signer)
            case "follow_game":
                await taking.follow(draft, room, version)
            case "open_room_dice":
                await hosting.open_room_dice(draft, room, self._signer)
            case _:
                raise malformed()

    async def _decide_for(self, community: Community, draft: Draft) -> None:
        match draft.command.WhichOneof("body"):
            case "host_game":
                await hosting.host_in_campaign(draft, community, self._signer)
            case "enter_game":
                await entering.enter(draft, community)
            case "settle_entry":
                await entering.settle(draft, community)
            case "put_characters":
                characters.put(draft, community)
            case "review_character":
                await characters.review(draft, community)
            case "set_defaults":
                await defaults.set_defaults(draft, community)
            case "replace_files":
                await files.replace_files(draft, community)
            case "add_own_file":
                await files.add_own(draft, community)
            case "remove_own_file":
                files.remove_own(draft, community)
            case "office":
                await forgetting.record_in(draft, community)
            case _:
                raise malformed()

    async def _settings_of(self, connection: Connection, community: str) -> Community:
        return (await self._settings.load(connection, community_stream(community))).state
