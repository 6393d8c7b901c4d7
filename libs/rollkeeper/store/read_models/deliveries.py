"""Looking up the chat ids of the rooms and people that a feed cites."""

from collections.abc import Collection, Mapping
from typing import Final, NamedTuple

from rollkeeper.community.people import BOTS
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import talk
from rollkeeper.store.eventlog.feeds import Page
from rollkeeper.v1.gateway_pb2 import Talk

_MOST_KEPT: Final = 50_000


class Recipient(NamedTuple):
    account: str
    name: str


class AddressBook:
    """What one reader of a feed has looked up. The database counts each renaming, link or erasure, which empties it.

    Whoever has been forgotten is left out.
    """

    def __init__(self, platform: str) -> None:
        self.rooms: dict[str, str] = {}
        self.people: dict[str, Recipient] = {}
        self._platform = platform
        self._changes = 0

    async def look_up(self, connection: Connection, page: Page) -> None:
        if page.address_changes != self._changes or len(self.rooms) + len(self.people) > _MOST_KEPT:
            self.rooms, self.people, self._changes = {}, {}, page.address_changes
        sent = page.messages.values()
        rooms = {each.recipient if each.to_room else each.home for each in sent}
        people = {each.recipient for each in sent if not each.to_room}
        people.update(*(members.split() for members in {each.members for each in sent}))
        if unknown := [each for each in rooms if each and each not in self.rooms]:
            self.rooms |= await _rooms(connection, unknown)
        if unknown := [each for each in people if each not in self.people]:
            self.people |= await _accounts(connection, self._platform, unknown)


async def describe_talk(connection: Connection, platform: str, ids: Collection[str]) -> Mapping[str, Talk]:
    """Say whose seat each private line is from, and who must not be shown a room's."""
    lines = await talk.find_all(connection, ids)
    blockers = await talk.blockers(connection, platform, [each.id for each in lines.values() if not each.code])
    return {each.id: Talk(game=each.code, seat=each.seat, blocked_by=blockers.get(each.id)) for each in lines.values()}


async def _rooms(connection: Connection, ids: list[str]) -> dict[str, str]:
    rows = await connection.fetch("SELECT id, address FROM rooms WHERE id = ANY($1::text[])", ids)
    return {row[0]: row[1] for row in rows}


async def _accounts(connection: Connection, platform: str, people: list[str]) -> dict[str, Recipient]:
    """Each person's first account on the platform."""
    if platform == BOTS:
        return {person: Recipient(person, "") for person in people}
    query = """
        SELECT id, account, name FROM unnest($2::text[]) AS id,
        LATERAL (SELECT * FROM accounts WHERE person = coalesce((SELECT person FROM links WHERE merged = id), id)
                 OFFSET 0) AS a
        WHERE platform = $1 ORDER BY account DESC
    """
    return {
        person: Recipient(account, name) for person, account, name in await connection.fetch(query, platform, people)
    }
