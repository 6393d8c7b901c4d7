"""What an adapter keeps at the gateway: its watermark, its lease and its notes."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Final

from grpc import StatusCode

from rollkeeper.store.database import Database
from rollkeeper.store.directory import replicas
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.eventlog import deadlines
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.rpc import Failure
from rollkeeper_gateway.validation import FASTEST_CLOCK, LONGEST_ID, is_id

LARGEST_NOTE: Final = 2**16
MOST_NOTES: Final = 100_000
_NOTES_AT_A_TIME: Final = 200


class AdapterState:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def report_watermark(
        self, adapter: Adapter, request: pb.ReportWatermarkRequest
    ) -> pb.ReportWatermarkResponse:
        async with self._database.connection() as connection:
            # First, because the watermark may let a deadline fire.
            if request.interrupted:
                await deadlines.note_interruption(connection, adapter.name)
            through = min(max(request.through_us, 0), self._database.now() + FASTEST_CLOCK)
            await deadlines.raise_watermark(connection, adapter.name, through)
            return pb.ReportWatermarkResponse(next_us=await deadlines.next_watermark(connection, through, adapter.name))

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
