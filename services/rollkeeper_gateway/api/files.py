"""Listing and importing a community's characters, points and data files."""

from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.files.characters import CharacterFiles
from rollkeeper_gateway.files.data import DataFiles
from rollkeeper_gateway.files.points import PointsFiles


class Files:
    def __init__(self, characters: CharacterFiles, points: PointsFiles, data: DataFiles) -> None:
        self._characters = characters
        self._points = points
        self._data = data

    async def list_characters(self, adapter: Adapter, request: pb.ListCharactersRequest) -> pb.ListCharactersResponse:
        return pb.ListCharactersResponse(characters=await self._characters.records(adapter, request))

    async def import_characters(
        self, adapter: Adapter, request: pb.ImportCharactersRequest
    ) -> pb.ImportCharactersResponse:
        return pb.ImportCharactersResponse(faults=await self._characters.put(adapter, request))

    async def list_points(self, adapter: Adapter, request: pb.ListPointsRequest) -> pb.ListPointsResponse:
        return pb.ListPointsResponse(records=await self._points.records(adapter, request))

    async def import_points(self, adapter: Adapter, request: pb.ImportPointsRequest) -> pb.ImportPointsResponse:
        return await self._points.put(adapter, request)

    async def list_data_files(self, adapter: Adapter, request: pb.ListDataFilesRequest) -> pb.ListDataFilesResponse:
        return pb.ListDataFilesResponse(files=await self._data.records(adapter, request.community))

    async def import_data_file(self, adapter: Adapter, request: pb.ImportDataFileRequest) -> pb.ImportDataFileResponse:
        return await self._data.put(adapter, request)

    async def remove_data_file(self, adapter: Adapter, request: pb.RemoveDataFileRequest) -> pb.RemoveDataFileResponse:
        return pb.RemoveDataFileResponse(faults=await self._data.remove(adapter, request))
