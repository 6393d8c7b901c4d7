"""A platform in memory, so that a test can hold, fail or cut off any one post."""

import asyncio
import itertools
import secrets
from contextlib import asynccontextmanager

from rollkeeper.client import Client
from rollkeeper.messages import spans
from rollkeeper.store.eventlog import feeds, wakeups
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_adapters.kit import Config, Heard, Limits, Platform, Rate, TeamChannels
from rollkeeper_adapters.kit.runner import run_adapter
from tests.support.harness import until


def words_of(post):
    return "".join(piece.text for piece in post.pieces)


class Channels(TeamChannels):
    def __init__(self):
        self.members, self.closed, self.moderators = {}, [], set()

    async def open(self, title, accounts, room):
        self.members[title] = set(accounts)
        return title

    async def present(self, address):
        return self.members[address]

    async def close(self, address):
        self.closed.append(address)

    async def lets_in(self, account, room):
        return account in self.moderators


class Paper:
    """The platform's own side, which outlasts any adapter. It drops a post whose key it has had."""

    def __init__(self, stack, token, community):
        self.stack, self.token, self.community = stack, token, community
        self.room = f"#{secrets.token_hex(4)}"
        self.limits = Limits(size=400, rates=[Rate("all", 1000)])
        self.posts, self.attempts = [], []
        self.ears = self.notes = self.teams = self.task = self.client = None
        # A test replaces these. Each is given the post.
        self.before = self.after = lambda _: asyncio.sleep(0)
        self._ids = itertools.count()

    def kind(paper):  # noqa: N805
        class OnPaper(Platform):
            title, settings, rooms_question, opening_private = "Paper", (), "Rooms", "Open them."
            teams = paper.teams

            async def listen(self, ears):
                paper.ears, paper.notes = ears, self.notes
                ears.connected()
                ears.caught_up()
                await asyncio.Future()

            def limits(self, to):
                return paper.limits

            def size(self, pieces, to):
                return sum(len(piece.text) for piece in pieces)

            async def send(self, post):
                paper.attempts.append(post)
                await paper.before(post)
                if all(each.key != post.key for each in paper.posts):
                    paper.posts.append(post)
                await paper.after(post)

            async def check(self):
                yield

        return OnPaper

    async def start(self):
        async def run():
            async with Client(self.stack.settings.gateway, self.token) as client:
                await run_adapter(
                    self.kind(), Config(name="paper", community=self.community, rooms=[self.room]), client
                )

        self.ears, self.task = None, asyncio.create_task(run())
        await until(lambda: self.ears)

    async def stop(self):
        self.task.cancel()
        (ended,) = await asyncio.gather(self.task, return_exceptions=True)
        assert isinstance(ended, asyncio.CancelledError), ended

    async def say(self, who, text, **fields):
        defaults = {"id": f"{self.room}{next(self._ids)}", "account": who, "name": who, "room": self.room}
        self.ears.hear(Heard(text=text, **defaults | fields))
        await self.ears.settled()

    async def whisper(self, who, text, **fields):
        await self.say(who, text, private=True, room="", **fields)

    async def begin(self, game, *players):
        await self.say(players[0], f".host {game}")
        for player in players:
            await self.say(player, ".join")
        await self.say(players[0], ".start")
        return (await self.shows("starts with")).game

    def shown(self, address=None):
        return "\n".join(words_of(post) for post in self.posts if post.to.address == (address or self.room))

    async def shows(self, text, address=None):
        def look():
            return [each for each in self.posts if each.to.address == (address or self.room) and text in words_of(each)]

        return (await until(look))[0]

    async def feed(self, *messages, to=None):
        """Into the feed together, as the projector would put them. The recipient must have spoken."""
        query = "SELECT person FROM accounts WHERE account = $1" if to else "SELECT id FROM rooms WHERE address = $1"
        ((recipient,),) = await self.stack.sql(f"{query} AND community = $2", to or self.room, self.community)
        adapter = (await self.client.hello()).adapter
        stored = [(each if isinstance(each, Message) else Message(spans=spans(each))) for each in messages]
        outgoing = [
            feeds.Outgoing(adapter, "", 0, self.community, recipient, not to, each.SerializeToString())
            for each in stored
        ]
        async with self.stack.database.connection() as connection, connection.transaction():
            await feeds.post(connection, outgoing)
            await wakeups.wake(connection, "projector")


@asynccontextmanager
async def paper_in(stack, community="", *, teams=None, platform="paper"):
    community = community or f"club-{secrets.token_hex(4)}"
    paper = Paper(stack, await stack.token(communities=[community], watermarks=True, platform=platform), community)
    paper.teams = teams
    async with Client(stack.settings.gateway, paper.token) as paper.client:
        await paper.start()
        try:
            yield paper
        finally:
            await paper.stop()
