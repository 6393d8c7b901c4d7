"""The invite-only rooms: one for each player, and one for each team."""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, Final

from nio import Api, RoomPreset

from rollkeeper.runtime.logs import log
from rollkeeper_adapters.kit import PRIVATE_MESSAGES_CLOSED, Notes, TeamChannels, Undeliverable
from rollkeeper_adapters.matrix.homeserver import NO_TOKEN, Homeserver, MatrixError
from rollkeeper_adapters.matrix.rooms import ADMIN, MatrixRoom

# Nothing tells the bot that it is ignored, except that its invitation stays unanswered.
SECONDS_TO_ACCEPT: Final = 60
# A homeserver goes on making a room for a client that has given up, so asking again would make a second.
_SECONDS_TO_MAKE: Final = 110
# In place of a room's id, for an account whose server refused the invitation.
_BLOCKED: Final = "blocked"


async def _make(server: Homeserver, rooms: dict[str, MatrixRoom], accounts: Sequence[str], **details: Any) -> str:
    # Only the bot may invite anyone, or change anything, such as by turning encryption on.
    powers = {"invite": ADMIN, "state_default": ADMIN, "events": {}}
    request = Api.room_create(
        NO_TOKEN, preset=RoomPreset.private_chat, invite=accounts, power_level_override=powers, **details
    )
    room_id: str = (await server.call(request, timeout=_SECONDS_TO_MAKE))["room_id"]
    state = await server.state(room_id)
    if rooms.setdefault(room_id, MatrixRoom()).members.keys() < {server.me, *accounts}:
        rooms[room_id].update(state)
    if rooms[room_id].encrypted:
        log.warning("the homeserver encrypts every new room, so the bot cannot read the private rooms that it makes")
    return room_id


def _note_for(account: str) -> str:
    """Return an account's note key, which is hashed because an id can be as long as a whole key."""
    return f"direct/{hashlib.sha256(account.encode()).hexdigest()[:32]}"


class DirectRooms:
    def __init__(self, server: Homeserver, notes: Notes, rooms: dict[str, MatrixRoom], listed: Collection[str]) -> None:
        self._server = server
        self._notes = notes
        self._rooms = rooms
        self._listed = listed
        self._opening: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def remembered(self, account: str) -> str:
        return self._notes.get(_note_for(account))

    async def remember(self, account: str, room_id: str) -> None:
        if room_id != self.remembered(account):
            await self._notes.put(_note_for(account), room_id, accounts=[account])

    def partner(self, room_id: str) -> str:
        """Return the account that a room is private to, or "". A room with a name is a group's, however empty."""
        room = self._rooms.get(room_id)
        if not room or room_id in self._listed or not (account := room.alone_with(self._server.me)):
            return ""
        return account if not room.named or room_id == self.remembered(account) else ""

    def usable(self, account: str) -> str:
        room_id = self.remembered(account)
        return room_id if self.partner(room_id) == account and not self._rooms[room_id].encrypted else ""

    def unanswered(self, account: str, room_id: str) -> bool:
        member = self._rooms[room_id].member(account) if room_id in self._rooms else None
        return bool(member and member.membership == "invite" and time.monotonic() - member.since > SECONDS_TO_ACCEPT)

    async def reach(self, account: str) -> str:
        """Return the room to write to, making one if need be. Whoever has turned the bot away is not invited again."""
        async with self._opening[account]:
            if room_id := self.usable(account):
                return room_id
            last = self._rooms.get(self.remembered(account))
            if self.remembered(account) == _BLOCKED or (last and account not in last.having("join", "invite")):
                raise Undeliverable(PRIVATE_MESSAGES_CLOSED)
            if last and self._is_hopeless(last):
                raise Undeliverable(PRIVATE_MESSAGES_CLOSED)
            self._server.allowance.take()
            await self._open(account)
            if room_id := self.usable(account):
                return room_id
            raise Undeliverable(PRIVATE_MESSAGES_CLOSED)

    async def reopen(self, account: str) -> None:
        """Open a new direct room for someone who has written to the bot where it cannot answer in private."""
        last = self._rooms.get(self.remembered(account))
        if self.usable(account) or (last and self._is_hopeless(last)):
            return
        await self._server.allowance.take_next()
        async with self._opening[account]:
            if not self.usable(account):
                await self._open(account)

    def _is_hopeless(self, room: MatrixRoom) -> bool:
        # The homeserver encrypted the bot's own room, and would do so to the next.
        return room.encrypted and room.creator == self._server.me

    async def _open(self, account: str) -> None:
        topic = "Your prompts and secret orders. Type help to begin."
        try:
            room_id = await _make(self._server, self._rooms, [account], is_direct=True, topic=topic)
        except MatrixError as refusal:
            log.warning("could not open a direct room", status=refusal.status, code=refusal.code)
            if refusal.code != "M_INVITE_BLOCKED":
                return
            room_id = _BLOCKED
        await self.remember(account, room_id)


class TeamRooms(TeamChannels):
    def __init__(self, server: Homeserver, rooms: dict[str, MatrixRoom]) -> None:
        self._server = server
        self._rooms = rooms

    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        await self._server.allowance.take_next()
        try:
            topic = "Whatever you say here reaches your whole team."
            room_id = await _make(self._server, self._rooms, accounts, name=title, topic=topic)
        except MatrixError:
            raise Undeliverable("cannot_make_room") from None
        if self._rooms[room_id].encrypted:
            raise Undeliverable("room_encrypted")
        return room_id

    async def present(self, address: str) -> Collection[str]:
        return self._rooms[address].having("join") - {self._server.me} if address in self._rooms else ()

    async def close(self, address: str) -> None:
        """Leave the room. The team keeps what it said, and nobody is left who could let anyone else in."""
        await self._server.allowance.take_next()
        with suppress(MatrixError):
            await self._server.call(Api.room_leave(NO_TOKEN, address))
