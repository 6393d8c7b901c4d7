"""An adapter as its own process between a platform's server and a running stack, and games played through it."""

import asyncio
import json
import secrets
import signal
from contextlib import asynccontextmanager

from rollkeeper.client import Client
from rollkeeper.messages import spans
from rollkeeper.store.directory import adapters
from rollkeeper.store.eventlog import feeds, wakeups
from rollkeeper.store.read_models import queries
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.ctf_pb2 import CtfView
from rollkeeper.v1.message_pb2 import PRIORITY_RESULT, Message
from tests.support.harness import ROLLKEEPER, clean_environment, until

# The slowest platform allows one message in five seconds.
PATIENCE = 180


def squeezed(text):
    return " ".join(text.split())


def saw(user, text, where=None, since=0):
    """The messages that hold the text."""
    return [each for each in user.seen[since:] if text in squeezed(each.text) and where in (None, each.where)]


async def sees(user, text, where=None, since=0, timeout=PATIENCE):
    try:
        return (await until(lambda: saw(user, text, where, since), timeout))[0]
    except TimeoutError:
        shown = "\n".join(f"[{each.where}] {each.text[:300]}" for each in user.seen[-25:])
        raise AssertionError(f"{user.account} never saw {text!r} in {where}. They saw:\n{shown}") from None


