"""The RPCs of gateway.proto."""

import asyncio
import re
from collections.abc import AsyncIterator
from functools import partial
from typing import Final

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from grpc import StatusCode

from rollkeeper import __version__
from rollkeeper.chat.codes import as_code
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import as_text
from rollkeeper.runtime.batcher import Batcher
from rollkeeper.runtime.service import race
from rollkeeper.store import checkpoints, deadlines, deliveries, feeds, queries, replicas, words
from rollkeeper.store.adapters import Adapter
from rollkeeper.store.bundles import export_game
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.wakeups import Wakeups
from rollkeeper.store.wardrobe import Wardrobe
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway import questions
from rollkeeper_gateway.admission import LONGEST_ID, is_id
from rollkeeper_gateway.boards import Boards
from rollkeeper_gateway.community import CommunityDesk
from rollkeeper_gateway.data_files import DataDesk
from rollkeeper_gateway.desk import Desk
from rollkeeper_gateway.door import Door
from rollkeeper_gateway.league import LeagueDesk
from rollkeeper_gateway.people import find_person
from rollkeeper_gateway.rpc import Failure

LARGEST_FRAME: Final = 10_000
# A stream that leaves this many replies unread is not read from either.
MOST_UNREAD: Final = 2000
LARGEST_NOTE: Final = 2**16
MOST_NOTES: Final = 100_000
_NOTES_AT_A_TIME: Final = 200
_REPLIES_AT_A_TIME: Final = 1000
_DELIVERIES_AT_A_TIME: Final = 500
_PIECE_BYTES: Final = 2**20
_FEED_END_SECONDS: Final = 10


