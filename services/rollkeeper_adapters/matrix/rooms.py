"""The state of the rooms that the bot is in, and their upgrades."""

import hashlib
import time
from collections.abc import Iterable
from typing import Any, Final, NamedTuple

from rollkeeper_adapters.kit import Disconnected, Notes
from rollkeeper_adapters.matrix.homeserver import Json

MODERATOR: Final = 50
ADMIN: Final = 100
_KEPT: Final = {
    f"m.room.{kind}"
    for kind in ("create", "name", "join_rules", "history_visibility", "encryption", "power_levels", "tombstone")
}
# Anyone can invite the bot to a room and upgrade it, and each upgrade takes a note.
MOST_UPGRADES: Final = 500
_NOTES: Final = "upgraded/"


class RoomMember(NamedTuple):
    membership: str = "leave"
    name: str = ""
    # By the monotonic clock.
    since: float = 0


class MatrixRoom:
    def __init__(self, state: Iterable[Json] = ()) -> None:
        self.members: dict[str, RoomMember] = {}
        self.creator = ""
        self._state: dict[str, Json] = {}
        self._past: set[str] = set()
        self.update(state)

    def update(self, events: Iterable[Json]) -> None:
        """Apply state events, each once. When a post crosses a change of state, a sync gives the older state again."""
        for event in events:
            kind, key, content = event["type"], event.get("state_key"), event["content"]
            if key is None or event.get("event_id") in self._past:
                continue
            self._past.update(filter(None, (event.get("event_id"), event.get("unsigned", {}).get("replaces_state"))))
            if kind == "m.room.member" and key:
                name = content.get("displayname")
                since = time.monotonic() - event.get("unsigned", {}).get("age", 0) / 1000
                self.members[key] = RoomMember(
                    content.get("membership", "leave"), name if isinstance(name, str) else "", since
                )
            elif kind in _KEPT and key == "":
                self._state[kind.removeprefix("m.room.")] = content
                if kind == "m.room.create":
                    self.creator = event["sender"]

    @property
    def encrypted(self) -> bool:
        return "encryption" in self._state

    @property
    def named(self) -> bool:
        return bool(self._get("name", "name"))

    @property
    def replaced(self) -> bool:
        return bool(self._get("tombstone", "replacement_room"))

    @property
    def predecessor(self) -> str:
        named = self._get("create", "predecessor")
        return str(named.get("room_id", "")) if isinstance(named, dict) else ""

    def member(self, account: str) -> RoomMember:
        return self.members.get(account, RoomMember())

    def name_of(self, account: str) -> str:
        return self.member(account).name.strip() or account[1:].partition(":")[0]

    def having(self, *memberships: str) -> set[str]:
        return {account for account, member in self.members.items() if member.membership in memberships}

    def alone_with(self, me: str) -> str:
        """Return the only other account that can read the room, or "" unless there is just one."""
        if self._get("join_rules", "join_rule") != "invite":
            return ""
        if self._get("history_visibility", "history_visibility") == "world_readable":
            return ""
        others = self.having("join", "invite") - {me}
        return others.pop() if len(others) == 1 else ""

    def level(self, account: str) -> int:
        # From version 12, a room's creators outrank everyone and are not in its power levels.
        if self._get("create", "room_version", "1") not in [str(version) for version in range(1, 12)]:
            if account == self.creator or account in self._get("create", "additional_creators", ()):
                return ADMIN
        elif account == self.creator and "power_levels" not in self._state:
            return ADMIN
        return int(self._get("power_levels", "users", {}).get(account, self._get("power_levels", "users_default", 0)))

    @property
    def level_to_post(self) -> int:
        default = self._get("power_levels", "events_default", 0)
        return int(self._get("power_levels", "events", {}).get("m.room.message", default))

    def _get(self, kind: str, field: str, default: Any = None) -> Any:
        return self._state.get(kind, {}).get(field, default)


def roles(level: int) -> list[str]:
    """Return a power level's roles: the level itself, and clients' names for it and for those below it."""
    names = [name for name, least in (("admin", ADMIN), ("moderator", MODERATOR)) if level >= least]
    return [*names, str(level)] if level > 0 else []


def _note_for(room_id: str) -> str:
    """Return a room's note key, which is hashed because an id can be as long as a whole key."""
    return _NOTES + hashlib.sha256(room_id.encode()).hexdigest()[:32]


class Upgrades:
    """Follows the upgrades that the bot saw. Each replaces a room, whose games keep the first id and go on."""

    def __init__(self, notes: Notes, rooms: dict[str, MatrixRoom]) -> None:
        self._notes = notes
        self._rooms = rooms

    async def note(self, old: str, new: str, *, listed: bool) -> None:
        if listed or len(self._notes.under(_NOTES)) < MOST_UPGRADES:
            await self._notes.put(_note_for(old), new)

    def first(self, room_id: str) -> str:
        """Return the id by which the referee knows this room. Each room of an upgrade must name the other."""
        passed = {room_id}
        while (room := self._rooms.get(room_id)) and room.predecessor not in passed:
            if self._notes.get(_note_for(room.predecessor)) != room_id:
                break
            passed.add(room_id := room.predecessor)
        return room_id

    def latest(self, room_id: str) -> str:
        """Return the last of a room's replacements that the bot is in."""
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