class Replica:
    """One `rollkeeper adapter` process."""

    def __init__(self, process, log):
        self.process, self.log = process, log

    def logged(self, event=None):
        lines = [json.loads(line) for line in self.log.read_text().splitlines(keepends=True) if line.endswith("}\n")]
        return [line for line in lines if event in (None, line["event"])]

    async def logs(self, event, times=1):
        def look():
            found = len(self.logged(event)) >= times
            assert found or self.process.returncode is None, self.log.read_text()
            return found

        await until(look, PATIENCE)

    async def stop(self, how=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(how)
        await self.process.wait()


class Venue:
    def __init__(self, world, place, stack, client, adapter, env, folder):
        self.world, self.place, self.stack, self.client, self.adapter = world, place, stack, client, adapter
        self.community = adapter.communities[0]
        # With this, `rollkeeper doctor` finds the adapter too.
        self.env = env
        self.replicas = []
        self.code = ""
        self._folder = folder

    @property
    def bot(self):
        return self.replicas[-1]

    async def launch(self):
        """Starts a replica, and waits for nothing."""
        log = self._folder / f"{self.adapter.name}-{len(self.replicas)}.log"
        with log.open("wb") as file:
            arguments = (*ROLLKEEPER, "adapter", self.adapter.name)
            process = await asyncio.create_subprocess_exec(*arguments, env=self.env, stdout=file, stderr=file)
        self.replicas.append(Replica(process, log))
        return self.bot

    async def start(self):
        await (await self.launch()).logs("connected")
        await self.listening()

    async def listening(self):
        """Until the platform would pass a line on, and the adapter has caught up with whatever it missed."""
        await until(self.place.bot_is_listening, PATIENCE)
        before = await self._watermark()

        async def has_risen():
            return await self._watermark() > before

        await until(has_risen, PATIENCE)

    async def _watermark(self):
        rows = await self.stack.sql("SELECT through FROM watermarks WHERE adapter = $1", self.adapter.name)
        return rows[0][0] if rows else 0

    async def users(self, *names):
        return [await self.place.user(name) for name in names]

    async def view(self, user=None):
        return await self.client.game(self.code, user.account if user else "")

    async def when(self, holds, user=None):
        """The game's view, once it is so."""

        async def look():
            await asyncio.sleep(0.1)
            return view if holds(view := await self.view(user)) else None

        return await until(look, PATIENCE)

    async def games(self):
        query = "SELECT code FROM views.games WHERE community = $1 ORDER BY opened_at"
        return [row[0] for row in await self.stack.sql(query, self.community)]

    async def host(self, host, game):
        before = await self.games()
        await host.say(f".host {game}")

        async def opened():
            return set(await self.games()) - set(before)

        (self.code,) = await until(opened, PATIENCE)
        await sees(host, self.code, "room")

    async def join(self, *users):
        for user in users:
            await user.say(".join")
            await self.when(lambda view: view.seat, user)

    async def begin(self, game, *users):
        """The first of them hosts, and all play."""
        await self.host(users[0], game)
        await self.join(*users)
        await users[0].say(".start")
        await self.when(lambda view: view.stage != pb.STAGE_SIGN_UP)

    async def teammate(self, user, users):
        teams = {each.seat: each.team for each in CtfView.FromString((await self.view()).detail.value).members}
        seats = {each: (await self.view(each)).seat for each in users}
        return next(each for each in users if each is not user and teams[seats[each]] == teams[seats[user]])

    async def post(self, words, priority=PRIORITY_RESULT):
        """Puts a message for the game's room into the feed, as the projector would."""

        async def insert(connection):
            room = (await queries.find_game(connection, self.code)).room
            message = Message(spans=spans(words), priority=priority).SerializeToString()
            outgoing = feeds.Outgoing(self.adapter.name, self.code, 0, self.community, room, True, message)
            async with connection.transaction():
                await feeds.post(connection, [outgoing])
            await wakeups.wake(connection, "projector")

        await self.stack.database.run(insert)


async def take_turn(venue, user, view, *, by_button=False):
    """In Capture the Flag: waits for the round's prompt, then attacks, which ends a game soonest."""
    await sees(user, f"{view.code}, round {view.round}.", "private")
    buttons = [choice.button for choice in (await venue.view(user)).choices]
    button = next((each for each in buttons if each.line.startswith("attack")), buttons[0])
    if by_button:
        await user.press("".join(span.text or span.player.name for span in button.label))
    else:
        await user.whisper(button.line)
    await venue.when(lambda later: later.phase != view.phase or later.stage != view.stage or later.orders, user)


async def order_through_silence(venue, user, reachable):
    """The order is sent in time, and reaches the adapter only after the deadline. It must count.

    `reachable` is an event that holds the adapter's connection silent while it is clear.
    """
    view = await venue.view()
    reachable.clear()
    await user.whisper("defend")
    assert venue.client.now() < view.due_at_us
    await until(lambda: venue.client.now() > view.due_at_us + 3_000_000)
    assert (await venue.view()).phase == view.phase
    reachable.set()
    await sees(user, "Your order: defend", "private")


async def play_out(players, *, by_button=()):
    """Plays Capture the Flag to its end. `players` gives each user's venue, and all have the same game."""
    anywhere = next(iter(players.values()))
    while (view := await anywhere.view()).stage == pb.STAGE_PLAYING:
        seats = {user: (await venue.view(user)).seat for user, venue in players.items()}
        awaited = [user for user in players if view.seats[seats[user] - 1].awaited]
        await asyncio.gather(*(take_turn(players[user], user, view, by_button=user in by_button) for user in awaited))
        await anywhere.when(lambda later, view=view: later.phase != view.phase or later.stage != view.stage)
    return view


@asynccontextmanager
async def venue_in(world, platform, stack, folder, *, community="", start=True, settings=None, **place_options):
    """`settings` go over the place's own, and other options go to `world.place`."""
    name = f"{platform}-{secrets.token_hex(4)}"
    adapter = adapters.Adapter(name, platform, [community or f"club-{secrets.token_hex(4)}"], reports_watermarks=True)
    token = adapters.new_token()
    await stack.database.run(lambda connection: adapters.grant(connection, adapter, token))
    async with world.place(**place_options) as place, Client(stack.settings.gateway, token) as client:
        section = {"platform": platform, "community": adapter.communities[0], **place.settings, **(settings or {})}
        file = folder / f"{name}.toml"
        file.write_text(f"[adapters.{name}]\n" + "".join(f"{key} = {json.dumps(section[key])}\n" for key in section))
        env = clean_environment(
            ROLLKEEPER_HOME=str(stack.home.path),
            ROLLKEEPER_SETTINGS=str(file),
            ROLLKEEPER_GATEWAY=stack.settings.gateway,
            ROLLKEEPER_TOKEN=token,
            **{f"ROLLKEEPER_{name}_{key}".upper().replace("-", "_"): value for key, value in place.secrets.items()},
        )
        venue = Venue(world, place, stack, client, adapter, env, folder)
        try:
            if start:
                await venue.start()
            yield venue
        finally:
            for replica in venue.replicas:
                await replica.stop()
                print(replica.log.name, replica.log.read_text()[-4000:], sep="\n")
        assert not place.breaches, place.breaches
        assert not [line for replica in venue.replicas for line in replica.logged() if line["event"] == "crashed"]
