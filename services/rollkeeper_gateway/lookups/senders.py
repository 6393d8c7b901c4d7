"""Who a request is from, where it was said, and what they may do there."""

import hmac
from collections.abc import Sequence
from functools import partial
from typing import Final, NamedTuple

from cachetools import TTLCache

from rollkeeper.community.admin_state import AdminState, Permissions, Role
from rollkeeper.community.people import BOTS, account_name
from rollkeeper.durations import SECOND
from rollkeeper.store.database import Database
from rollkeeper.store.directory import accounts, identities
from rollkeeper.store.directory.accounts import Address
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.directory.identities import Speaker
from rollkeeper.store.eventlog.streams import Folded
from rollkeeper.v1.bus_pb2 import Sender
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper.v1.office_pb2 import ROLE_STAFF

_CACHE_SECONDS: Final = 30


class Origin(NamedTuple):
    sender: Sender
    # The room's id, or empty.
    room: str
    admin: AdminState
    permissions: Permissions


class _Known(NamedTuple):
    # True for as long as the account speaks so, and the admin state is at that version. Staff are noted anew each
    # second in which they speak, because the console goes by how lately their platform vouched for them.
    valid_for: tuple[str, Role, int, int]
    # None if all that it has sent is from before it was forgotten.
    sender: Sender | None
    forgotten_at: int


class Senders:
    def __init__(self, database: Database, marking_key: bytes) -> None:
        self._database = database
        self._marking_key = marking_key
        self._known: TTLCache[tuple[str, Address], _Known] = TTLCache(100_000, _CACHE_SECONDS)
        self._rooms: TTLCache[tuple[str, Address], str] = TTLCache(100_000, _CACHE_SECONDS)

    async def origins(
        self, adapter: Adapter, requests: Sequence[tuple[Request, Folded[AdminState]]]
    ) -> list[Origin | None]:
        """Identify each request's sender and room. It is None for one that was sent before its sender was forgotten."""
        known = await self._enrol(adapter, requests)
        rooms = await self.room_ids(adapter, {Address(r.community, r.room) for r, _ in requests if r.room})
        origins: list[Origin | None] = []
        now = self._database.now()
        for request, (admin, _, _) in requests:
            _, sender, forgotten_at = known[Address(request.community, request.account)]
            if sender is None or request.sent_at_us <= forgotten_at:
                origins.append(None)
                continue
            permissions = admin.permissions([sender.person, *sender.former[:]], _vouched(adapter, request, admin), now)
            origins.append(Origin(sender, rooms.get(Address(request.community, request.room), ""), admin, permissions))
        return origins

    async def room_ids(self, adapter: Adapter, addresses: set[Address]) -> dict[Address, str]:
        rooms = {address: room for address in addresses if (room := self._rooms.get((adapter.platform, address)))}
        if unknown := addresses - rooms.keys():
            found = await self._database.run(partial(accounts.room_ids, platform=adapter.platform, rooms=unknown))
            self._rooms.update(((adapter.platform, address), room) for address, room in found.items())
            rooms |= found
        return rooms

    async def _enrol(
        self, adapter: Adapter, requests: Sequence[tuple[Request, Folded[AdminState]]]
    ) -> dict[Address, _Known]:
        in_order = sorted(requests, key=lambda each: each[0].sent_at_us)
        latest = {Address(r.community, r.account): (r, admin) for r, admin in in_order}
        known, new = {}, {}
        for address, (request, admin) in latest.items():
            role = _vouched(adapter, request, admin.state)
            second = request.sent_at_us // SECOND if role == ROLE_STAFF else 0
            as_now = (account_name(request.name or request.account), role, admin.version, second)
            if adapter.platform == BOTS:
                known[address] = _Known(as_now, Sender(person=address.id, adapter=adapter.name), 0)
            elif (cached := self._known.get((adapter.name, address))) and cached.valid_for == as_now:
                known[address] = cached
            else:
                new[address] = Speaker(*address, *as_now[:2], self._mark(adapter.platform, address))
                known[address] = _Known(as_now, None, 0)
        if new:
            spoke_at = {each: latest[address][0].sent_at_us for address, each in new.items()}
            async with self._database.connection() as connection:
                ids, forgotten = await identities.note_speakers(connection, adapter, spoke_at)
                former = await accounts.former_of(connection, set(ids.values()))
            present = {address: each for address, each in new.items() if each.mark in ids}
            for address, (_, _, name, _, mark) in present.items():
                sender = Sender(person=ids[mark], name=name, adapter=adapter.name, former=former[ids[mark]])
                known[address] = known[address]._replace(sender=sender, forgotten_at=forgotten.get(mark, 0))
                self._known[adapter.name, address] = known[address]
        return known

    def _mark(self, platform: str, address: Address) -> bytes:
        return hmac.digest(self._marking_key, "\0".join((platform, *address)).encode(), "sha256")


def _vouched(adapter: Adapter, request: Request, admin: AdminState) -> Role:
    return admin.vouched_role(adapter.platform, request.roles[:], staff=request.staff)
