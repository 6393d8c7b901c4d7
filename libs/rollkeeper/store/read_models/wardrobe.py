"""Members' wallets, as the lobby's log has them now."""

from rollkeeper.community.wallets import pooled
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.store.database import Connection
from rollkeeper.store.read_models.wallets import Wallets
from rollkeeper.v1.gateway_pb2 import GameView


class Wardrobe:
    def __init__(self) -> None:
        self._wallets = Wallets()

    async def dress(self, connection: Connection, view: GameView, game: AnyGame, table: AnyTable) -> None:
        """Clothing is put on a view, and never enters the game, so it can change nothing (SS-22)."""
        if not (game.board and game.board.shows_clothing):
            return
        people = {n: seat.member.person for n, seat in enumerate(table.seats) if not (seat.member.bot or seat.npc)}
        wallets = await self._wallets.linked(connection, people.values())
        for index, person in people.items():
            if piece := pooled(*wallets[person].values()).wearing:
                view.seats[index].wearing.CopyFrom(piece)
