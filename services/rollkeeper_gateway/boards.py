"""Drawing boards on demand, as a spectator sees them."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Final

from cachetools import LRUCache

from rollkeeper.audit.cited import cited_in
from rollkeeper.chat.reports import require_board
from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.game import Board
from rollkeeper.engine.view import view_for
from rollkeeper.messages import label_of
from rollkeeper.store import words
from rollkeeper.store.database import Database
from rollkeeper.store.wardrobe import Wardrobe
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.message_pb2 import Message, Span
from rollkeeper_gateway.lookups import tables
from rollkeeper_gateway.rasteriser import Rasteriser

_CACHED: Final = 128


class Boards:
    def __init__(self, database: Database, wardrobe: Wardrobe) -> None:
        self._database = database
        self._wardrobe = wardrobe
        self._painters = ThreadPoolExecutor(2, "boards")
        self._rasteriser = Rasteriser()
        # By all that goes into one, so it is never stale. A room that asks at once shares one drawing.
        self._drawn: LRUCache[object, Future[bytes]] = LRUCache(_CACHED)

    async def draw(self, code: str, form: pb.BoardFormat.ValueType) -> bytes:
        """Raises a Refusal if the game has no board to show."""
        async with self._database.connection() as connection:
            game, table, _, _ = await tables.load(connection, code)
            view = view_for(game, table, SPECTATOR)
            board = require_board(game, view)
            await self._wardrobe.dress(connection, view, game, table)
            labels = await words.labels_by_id(connection, cited_in([view]).names)
        for seat in view.seats:
            seat.player.name = label_of(seat.player.name_id, labels)
        key = (form, view.SerializeToString(deterministic=True), frozenset(labels.items()))
        drawing = self._drawn.get(key)
        if drawing is None or (drawing.done() and drawing.exception()):
            drawing = self._drawn[key] = self._painters.submit(self._paint, board, view, labels, form)
        # Shielded, since one caller's leaving must not cancel it for the rest.
        return await asyncio.shield(asyncio.wrap_future(drawing))

    async def answer(self, code: str) -> pb.Reply:
        text = (await self.draw(code, pb.BOARD_FORMAT_TEXT)).decode()
        return pb.Reply(
            status=pb.STATUS_ACCEPTED, message=Message(spans=[Span(board_text=text)], board=code), game=code
        )

    def _paint(
        self, board: Board[Any], view: pb.GameView, labels: Mapping[str, str], form: pb.BoardFormat.ValueType
    ) -> bytes:
        if form == pb.BOARD_FORMAT_TEXT:
            return board.text(view, labels).encode()
        svg = board.svg(view, labels)
        return self._rasteriser.png(svg) if form == pb.BOARD_FORMAT_PNG else svg.encode()
