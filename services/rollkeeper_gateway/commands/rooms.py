"""The commands that are about the room in which they are said: following a game, its dice and its host queue."""

from functools import partial

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.bus.sender import UNAVAILABLE
from rollkeeper.chat.game_grammar import game_command
from rollkeeper.chat.grammar import Line
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import games
from rollkeeper.engine.text import notation
from rollkeeper.messages import command as typed
from rollkeeper.store.database import Database
from rollkeeper.store.read_models import queries
from rollkeeper.streams import room_stream
from rollkeeper.v1.bus_pb2 import Command, FollowGame, OpenRoomDice, Outcome
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED
from rollkeeper.v1.table_pb2 import Follow, TableCommand
from rollkeeper_gateway.command_client import CommandClient
from rollkeeper_gateway.lookups.context import RequestContext


class RoomCommands:
    def __init__(self, database: Database, client: CommandClient) -> None:
        self._database = database
        self._client = client

    def takes(self, line: Line) -> bool:
        return line.verb in notation.VERBS or (line.verb == "share" and bool(line.argument))

    async def carry_out(self, case: RequestContext) -> Outcome:
        if not case.origin.room:
            raise Refusal("no_room", "Say ", typed(case.line.verb), " in the room that it is for.")
        return await (self._follow(case) if case.line.verb == "share" else self._throw(case))

    async def _follow(self, case: RequestContext) -> Outcome:
        game, room, sender = case.game(), case.origin.room, case.origin.sender
        # A campaign's game takes no room, so the lobby has nothing to decide.
        if game.shared:
            follow = TableCommand(follow=Follow(room=room, adapter=sender.adapter, sponsor=sender.person))
            return await self._client.send(case, "resolver", game_stream(game.code), Command(table=follow))
        claim = Command(follow_game=FollowGame(room=room, code=game.code))
        outcome = await self._client.send(case, "lobby", room_stream(room), claim)
        if outcome.reply.status == STATUS_ACCEPTED:
            await self._client.until_listed(game.code, lambda listing: listing.is_in(room))
        return Outcome(reply=outcome.reply)

    async def _throw(self, case: RequestContext) -> Outcome:
        command, room = game_command(case.line), case.origin.room
        by_hand = [game.id for game in games().values() if game.by_hand]
        code = await self._database.run(partial(queries.dice_of, room=room, by_hand=by_hand))
        if code is None:
            opening = OpenRoomDice(community=case.request.community, room=room, adapter=case.origin.sender.adapter)
            opened = await self._client.send_unsigned("lobby", room_stream(room), Command(open_room_dice=opening))
            if opened.reply.status != STATUS_ACCEPTED:
                return opened
            code, command.throw.before_commitment = opened.reply.game, True
            if not await self._client.until_listed(code, lambda _: True):
                return Outcome(reply=UNAVAILABLE)
        return await self._client.send(case, "resolver", game_stream(code), command)
