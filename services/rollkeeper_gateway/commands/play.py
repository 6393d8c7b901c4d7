"""Orders, and the commands that host, enter or run a game or keep its characters and defaults."""

from functools import partial

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.bus.sender import UNAVAILABLE
from rollkeeper.chat import lobby_grammar
from rollkeeper.chat.game_grammar import game_command
from rollkeeper.durations import MINUTE
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import games
from rollkeeper.messages import command as typed
from rollkeeper.store.database import Database
from rollkeeper.streams import community_stream, room_stream
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, EnterGame, Outcome
from rollkeeper_gateway.command_client import CommandClient
from rollkeeper_gateway.commands.rooms import RoomCommands
from rollkeeper_gateway.lookups import tables
from rollkeeper_gateway.lookups.communities import CommunityStates
from rollkeeper_gateway.lookups.context import RequestContext


class PlayCommands:
    def __init__(self, database: Database, client: CommandClient, communities: CommunityStates) -> None:
        self._database = database
        self._client = client
        self._communities = communities
        self._rooms = RoomCommands(database, client)

    async def answer(self, case: RequestContext) -> pb.Reply:
        _, request, line, _, _ = case
        try:
            outcome = await self._carry_out(case)
        except Refusal:
            # The game may have ended since an earlier copy of this request was accepted.
            repeat = await self._client.first_answer(case)
            if repeat is None:
                raise
            outcome = repeat
        if outcome.reply.status == pb.STATUS_ACCEPTED and outcome.reply.game and not line.is_play:
            listed = await self._client.until_listed(outcome.reply.game, lambda game: game.version >= outcome.version)
            # Their next line would be refused for want of the game or the seat. A repeat finds the receipt.
            if not listed and line.verb in ("host", "join") and self._database.now() < request.sent_at_us + MINUTE:
                return UNAVAILABLE
        await self._client.fill_in(outcome.reply.message)
        return outcome.reply

    async def _carry_out(self, case: RequestContext) -> Outcome:
        _, request, line, _, _ = case
        if line.verb == "host":
            return await self._host(case)
        if self._rooms.takes(line):
            return await self._rooms.carry_out(case)
        if line.verb in lobby_grammar.LOBBY_VERBS:
            command = lobby_grammar.lobby_command(line)
            if command.HasField("put_characters") and request.private:
                command.put_characters.room = case.origin.room
            return await self._client.send(case, "lobby", community_stream(request.community), command)
        if line.is_entry:
            return await self._enter(case)
        command = game_command(line)
        if command.table.HasField("unfollow"):
            command.table.unfollow.room = case.origin.room
        listing = case.game()
        return await self._client.send(case, "resolver", game_stream(listing.code), command)

    async def _host(self, case: RequestContext) -> Outcome:
        command = lobby_grammar.lobby_command(case.line)
        if not case.origin.room:
            raise Refusal("no_room", "Say ", typed("host"), " in the room where the game is to be played.")
        command.host_game.community, command.host_game.room = case.request.community, case.origin.room
        part = games()[command.host_game.game].in_campaign
        stream = community_stream(case.request.community) if part else room_stream(case.origin.room)
        outcome = await self._client.send(case, "lobby", stream, command)
        # The game's own version, rather than the lobby's stream's.
        outcome.version = 1
        if part and part.starters_entry and outcome.reply.status == pb.STATUS_ACCEPTED:
            outcome.version = max(1, (await self._client.answer_to_entry(case)).version)
        return outcome

    async def _enter(self, case: RequestContext) -> Outcome:
        game = case.game()
        if not game.live:
            raise Refusal("game_over", f"Game {game.code} is over.")
        seated = await self._database.run(partial(tables.characters_in, code=game.code))
        entry = EnterGame(
            code=game.code, game=game.game, words=f"{case.line.verb} {case.line.argument}".strip(), seated=seated
        )
        outcome = await self._client.send(case, "lobby", community_stream(game.community), Command(enter_game=entry))
        return await self._client.answer_to_entry(case) if outcome.reply.status == pb.STATUS_ACCEPTED else outcome
