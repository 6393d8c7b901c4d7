"""Deciding commands on rooms' streams. A room's state is the code of the last game hosted there."""

import secrets
from collections.abc import Collection
from itertools import count

from rollkeeper import __version__
from rollkeeper.audit.hashchain import first_head, game_stream
from rollkeeper.chat.codes import SHORTEST_CODE, new_code
from rollkeeper.engine.audience import EVERYONE
from rollkeeper.engine.events import Event, decode
from rollkeeper.engine.labels import label_for
from rollkeeper.engine.reader import Name
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import require_game
from rollkeeper.messages import command as typed
from rollkeeper.store.database import Connection
from rollkeeper.store.log import read_last
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply
from rollkeeper.v1.lobby_pb2 import GameHosted
from rollkeeper.v1.table_pb2 import Ended, Open, Person
from rollkeeper.writer.decider import Decided, Stream


class Rooms:
    def __init__(self, signer: bytes) -> None:
        self._signer = signer

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[str]]:
        rooms = {stream: Stream("", 0, first_head(stream)) for stream in streams}
        for stream, last in (await read_last(connection, streams)).items():
            hosted = decode(last.data).body
            assert isinstance(hosted, GameHosted)
            rooms[stream] = Stream(hosted.open.code, last.version, last.head)
        return rooms

    async def decide(self, connection: Connection, stream: Stream[str], command: Command, now: int) -> Decided[str]:
        request, host = command.host_game, command.sender
        try:
            game = require_game(request.game)
            if stream.state:
                await _require_ended(connection, stream.state)
        except Refusal as refusal:
            return Decided(stream.state, refusal.reply())

        code = await _free_code(connection)
        name = Name(secrets.token_hex(12), host.person, label_for(host.name, ()))
        opening = Open(
            code=code,
            game=game.id,
            rules_version=game.rules_version,
            options=request.options,
            community=request.community,
            room=request.room,
            host=Person(id=host.person, name_id=name.id, adapter=host.adapter),
            release=__version__,
            signer=self._signer,
        )
        hosted = Event(GameHosted(open=opening, sent_at_us=min(command.sent_at_us, now)), EVERYONE, now)
        return Decided(code, Reply(status=STATUS_ACCEPTED, game=code), [hosted], [(code, name)], new_codes=[code])


async def _require_ended(connection: Connection, code: str) -> None:
    """Asks the log itself, so the room is free from the moment that its game's end is committed."""
    last = (await read_last(connection, [game_stream(code)])).get(game_stream(code))
    if last is None or last.type != Ended.DESCRIPTOR.full_name:
        cause = f"This room already has a game, {code}. See its "
        raise Refusal("room_busy", cause, typed("status"), ", or ask its host to ", typed("abort"), " it.")


async def _free_code(connection: Connection) -> str:
    # Codes grow longer as the short ones run out.
    for clashes in count():
        code = new_code(secrets.SystemRandom(), SHORTEST_CODE + clashes // 3)
        if not await connection.fetchval("SELECT true FROM game_codes WHERE code = $1", code):
            break
    return code