class Api:
    def __init__(
        self,
        database: Database,
        door: Door,
        desk: Desk,
        communities: CommunityDesk,
        league: LeagueDesk,
        boards: Boards,
        wardrobe: Wardrobe,
        projected: Wakeups,
        key: Ed25519PrivateKey,
    ) -> None:
        # Once it is set, streams answer what they have taken, and end.
        self.closing = asyncio.Event()
        self._database = database
        self._door = door
        self._desk = desk
        self._communities = communities
        self._data = DataDesk(database, communities)
        self._league = league
        self._boards = boards
        self._wardrobe = wardrobe
        self._projected = projected
        self._key = key

    async def hello(self, adapter: Adapter, _: pb.HelloRequest) -> pb.HelloResponse:
        await self._database.run(self._database.set_clock)
        return pb.HelloResponse(
            adapter=adapter.name,
            platform=adapter.platform,
            communities=adapter.communities,
            now_us=self._database.now(),
            release=__version__,
        )

    async def send(self, adapter: Adapter, request: pb.SendRequest) -> pb.SendResponse:
        done = Batcher[pb.Reply](1)
        self._door.take(adapter, [request.request], done.put)
        return pb.SendResponse(reply=(await done.take())[0])

    async def converse(
        self, adapter: Adapter, frames: AsyncIterator[pb.ConverseRequest]
    ) -> AsyncIterator[pb.ConverseResponse]:
        done = Batcher[pb.Reply | None](_REPLIES_AT_A_TIME)
        room_for_more = asyncio.Event()
        unanswered = 0

        async def read() -> None:
            nonlocal unanswered
            async for frame in frames:
                if len(frame.requests) > LARGEST_FRAME:
                    raise Failure(StatusCode.INVALID_ARGUMENT, f"Send at most {LARGEST_FRAME} requests a frame.")
                unanswered += len(frame.requests)
                self._door.take(adapter, frame.requests, done.put)
                while len(done) >= MOST_UNREAD:
                    room_for_more.clear()
                    await room_for_more.wait()

        reader = asyncio.create_task(race(read(), self.closing.wait()))
        reader.add_done_callback(lambda _: done.put(None))
        try:
            while unanswered or not reader.done():
                if replies := [reply for reply in await done.take() if reply is not None]:
                    yield pb.ConverseResponse(replies=replies)
                    unanswered -= len(replies)
                    room_for_more.set()
            reader.result()
        finally:
            reader.cancel()
        self._refuse_if_closing()

    async def read_feed(self, adapter: Adapter, request: pb.ReadFeedRequest) -> AsyncIterator[pb.ReadFeedResponse]:
        async with self._database.connection() as connection:
            through = await feeds.cursor_of(connection, adapter.name, request.reader)
            if through is None and (request.reader or request.skip_history):
                through = await feeds.end_of(connection, adapter.name) if request.skip_history else 0
                await feeds.move_cursor(connection, adapter.name, request.reader, through)
            through = max(through or 0, await feeds.purged_through(connection, adapter.name))
        yield pb.ReadFeedResponse(through=through)
        while True:
            feed = await self._projected.until(partial(self._next_in_feed, adapter, through))
            assert feed is not None
            through = feed.through
            yield feed

    async def ack_feed(self, adapter: Adapter, request: pb.AckFeedRequest) -> pb.AckFeedResponse:
        reasons = {each.position: each.reason for each in request.undeliverable}
        # A code, because the feed must hold nobody's words.
        if not all(re.fullmatch(r"\w{1,64}", reason) for reason in reasons.values()):
            raise Failure(StatusCode.INVALID_ARGUMENT, "A reason is a short code, such as private_messages_closed.")
        if max([request.through, *reasons]) >= 2**63:
            raise Failure(StatusCode.INVALID_ARGUMENT, "That is not a position in this feed.")
        async with self._database.connection() as connection:
            if reasons:
                await feeds.park(connection, adapter.name, reasons)
            await feeds.acknowledge(connection, adapter.name, request.reader, request.through)
        return pb.AckFeedResponse()

    async def get_feed_end(self, adapter: Adapter, _: pb.GetFeedEndRequest) -> pb.GetFeedEndResponse:
        ends = await self._database.run(checkpoints.ends)
        narrated = partial(checkpoints.has_reached, reader=checkpoints.PROJECTOR, wanted=ends)
        try:
            await asyncio.wait_for(self._projected.until(lambda: self._database.run(narrated)), _FEED_END_SECONDS)
        except TimeoutError:
            raise Failure(StatusCode.UNAVAILABLE, "The projector is behind. Try again.") from None
        return pb.GetFeedEndResponse(position=await self._database.run(partial(feeds.end_of, adapter=adapter.name)))

    async def report_watermark(
        self, adapter: Adapter, request: pb.ReportWatermarkRequest
    ) -> pb.ReportWatermarkResponse:
        async with self._database.connection() as connection:
            # First, because the watermark may let a deadline fire.
            if request.interrupted:
                await deadlines.note_interruption(connection, adapter.name)
            await deadlines.raise_watermark(connection, adapter.name, max(request.through_us, 0))
        return pb.ReportWatermarkResponse()

    async def hold_lease(self, adapter: Adapter, request: pb.HoldLeaseRequest) -> pb.HoldLeaseResponse:
        if not is_id(request.holder):
            raise Failure(StatusCode.INVALID_ARGUMENT, f"A holder is 1 to {LONGEST_ID} characters, with no NUL.")
        async with self._database.connection() as connection:
            if request.release:
                await replicas.release_lease(connection, adapter.name, request.holder)
                return pb.HoldLeaseResponse()
            return pb.HoldLeaseResponse(held=await replicas.hold_lease(connection, adapter.name, request.holder))

    async def read_notes(self, adapter: Adapter, _: pb.ReadNotesRequest) -> AsyncIterator[pb.ReadNotesResponse]:
        read, after = partial(replicas.read_notes, adapter=adapter.name, limit=_NOTES_AT_A_TIME), ""
        while notes := await self._database.run(partial(read, after=after)):
            yield pb.ReadNotesResponse(notes=notes)
            after = notes[-1].key

    async def write_note(self, adapter: Adapter, request: pb.WriteNoteRequest) -> pb.WriteNoteResponse:
        note = request.note
        if not all(map(is_id, (note.key, *note.accounts))) or "\0" in note.value or note.ByteSize() > LARGEST_NOTE:
            limits = f"A note's key and accounts are 1 to {LONGEST_ID} characters, and all of it {LARGEST_NOTE:,} bytes"
            raise Failure(StatusCode.INVALID_ARGUMENT, f"{limits} at most, with no NUL.")
        if not await self._database.run(partial(replicas.write_note, adapter=adapter.name, note=note, most=MOST_NOTES)):
            raise Failure(StatusCode.RESOURCE_EXHAUSTED, f"An adapter has at most {MOST_NOTES:,} notes. Delete some.")
        return pb.WriteNoteResponse()

    async def get_game(self, adapter: Adapter, request: pb.GetGameRequest) -> pb.GetGameResponse:
        async with self._database.connection() as connection:
            listing = await _require_game(connection, adapter, request.game)
            person = await find_person(connection, adapter, listing.community, request.account)
            return pb.GetGameResponse(view=await questions.named_view(connection, listing.code, person, self._wardrobe))

    async def get_board(self, adapter: Adapter, request: pb.GetBoardRequest) -> pb.GetBoardResponse:
        if request.format not in (pb.BOARD_FORMAT_SVG, pb.BOARD_FORMAT_PNG, pb.BOARD_FORMAT_TEXT):
            raise Failure(StatusCode.INVALID_ARGUMENT, "Give a format: SVG, PNG or TEXT.")
        listing = await self._database.run(partial(_require_game, adapter=adapter, typed=request.game))
        try:
            return pb.GetBoardResponse(content=await self._boards.draw(listing.code, request.format))
        except Refusal as refusal:
            raise Failure(StatusCode.NOT_FOUND, as_text(refusal.words)) from None

    async def get_proof(self, adapter: Adapter, request: pb.GetProofRequest) -> pb.GetProofResponse:
        async with self._database.connection() as connection:
            listing = await _require_game(connection, adapter, request.game)
            proof = await queries.find_proof(connection, listing.code, request.number)
            if proof is None:
                raise Failure(StatusCode.NOT_FOUND, f"Game {listing.code} has no roll {request.number}.")
            if proof.HasField("roller"):
                await words.name(connection, [proof.roller])
        return pb.GetProofResponse(proof=proof)

    async def export_game(
        self, adapter: Adapter, request: pb.ExportGameRequest
    ) -> AsyncIterator[pb.ExportGameResponse]:
        async with self._database.connection() as connection:
            listing = await _require_game(connection, adapter, request.game)
            bundle = await export_game(connection, listing.code, self._key) or b""
        for start in range(0, len(bundle), _PIECE_BYTES):
            yield pb.ExportGameResponse(piece=bundle[start : start + _PIECE_BYTES])

    async def list_characters(self, adapter: Adapter, request: pb.ListCharactersRequest) -> pb.ListCharactersResponse:
        return pb.ListCharactersResponse(characters=await self._communities.records(adapter, request))

    async def import_characters(
        self, adapter: Adapter, request: pb.ImportCharactersRequest
    ) -> pb.ImportCharactersResponse:
        return pb.ImportCharactersResponse(faults=await self._communities.put(adapter, request))

    async def list_points(self, adapter: Adapter, request: pb.ListPointsRequest) -> pb.ListPointsResponse:
        return pb.ListPointsResponse(records=await self._league.files.records(adapter, request))

    async def import_points(self, adapter: Adapter, request: pb.ImportPointsRequest) -> pb.ImportPointsResponse:
        return await self._league.files.put(adapter, request)

    async def list_data_files(self, adapter: Adapter, request: pb.ListDataFilesRequest) -> pb.ListDataFilesResponse:
        return pb.ListDataFilesResponse(files=await self._data.records(adapter, request.community))

    async def import_data_file(self, adapter: Adapter, request: pb.ImportDataFileRequest) -> pb.ImportDataFileResponse:
        return await self._data.put(adapter, request)

    async def remove_data_file(self, adapter: Adapter, request: pb.RemoveDataFileRequest) -> pb.RemoveDataFileResponse:
        return pb.RemoveDataFileResponse(faults=await self._data.remove(adapter, request))

    def _refuse_if_closing(self) -> None:
        if self.closing.is_set():
            raise Failure(StatusCode.UNAVAILABLE, "This gateway is stopping. Connect again.")

    async def _next_in_feed(self, adapter: Adapter, after: int) -> pb.ReadFeedResponse | None:
        self._refuse_if_closing()
        async with self._database.connection() as connection:
            if feed := await deliveries.read(connection, adapter, after, _DELIVERIES_AT_A_TIME):
                await self._desk.fill_in(connection, feed.deliveries[:])
        return feed


async def _require_game(connection: Connection, adapter: Adapter, typed: str) -> queries.Listing:
    """Another community's game is as good as none."""
    listing = await queries.find_game(connection, as_code(typed) or "")
    if listing is None or not adapter.serves(listing.community):
        raise Failure(StatusCode.NOT_FOUND, f"There is no game {typed[:20]!r}. A game's code looks like K7QF2.")
    return listing
