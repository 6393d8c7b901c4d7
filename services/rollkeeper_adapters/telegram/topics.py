"""In a group with topics, where each game is told. The whole group is one room."""

import re
from typing import Final

import msgspec

from rollkeeper.chat.vocabulary import BY_WORD
from rollkeeper.community.rooms import throw_dice
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply
from rollkeeper_adapters.kit import Notes

GENERAL: Final = 0
# For each group. A game that has dropped out goes on where the latest command was given.
MOST_GAMES: Final = 200
_NOTES: Final = "topics/"
# In place of a game's code.
_LATEST: Final = ""
_THROWS: Final = [word for word, command in BY_WORD.items() if command.handler is throw_dice]
_ROLL: Final = re.compile(rf"\W*(?:{'|'.join(_THROWS)})\b", re.IGNORECASE)


class Topics:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._homes = {
            room: msgspec.json.decode(note, type=dict[str, int]) for room, note in notes.under(_NOTES).items()
        }
        self._unsaved: set[str] = set()
        # The groups with topics in which someone has spoken.
        self.heard_in: set[str] = set()

    def learn(self, room: str, topic: int, line: str, reply: Reply) -> None:
        """Record where a game is played: where its first command was given, or for a room's dice the latest roll."""
        if reply.status == STATUS_ACCEPTED and reply.game:
            homes = self._homes.setdefault(room, {})
            self.settle(room, reply.game, topic if _ROLL.match(line) else homes.get(reply.game, topic))
            self.settle(room, _LATEST, topic)

    def choices(self, room: str, game: str) -> list[int]:
        """List the topics to post in, best first, since one may have been closed or deleted."""
        homes = self._homes.get(room, {})
        return list(dict.fromkeys([*(homes[key] for key in (game, _LATEST) if key in homes), GENERAL]))

    def settle(self, room: str, game: str, topic: int) -> None:
        if (homes := self._homes.get(room)) is None:
            return
        if homes.pop(game, None) != topic:
            self._unsaved.add(room)
        homes[game] = topic
        if len(homes) > MOST_GAMES:
            del homes[next(iter(homes))]

    async def save(self) -> None:
        while self._unsaved:
            room = self._unsaved.pop()
            await self._notes.put(_NOTES + room, msgspec.json.encode(self._homes[room]).decode())
