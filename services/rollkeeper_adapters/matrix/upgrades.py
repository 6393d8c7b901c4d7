"""Upgrading a Matrix room replaces it with a new one. Its games keep the first id, and so go on."""

import hashlib
from typing import Final

from rollkeeper_adapters.kit import Disconnected, Notes
from rollkeeper_adapters.matrix.rooms import Room

# Anyone can invite the bot to a room and upgrade it, and each upgrade takes a note.
MOST_UPGRADES: Final = 500
_NOTES: Final = "upgraded/"


def _note_for(room_id: str) -> str:
    """An id can be as long as a note's whole key."""
    return _NOTES + hashlib.sha256(room_id.encode()).hexdigest()[:32]


class Upgrades:
    """It follows only those that the bot was there for, since any other room already goes by its own id."""

    def __init__(self, notes: Notes, rooms: dict[str, Room]) -> None:
        self._notes = notes
        self._rooms = rooms

    async def note(self, old: str, new: str, *, listed: bool) -> None:
        if listed or len(self._notes.under(_NOTES)) < MOST_UPGRADES:
            await self._notes.put(_note_for(old), new)

    def first(self, room_id: str) -> str:
        """The id by which the referee knows this room. Each room of an upgrade must name the other."""
        passed = {room_id}
        while (room := self._rooms.get(room_id)) and room.predecessor not in passed:
            if self._notes.get(_note_for(room.predecessor)) != room_id:
                break
            passed.add(room_id := room.predecessor)
        return room_id

    def latest(self, room_id: str) -> str:
        """The last of its replacements that the bot is in."""
        passed = {room_id}
        while (new := self._notes.get(_note_for(room_id))) in self._rooms and new not in passed:
            if self._rooms[new].predecessor != room_id:
                break
            passed.add(room_id := new)
        return room_id

    def to_post_in(self, room_id: str) -> str:
        latest = self.latest(room_id)
        if (new := self._notes.get(_note_for(latest))) and new not in self._rooms:
            raise Disconnected("a room has been upgraded, and the bot needs inviting to the new one")
        return latest
