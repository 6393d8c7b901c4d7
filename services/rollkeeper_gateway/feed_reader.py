"""Turning a feed's stored messages, which cite everything by id, into what an adapter can post."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

from rollkeeper.messages import UnfilledSpans
from rollkeeper.store.database import Database
from rollkeeper.store.directory import talk
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.eventlog import feeds
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.store.read_models.deliveries import AddressBook, describe_talk
from rollkeeper.v1.gateway_pb2 import Delivery, ReadFeedResponse
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_gateway.lookups.names import Names
from rollkeeper_gateway.lookups.room_policies import RoomPolicies, with_prefix

# A stored message, its community, and whether it is for a room: all that its final wording depends on.
_Wording: TypeAlias = tuple[bytes, str, bool]


class FeedReader:
    """One stream's place in its adapter's feed."""

    def __init__(self, database: Database, policies: RoomPolicies, names: Names, adapter: Adapter, after: int) -> None:
        self.has_more = False
        self._database = database
        self._policies = policies
        self._names = names
        self._adapter = adapter
        self._after = after
        self._addresses = AddressBook(adapter.platform)

    async def read(self) -> ReadFeedResponse | None:
        """Read the next messages, if there are any. Those for someone who has since been forgotten are left out."""
        async with self._database.connection() as connection:
            page = await feeds.read(connection, self._adapter.name, self._after)
            self.has_more = bool(page and page.has_more)
            if not page:
                return None
            await self._addresses.look_up(connection, page)
            await self._policies.refresh(connection, {each.community for each in page.messages.values()})
            lines = {at: line for at, each in page.messages.items() if (line := talk.line_id(each.code, each.message))}
            spoken = await describe_talk(connection, self._adapter.platform, lines.values())

        feed = ReadFeedResponse(through=page.through)
        alike: defaultdict[_Wording, list[Message]] = defaultdict(list)
        for position, sent in page.messages.items():
            if delivery := self._add(feed, position, sent):
                alike[sent.message, sent.community, sent.to_room].append(delivery.message)
                if position in lines and lines[position] in spoken:
                    delivery.talk.CopyFrom(spoken[lines[position]])
        await self._fill_in(alike)
        self._after = page.through
        return feed

    def _add(self, feed: ReadFeedResponse, position: int, sent: Outgoing) -> Delivery | None:
        """Add a delivery that lacks only its message."""
        rooms, people = self._addresses.rooms, self._addresses.people
        if sent.recipient not in (rooms if sent.to_room else people):
            feed.notes_erased = True
            return None
        delivery = feed.deliveries.add()
        # The lobby's news comes from a stream, whose name has a colon.
        delivery.position, delivery.community, delivery.game = (
            position,
            sent.community,
            "" if ":" in sent.code else sent.code,
        )
        if sent.to_room:
            delivery.room, delivery.game_over = rooms[sent.recipient], sent.game_over
        else:
            (delivery.account, delivery.name), delivery.home = people[sent.recipient], rooms.get(sent.home, "")
        if sent.team:
            team = delivery.team
            team.id, team.talk, team.said_in_channel = sent.team, sent.talk, sent.said_in_channel
            team.accounts.extend(sorted([people[each].account for each in sent.members.split() if each in people]))
        return delivery

    async def _fill_in(self, alike: Mapping[_Wording, list[Message]]) -> None:
        """Put in names, words and a room's prefix, once for all who are told the same."""
        unfilled: defaultdict[str, UnfilledSpans] = defaultdict(UnfilledSpans)
        for (stored, community, to_room), (first, *_) in alike.items():
            first.MergeFromString(stored)
            if (commands := unfilled[community].add(first, stored)) and to_room:
                with_prefix(commands, self._policies.prefix(community))
        await self._names.fill_spans(unfilled)
        for first, *others in alike.values():
            for other in others:
                other.CopyFrom(first)
