"""What the bot knows of a room that it is in."""

import time
from collections.abc import Iterable
from typing import Any, Final, NamedTuple

from rollkeeper_adapters.matrix.homeserver import Json

MODERATOR: Final = 50
ADMIN: Final = 100
_KEPT: Final = {
    f"m.room.{kind}"
    for kind in ("create", "name", "join_rules", "history_visibility", "encryption", "power_levels", "tombstone")
}


class Member(NamedTuple):
    membership: str = "leave"
    name: str = ""
    # By the monotonic clock.
    since: float = 0


class Room:
    def __init__(self, state: Iterable[Json] = ()) -> None:
        self.members: dict[str, Member] = {}
        self.creator = ""
        self._state: dict[str, Json] = {}
        self._past: set[str] = set()
        self.update(state)

    def update(self, events: Iterable[Json]) -> None:
        """An event applies once. When a post crosses a change of state, a sync gives the older state again."""
        for event in events:
            kind, key, content = event["type"], event.get("state_key"), event["content"]
            if key is None or event.get("event_id") in self._past:
                continue
            self._past.update(filter(None, (event.get("event_id"), event.get("unsigned", {}).get("replaces_state"))))
            if kind == "m.room.member" and key:
                name = content.get("displayname")
                since = time.monotonic() - event.get("unsigned", {}).get("age", 0) / 1000
                self.members[key] = Member(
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

    def member(self, account: str) -> Member:
        return self.members.get(account, Member())

    def name_of(self, account: str) -> str:
        return self.member(account).name.strip() or account[1:].partition(":")[0]

    def having(self, *memberships: str) -> set[str]:
        return {account for account, member in self.members.items() if member.membership in memberships}

    def alone_with(self, me: str) -> str:
        """The only other account that can read the room, if there is just one."""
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
    """The level itself, and the names that clients give to it and to those below it."""
    names = [name for name, least in (("admin", ADMIN), ("moderator", MODERATOR)) if level >= least]
    return [*names, str(level)] if level > 0 else []
