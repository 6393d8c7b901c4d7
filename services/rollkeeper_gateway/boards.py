"""Drawing boards on demand, as a spectator sees them."""

import asyncio
from collections.abc import Mapping
from typing import Final

from cachetools import LRUCache

from rollkeeper.audit.cited import cited_in
from rollkeeper.chat.reports import require_board
from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.registry import rules_for
from rollkeeper.engine.view import view_for
from rollkeeper.messages import label_of
from rollkeeper.pictures.canvas import to_png
from rollkeeper.runtime.turns import Turns
from rollkeeper.runtime.workers import WORKERS, in_worker
from rollkeeper.store.database import Database
from rollkeeper.store.eventlog import words
from rollkeeper.store.read_models.wallets import Wallets
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.lookups import tables

_CACHED: Final = 128
_LONGEST_SECONDS: Final = 30


class Boards:
    def __init__(self, database: Database, wallets: Wallets) -> None:
        self._database = database
        self._wallets = wallets
        self._turns = Turns(WORKERS)
        # By all that goes into one, so it is never stale. A room that asks at once shares one drawing.
        self._drawn: LRUCache[object, asyncio.Task[bytes]] = LRUCache(_CACHED)

    async def draw(self, code: str, form: pb.BoardFormat.ValueType) -> bytes:
        """Raises a Refusal if the game has no board to show."""
        async with self._database.connection() as connection:
            game, table, _, _ = await tables.load(connection, code)
            view = view_for(game, table, SPECTATOR)
            require_board(game, view)
            await self._wallets.dress(connection, view, game, table)
            await words.fill_placeholders(connection, view)
            labels = await words.labels_by_id(connection, cited_in([view]).names)
        for seat in view.seats:
            seat.player.name = label_of(seat.player.name_id, labels)
        key = (form, view.SerializeToString(deterministic=True), frozenset(labels.items()))
        drawing = self._drawn.get(key)
        if drawing is None or (drawing.done() and drawing.exception()):
            drawing = self._drawn[key] = asyncio.create_task(self._in_turn(table.community, view, labels, form))
        # Shielded, since one caller's leaving must not cancel it for the rest.
        return await asyncio.shield(drawing)

    async def _in_turn(
        self, community: str, view: pb.GameView, labels: Mapping[str, str], form: pb.BoardFormat.ValueType
    ) -> bytes:
        async with self._turns.turn(community):
            return await in_worker(_paint, view, labels, form, seconds=_LONGEST_SECONDS)


def _paint(view: pb.GameView, labels: Mapping[str, str], form: pb.BoardFormat.ValueType) -> bytes:
    board = require_board(rules_for(view.game), view)
    if form == pb.BOARD_FORMAT_TEXT:
        return board.text(view, labels).encode()
    svg = board.svg(view, labels)
    return to_png(svg) if form == pb.BOARD_FORMAT_PNG else svg.encode()
