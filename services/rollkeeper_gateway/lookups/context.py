"""A request, with all that was looked up for it."""

from typing import NamedTuple

from rollkeeper.chat.grammar import Line
from rollkeeper.commands.declaration import Listing
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import games
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.read_models import queries
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_gateway.lookups.routing import live_games_taking, route
from rollkeeper_gateway.lookups.senders import Origin


class RequestContext(NamedTuple):
    adapter: Adapter
    request: pb.Request
    line: Line
    origin: Origin
    known: queries.GameIndex

    def game(self) -> Listing:
        return route(self.request, self.line, self.origin, self.known)

    @property
    def is_secret(self) -> bool:
        try:
            return self.line.is_secret_in(games().get(self.game().game))
        except Refusal:
            return self.line.is_secret_in(None)

    @property
    def is_only_talk(self) -> bool:
        """A word such as "support", without the prefix, in a room where no game could take it."""
        if self.line.code or not self.line.is_order or self.request.addressed:
            return False
        return not live_games_taking(self.line, self.known.by_room.get(self.origin.room, []))
