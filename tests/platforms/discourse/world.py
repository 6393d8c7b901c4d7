"""A stand-in for Discourse: a new forum for each place."""

import asyncio
import secrets
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import pytest
from aiohttp import web

from tests.platforms import world as contract
from tests.platforms.discourse.cooking import cook
from tests.platforms.discourse.forum import Forum, Post, Repeated, Site, TooSoon
from tests.platforms.discourse.server import Server

# A forum whose admin has lifted the limits that only make a test slow, and an adapter that is told so.
_NO_PAUSES = {"rate_limit_create_post": 0, "rate_limit_new_user_create_post": 0}
QUICK_SITE = Site(max_admin_api_reqs_per_minute=1200, max_consecutive_replies=0, **_NO_PAUSES)
QUICK_ADAPTER = {"poll_seconds": "0.4", "requests_per_minute": "1100"}
# Every default rule, with the rates of the forum and the adapter both ten times their defaults.
USUAL_SITE = Site(max_admin_api_reqs_per_minute=600, **_NO_PAUSES)
USUAL_ADAPTER = {"poll_seconds": "1", "requests_per_minute": "500"}


@dataclass
class Seen(contract.Seen):
    post: Post | None = field(default=None, repr=False)
    links: list[str] = field(default_factory=list)


class User(contract.User):
    def __init__(self, place, member):
        self.place, self.forum, self.member = place, place.forum, member
        self.account, self.seen = str(member.id), []

    async def begin(self, title, raw, *, category="games", tags=()):
        (category,) = (each for each in self.forum.categories if each.slug == category)
        return (await self._patiently(self.forum.begin, title, raw, category=category, tags=tags)).topic

    async def message(self, raw, *others):
        """Begins a new conversation with the bot."""
        recipients = [self.place.bot, *(other.member for other in others)]
        return (await self._patiently(self.forum.begin, "Orders", raw, recipients=recipients)).topic

    async def reply(self, topic, raw):
        return await self._patiently(self.forum.reply, topic, raw)

    async def say(self, text):
        await self._insisting(partial(self.reply, self.place.topic), text, private=False)

    async def whisper(self, text):
        send = partial(self.reply, self.conversations()[-1]) if self.conversations() else self.message
        await self._insisting(send, text, private=True)

    async def say_to_team(self, text):
        teams = [each for each in self.forum.topics.values() if self.member in each.allowed and len(each.allowed) > 2]
        await self.reply(teams[-1], text)

    def conversations(self):
        """Those with the bot alone that are open."""
        pair = {self.member, self.place.bot}
        return [each for each in self.forum.topics.values() if set(each.allowed) == pair and not each.closed]

    async def rename(self, name):
        self.member.username = self.forum.free_username(name)

    async def close_private(self):
        pytest.skip("on Discourse nobody can refuse a moderator's messages")

    async def _insisting(self, send, text, *, private):
        """Adds words, as the bot advises, to a post that is too short or is a repeat."""
        padded = f"{'.' * private}{text}\n\nThe forum wants some more words, take {len(self.forum.posts)}."
        try:
            await send(text if self.forum.is_long_enough(text, private=private) else padded)
        except Repeated:
            await send(padded)

    async def _patiently(self, act, *arguments, **options):
        await asyncio.sleep(0)
        while True:
            try:
                return act(self.member, *arguments, **options)
            except TooSoon as early:
                await asyncio.sleep(early.seconds)


class Place(contract.Place):
    def __init__(self, site):
        self.forum = forum = Forum(site)
        self.bot = forum.register("rollkeeper", moderator=True)
        self.server = Server(forum, self.bot, secrets.token_hex(32))
        self.secrets, self.breaches = {"api_key": self.server.key}, self.server.breaches
        founder = forum.register("founder", admin=True)
        opening = forum.begin(founder, "The games table", "Games are played here.", category=forum.categories[1])
        self.topic = opening.topic
        self._users = []
        forum.watchers.append(self._show)

    async def user(self, name, *, staff=False, **traits):
        self._users.append(user := User(self, self.forum.register(name, moderator=staff, **traits)))
        return user

    async def bot_is_listening(self):
        return self.server.polls > 0 and time.monotonic() > self.server.down_until

    async def cut_bot_off(self):
        self.server.down_until = time.monotonic() + 3

    async def throttle_bot(self, seconds):
        self.server.throttled_until = time.monotonic() + seconds

    def _show(self, post):
        if post.author is not self.bot:
            return
        cooked, topic = cook(post.versions[0]), post.topic
        where = "room" if topic.category else "private" if len(topic.allowed) == 2 else "team"
        live = cooked.live + [link for link in cooked.links if not link.startswith(f"{self.settings['url']}/t/")]
        picture = b"".join(self.server.uploads[image] for image in cooked.images)
        for user in self._users:
            if self.forum.can_see(user.member, topic):
                user.seen.append(Seen(where, cooked.text, live, cooked.styled, [], picture, post, cooked.links))


class World(contract.World):
    deduplicates = keeps_backlog = team_channels = pictures = throttles = True

    @asynccontextmanager
    async def place(self, *, quick=True, **site_settings):
        place = Place(replace(QUICK_SITE if quick else USUAL_SITE, **site_settings))
        runner = web.AppRunner(place.server.app, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            place.settings = {"rooms": ["games"], "url": url, **(QUICK_ADAPTER if quick else USUAL_ADAPTER)}
            yield place
        finally:
            await runner.cleanup()


@asynccontextmanager
async def world(folder):
    yield World()
