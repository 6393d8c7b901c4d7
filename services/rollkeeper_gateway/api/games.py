"""Showing a game: its view, its board, a roll's proof and its bundle."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Final

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from grpc import StatusCode

from rollkeeper.commands.codes import as_code
from rollkeeper.commands.declaration import Listing
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import as_text
from rollkeeper.runtime.turns import Turns
from rollkeeper.runtime.workers import WORKERS
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.bundles import export_in_worker
from rollkeeper.store.read_models import queries
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.store.read_models.wallets import Wallets
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.boards import Boards
from rollkeeper_gateway.lookups import tables
from rollkeeper_gateway.lookups.people import find_person
from rollkeeper_gateway.rpc import Failure

_PIECE_BYTES: Final = 2**20


class Games:
    def __init__(
        self,
        database: Database,
        boards: Boards,
        wallets: Wallets,
        leagues: LeagueStates,
        questions: Turns,
        key: Ed25519PrivateKey,
    ) -> None:
        self._database = database
        self._boards = boards
        self._wallets = wallets
        self._leagues = leagues
        self._questions = questions
        self._key = key
        self._exports = Turns(WORKERS)

    async def get_game(self, adapter: Adapter, request: pb.GetGameRequest) -> pb.GetGameResponse:
        async with self._database.connection() as connection:
            listing = await _require_game(connection, adapter, request.game)
            person = await find_person(connection, adapter, listing.community, request.account)
            view = await tables.named_view(connection, listing.code, person, self._wallets)
        if view.stage not in (pb.STAGE_SIGN_UP, pb.STAGE_PLAYING):
            # A large league that is not cached is then loaded once, and not by every caller.
            async with self._questions.turn(listing.community):
                league = await self._database.run(partial(self._leagues.of, community=listing.community))
            view.void = league.case(listing.code).void
        return pb.GetGameResponse(view=view)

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
        listing = await self._database.run(partial(_require_game, adapter=adapter, typed=request.game))
        async with self._exports.turn(listing.community):
            bundle = await export_in_worker(self._database, listing.code, self._key) or b""
        for start in range(0, len(bundle), _PIECE_BYTES):
            yield pb.ExportGameResponse(piece=bundle[start : start + _PIECE_BYTES])


async def _require_game(connection: Connection, adapter: Adapter, typed: str) -> Listing:
    """Find a game that the adapter may see. Another community's is reported as missing."""
    listing = await queries.find_game(connection, as_code(typed) or "")
    if listing is None or not adapter.serves(listing.community):
        raise Failure(StatusCode.NOT_FOUND, f"There is no game {typed[:20]!r}. A game's code looks like K7QF2.")
    return listing
