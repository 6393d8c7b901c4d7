"""A private channel for each team where the platform has them, and a relay in private for whoever is not in it."""

import asyncio
from collections.abc import Awaitable, Collection
from dataclasses import replace
from typing import Final

import msgspec
from cachetools import LRUCache

from rollkeeper.messages import spans
from rollkeeper.runtime.logs import log
from rollkeeper.v1.gateway_pb2 import Delivery
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_adapters.kit.drafts import Letter
from rollkeeper_adapters.kit.link import describe
from rollkeeper_adapters.kit.message_sender import MessageSender
from rollkeeper_adapters.kit.notes import Notes
from rollkeeper_adapters.kit.platform import SlowDown, TeamChannels, Undeliverable, retry_after_slow_down
from rollkeeper_adapters.kit.posts import To

_NOTES: Final = "kit/team/"
_PRESENCE_SECONDS: Final = 10
_CHANGE_SECONDS: Final = 120
_GREETING: Final = (
    "This is your team's channel for game {code}. What you say here reaches teammates elsewhere too, so I keep it. "
    "Send me your orders in private."
)


class Channel(msgspec.Struct):
    game: str
    accounts: list[str]
    # Empty if the platform would not make one.
    address: str = ""


class TeamRelay:
    def __init__(self, channels: TeamChannels | None, notes: Notes, sender: MessageSender) -> None:
        self._channels = channels
        self._notes = notes
        self._sender = sender
        self._known = {team: msgspec.json.decode(note, type=Channel) for team, note in notes.under(_NOTES).items()}
        self._changing, self._in_order = asyncio.Lock(), asyncio.Lock()
        self._posted: LRUCache[str, Awaitable[str]] = LRUCache(10_000)
        # By game: everyone here who is known to be on a team.
        self._players: LRUCache[str, set[str]] = LRUCache(10_000)

    def at(self, address: str) -> Channel | None:
        return next((each for each in self._known.values() if address and each.address == address), None)

    def notice(self, delivery: Delivery) -> None:
        """Open and close channels as the feed shows teams form, change and finish."""
        if not self._channels or not (delivery.game_over or delivery.team.id):
            return
        members = {delivery.account, *delivery.team.accounts}
        players = self._players.setdefault(delivery.game, set())
        newcomers = members - players if delivery.team.id else set()
        players |= newcomers
        for team, channel in list(self._known.items()):
            # With no home, the game's room on this adapter has stopped following it, and no end would be told.
            outdated = (team != delivery.team.id or not delivery.home) and not members.isdisjoint(channel.accounts)
            if channel.game == delivery.game and (delivery.game_over or outdated):
                self._sender.start(self._close(self._channels, team, self._known.pop(team)))
            elif channel.game == delivery.game and (opponents := newcomers.difference(channel.accounts)):
                self._sender.start(self._guard(self._channels, team, channel, opponents, delivery.home))
        if len(delivery.team.accounts) > 1 and delivery.home and delivery.team.id not in self._known:
            channel = self._known[delivery.team.id] = Channel(delivery.game, list(delivery.team.accounts))
            self._sender.start(self._open(self._channels, delivery.team.id, channel, delivery.home))

    async def pass_on(self, delivery: Delivery, letter: Letter) -> str:
        """Deliver a line of talk to one member. It is posted in the channel once, however many are there."""
        team, posting = delivery.team, None
        async with self._in_order:
            channel = self._known.get(team.id)
            if not channel or delivery.account not in await self._present(channel):
                relayed = self._sender.send(letter, name=delivery.name, room=delivery.home)
            elif team.said_in_channel:
                return ""
            elif not (posting := self._posted.get(team.talk)):
                posting = self._posted[team.talk] = self._sender.send(replace(letter, to=To("team", channel.address)))
        if posting is None:
            return await relayed
        return await posting and await self._sender.send(letter, name=delivery.name, room=delivery.home)

    async def _present(self, channel: Channel) -> Collection[str]:
        try:
            async with asyncio.timeout(_PRESENCE_SECONDS):
                return await self._channels.present(channel.address) if self._channels and channel.address else ()
        except Exception as error:
            log.warning("cannot tell who is in a team's channel", cause=describe(error))
            return ()

    async def _open(self, channels: TeamChannels, team: str, channel: Channel, room: str) -> None:
        async with self._changing:
            while team in self._known and not channel.address:
                try:
                    async with asyncio.timeout(_CHANGE_SECONDS):
                        for opponent in self._players.get(channel.game, set()).difference(channel.accounts):
                            if await channels.lets_in(opponent, room):
                                raise Undeliverable("opponent_could_read")
                        channel.address = await channels.open(f"{channel.game} team {team[:4]}", channel.accounts, room)
                except SlowDown as refusal:
                    await asyncio.sleep(refusal.seconds)
                except Undeliverable as refusal:
                    log.info("relaying a team's talk", reason=refusal.reason)
                    break
                except Exception as error:
                    log.warning("cannot open a team's channel", cause=describe(error))
                    # The team's next prompt tries again.
                    self._known.pop(team, None)
            if team in self._known:
                await self._notes.put(_NOTES + team, msgspec.json.encode(channel).decode(), accounts=channel.accounts)
        if team in self._known and channel.address:
            greeting = Message(spans=spans(_GREETING.format(code=channel.game)))
            self._sender.send(Letter(id=f"team {team}", to=To("team", channel.address), message=greeting))

    async def _guard(self, channels: TeamChannels, team: str, channel: Channel, opponents: set[str], room: str) -> None:
        """Close a channel that a later arrival, such as a substitute, could read."""
        async with self._changing:
            try:
                async with asyncio.timeout(_CHANGE_SECONDS):
                    if not channel.address or not any([await channels.lets_in(each, room) for each in opponents]):
                        return
            except Exception as error:
                log.warning("cannot tell who could read a team's channel", cause=describe(error))
        if self._known.get(team) is channel:
            self._known[team] = Channel(channel.game, channel.accounts)
            await self._close(channels, team, channel)

    async def _close(self, channels: TeamChannels, team: str, channel: Channel) -> None:
        async with self._changing:
            try:
                async with asyncio.timeout(_CHANGE_SECONDS):
                    if channel.address:
                        await retry_after_slow_down(lambda: channels.close(channel.address))
            except Exception as error:
                log.warning("cannot close a team's channel", cause=describe(error))
            await self._notes.put(_NOTES + team, "")
