"""Listing, importing and removing a community's data files."""

import asyncio
from base64 import b64decode
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Final, TypeVar

from grpc import StatusCode

from rollkeeper.community import Community, name_id_of
from rollkeeper.engine.data import DataFile
from rollkeeper.engine.events import pack
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.names import fold
from rollkeeper.messages import echo, label_of, plain
from rollkeeper.records import BadFile, collect_notices
from rollkeeper.store import directory, words
from rollkeeper.store.adapters import Adapter
from rollkeeper.store.data_kinds import kinds, too_large
from rollkeeper.store.database import Database
from rollkeeper.store.log import community_stream
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, ReplaceFiles
from rollkeeper.v1.lobby_pb2 import OwnFileAdded, OwnFileRemoved
from rollkeeper_gateway.courier import Courier
from rollkeeper_gateway.files import rereading
from rollkeeper_gateway.lookups import people
from rollkeeper_gateway.lookups.communities import CommunityStates
from rollkeeper_gateway.rpc import Failure
from rollkeeper_gateway.validation import LONGEST_ID, is_id, require_community

T = TypeVar("T")

_Record = pb.DataFileRecord
_TRIES: Final = 5


class DataFiles:
    def __init__(self, database: Database, courier: Courier, communities: CommunityStates) -> None:
        self._database = database
        self._courier = courier
        self._communities = communities
        # Of its own, so that a queue of files holds up no board or export.
        self._readers = ThreadPoolExecutor(2, "data-files")

    async def records(self, adapter: Adapter, community: str) -> list[_Record]:
        require_community(adapter, community)
        state = await self._communities.get(community)
        owners = {file.owner for file in state.own_files.values()}
        accounts = await self._database.run(partial(directory.accounts_of, platform=adapter.platform, people=owners))
        return [record for game, file in kinds().values() for record in _records(state, game, file, accounts)]

    async def put(self, adapter: Adapter, request: pb.ImportDataFileRequest) -> pb.ImportDataFileResponse:
        game, file = _require_kind(adapter, request.community, request.kind, request.owner)
        response = pb.ImportDataFileResponse()
        with collect_notices() as notices:
            try:
                if fault := too_large(file, request.content):
                    raise BadFile([fault])
                if not request.content:
                    raise BadFile(["the file: It is empty. Check that it was saved."])
                if file.built_in:
                    await self._replace(request.community, game, file, request.content)
                else:
                    response.name = await self._add_own(adapter, request, game, file)
            except BadFile as bad:
                response.faults.extend(bad.faults)
        response.notices.extend(notices)
        return response

    async def remove(self, adapter: Adapter, request: pb.RemoveDataFileRequest) -> list[str]:
        """Gives the faults."""
        game, file = _require_kind(adapter, request.community, request.kind, request.owner or request.name)
        try:
            if file.built_in:
                await self._replace(request.community, game, file, b"")
            else:
                await self._remove_own(adapter, request)
        except BadFile as bad:
            return bad.faults
        return []

    async def _replace(self, community: str, game: AnyGame, file: DataFile, source: bytes) -> None:
        for _ in range(_TRIES):
            state = await self._communities.get(community)
            ids = {each.id: state.replaced[each.id].source for each in game.files if each.id in state.replaced}
            texts = await self._database.run(partial(words.texts_by_id, ids=ids.values()))
            sources = {kind: b64decode(texts.get(text_id, "")) for kind, text_id in ids.items()}
            reading = partial(rereading.changes, game, state.data(game), sources, file, source)
            files = await self._read(reading)
            command = Command(replace_files=ReplaceFiles(files=files, replacements_seen=state.replacements))
            if not files or await self._send(community, command):
                return
        raise Failure(StatusCode.RESOURCE_EXHAUSTED, "Other files keep being replaced at the same moment. Try again.")

    async def _add_own(self, adapter: Adapter, request: pb.ImportDataFileRequest, game: AnyGame, file: DataFile) -> str:
        data = (await self._communities.get(request.community)).data(game)
        content = await self._read(partial(file.read, request.content, data))
        async with self._database.connection() as connection:
            owners = await people.owners(connection, adapter, request.community, {request.owner} - {""})
        adding = OwnFileAdded(kind=file.id, owner=owners.get(request.owner, ""), content=pack(content))
        await self._send(request.community, Command(add_own_file=adding))
        return label_of(name_id_of(content), {})

    async def _remove_own(self, adapter: Adapter, request: pb.RemoveDataFileRequest) -> None:
        if not request.name:
            raise Failure(StatusCode.INVALID_ARGUMENT, f"Give the name of the {request.kind} to remove.")
        async with self._database.connection() as connection:
            person = await people.find_person(connection, adapter, request.community, request.owner)
        state = await self._communities.get(request.community)
        theirs = state.files_of(person, request.kind) if person or not request.owner else {}
        if fold(request.name) not in theirs:
            whose = "of that owner's" if request.owner else "for everyone"
            cause = f"There is no {request.kind} {whose} called {echo(request.name)}."
            raise Failure(StatusCode.NOT_FOUND, f"{cause} The list of data files has each name and owner.")
        await self._send(request.community, Command(remove_own_file=OwnFileRemoved(name_id=theirs[fold(request.name)])))

    async def _read(self, reading: Callable[[], T]) -> T:
        # In this task's context, which collects the notices.
        return await asyncio.wrap_future(self._readers.submit(copy_context().run, reading))

    async def _send(self, community: str, command: Command) -> bool:
        """False if the community's files have changed meanwhile. None needs a receipt: a repeat changes nothing."""
        reply = (await self._courier.send_unsigned("lobby", community_stream(community), command)).reply
        if reply.code == "full":
            raise BadFile([f"the file: {plain(reply.message.spans, 0)}"])
        if reply.status != pb.STATUS_ACCEPTED and reply.code != "superseded":
            raise Failure(StatusCode.UNAVAILABLE, plain(reply.message.spans, 0))
        return reply.status == pb.STATUS_ACCEPTED


def _require_kind(adapter: Adapter, community: str, kind: str, whose: str) -> tuple[AnyGame, DataFile]:
    require_community(adapter, community)
    if kind not in kinds():
        raise Failure(StatusCode.NOT_FOUND, f"There is no kind of file {echo(kind)}. Try: {', '.join(kinds())}.")
    if whose and kinds()[kind].file.built_in:
        raise Failure(StatusCode.INVALID_ARGUMENT, f"A community has one {kind} file, so give no owner or name.")
    if whose and not is_id(whose):
        raise Failure(StatusCode.INVALID_ARGUMENT, f"An owner or name is at most {LONGEST_ID} characters, with no NUL.")
    return kinds()[kind]


def _records(state: Community, game: AnyGame, file: DataFile, accounts: dict[str, str]) -> Iterator[_Record]:
    record = partial(_Record, kind=file.id, game=game.id)
    if file.built_in:
        imported = file.id in state.replaced and state.replaced[file.id].source
        yield record(origin=_Record.ORIGIN_COMMUNITY if imported else _Record.ORIGIN_BUILT_IN)
    owned = ((own.owner, label_of(key, state.labels)) for key, own in state.own_files.items() if own.kind == file.id)
    for owner, name in sorted(owned, key=lambda each: (accounts.get(each[0], ""), fold(each[1]))):
        origin = _Record.ORIGIN_PLAYER if owner else _Record.ORIGIN_EVERYONE
        yield record(origin=origin, name=name, owner=accounts.get(owner, ""))
