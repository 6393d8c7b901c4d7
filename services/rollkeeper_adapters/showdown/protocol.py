"""The server's frames, and who they say is in each room."""

from typing import NamedTuple

from rollkeeper_adapters.showdown.markup import to_id

# How many fields come before the last, which may hold bars of its own.
_FIELDS = {"c:": 2, "c": 1, "pm": 2, "n": 1, "noinit": 1, "nametaken": 1, "queryresponse": 1, "updateuser": 2}


class ServerEvent(NamedTuple):
    room: str
    kind: str
    fields: tuple[str, ...]

    @property
    def text(self) -> str:
        return self.fields[-1]

    @property
    def speaker(self) -> str:
        """The sender's rank, followed by their name."""
        return self.fields[0 if self.kind == "pm" else -2] if self.kind in ("c:", "c", "pm") else ""


def events(frame: str) -> list[ServerEvent]:
    """Parse a frame, leaving out the old lines that come with a room."""
    rows = frame.split("\n")
    room = rows.pop(0)[1:] if frame.startswith(">") else "lobby"
    found = []
    for row in rows:
        if row.startswith("|"):
            kind, _, rest = row[1:].partition("|")
            count = _FIELDS.get(kind.lower(), 0)
            found.append(ServerEvent(room, kind.lower(), (*rest.split("|", count), *[""] * count)[: count + 1]))
    if found and found[0].kind == "init":
        return [event for event in found if event.kind in ("init", "users")][:2]
    return found


def id_of(identity: str) -> str:
    """Return the user id in a rank and a name, which may have a status after them."""
    return to_id(identity[1:].partition("@")[0])


class Rooms(dict[str, dict[str, str]]):
    """For each room that the bot is in, the rank of each user there."""

    def follow(self, event: ServerEvent) -> None:
        if event.kind == "init":
            self[event.room] = {}
        elif event.kind in ("deinit", "expire"):
            self.pop(event.room, None)
        elif (users := self.get(event.room)) is not None:
            if event.kind in ("l", "n"):
                users.pop(to_id(event.text), None)
            if event.kind in ("j", "n"):
                users[id_of(event.fields[0])] = event.fields[0][:1]
            elif event.kind == "users":
                users.update((id_of(each), each[:1]) for each in event.text.split(",")[1:])

    def rank(self, room: str, user: str) -> str:
        return self.get(room, {}).get(user, " ")
