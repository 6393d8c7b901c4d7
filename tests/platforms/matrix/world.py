"""People and rooms on a real Synapse."""

import asyncio
import hashlib
import hmac
import json
import secrets
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

import aiohttp
from yarl import URL

from tests.platforms.matrix.display import shown
from tests.platforms.matrix.synapse import RATE, SERVER_NAME, synapse
from tests.platforms.matrix.wire import Wire
from tests.platforms.world import Place, User, World


class Account:
    def __init__(self, world, login):
        self.world = world
        self.account = login["user_id"]
        self.token = login["access_token"]

    async def call(self, method, *path, body=None, version="v3", **query):
        """Waits out the rate limit, as a client does."""
        address = "/".join([self.world.address, "_matrix/client", version, *(quote(part, safe="") for part in path)])
        while True:
            async with self.world.http.request(
                method,
                URL(address, encoded=True).with_query(query),
                json=None if method == "GET" else body or {},
                headers={"Authorization": f"Bearer {self.token}"},
            ) as response:
                answer = await (response.json() if response.content_type == "application/json" else response.read())
            if response.status != 429:
                assert response.ok, (method, path, answer)
                return answer
            await asyncio.sleep(answer["retry_after_ms"] / 1000)

    async def make_room(self, **details):
        return (await self.call("POST", "createRoom", body=details))["room_id"]

    async def send(self, room, content, kind="m.room.message"):
        return (await self.call("PUT", "rooms", room, "send", kind, secrets.token_hex(8), body=content))["event_id"]

    async def lift_rate_limit(self):
        await self.limit_rate(0, 0)

    async def limit_rate(self, per_second, burst):
        limit = {"messages_per_second": per_second, "burst_count": burst}
        await self._by_admin("POST", f"v1/users/{self.account}/override_ratelimit", limit)

    async def suspend(self, suspended):
        await self._by_admin("PUT", f"v1/suspend/{self.account}", {"suspend": suspended})

    async def lock(self):
        await self._by_admin("PUT", f"v2/users/{self.account}", {"locked": True})

    async def _by_admin(self, method, path, body):
        await self.world.http.request(
            method,
            f"{self.world.address}/_synapse/admin/{path}",
            json=body,
            headers={"Authorization": f"Bearer {self.world.admin.token}"},
            raise_for_status=True,
        )


class MatrixUser(Account, User):
    def __init__(self, place, login):
        super().__init__(place.world, login)
        self.place = place
        self.seen = []
        # The bot's messages, each with its room.
        self.events = {}
        # Where each of their rooms is, as `Seen` has it, oldest first.
        self.rooms = {place.room: "room"}
        # What they do with the bot's invitations: "join", "leave" or, with None, nothing.
        self.answer = "join"
        self.invitations = []

    async def say(self, text):
        await self.type(self.place.room, text)

    async def whisper(self, text):
        await self.type(self.latest("private") or await self.start_chat(), text)

    async def say_to_team(self, text):
        await self.type(self.latest("team"), text)

    async def type(self, room, text):
        emote = text.startswith("/me ")
        return await self.send(room, {"msgtype": "m.emote" if emote else "m.text", "body": text[4:] if emote else text})

    async def start_chat(self, **details):
        invite = [self.place.bot.account]
        room = await self.make_room(preset="trusted_private_chat", is_direct=True, invite=invite, **details)
        self.rooms[room] = "private"
        return room

    def latest(self, where):
        return next((room for room in reversed(self.rooms) if self.rooms[room] == where), None)

    async def rename(self, name):
        await self.call("PUT", "profile", self.account, "displayname", body={"displayname": name})
        # Synapse carries a new name into rooms in its own time.
        for room in list(self.rooms):
            path = ("rooms", room, "state", "m.room.member", self.account)
            while (await self.call("GET", *path)).get("displayname") != name:  # noqa: ASYNC110
                await asyncio.sleep(0.1)

    async def close_private(self):
        block = {"default_action": "block"}
        await self.call("PUT", "user", self.account, "account_data", "m.invite_permission_config", body=block)
        self.answer = "leave"
        while room := self.latest("private"):
            await self.leave(room)

    async def leave(self, room):
        del self.rooms[room]
        await self.call("POST", "rooms", room, "leave")

    async def follow(self):
        query = {"filter": json.dumps({"room": {"timeline": {"limit": 500}}, "presence": {"not_types": ["*"]}})}
        while True:
            batch = await self.call("GET", "sync", timeout=30_000, **query)
            query["since"] = batch["next_batch"]
            rooms = batch.get("rooms", {})
            events = [(e, room) for room, news in rooms.get("join", {}).items() for e in news["timeline"]["events"]]
            for event, room in sorted(events, key=lambda pair: pair[0]["origin_server_ts"]):
                if (event["type"], event["sender"]) == ("m.room.message", self.place.bot.account):
                    await self._see(event, room)
            for room, invitation in rooms.get("invite", {}).items():
                await self._answer(room, invitation["invite_state"]["events"])

    async def _see(self, event, room):
        if event["event_id"] not in self.events:
            seen = shown(event["content"], self.rooms.get(room, "private"))
            if address := event["content"].get("url"):
                media = address.removeprefix("mxc://").split("/")
                seen.picture = await self.call("GET", "media", "download", *media, version="v1")
            self.events[event["event_id"]] = event | {"room_id": room}
            self.seen.append(seen)

    async def _answer(self, room, state):
        self.invitations.append(room)
        if self.answer:
            await self.call("POST", "rooms", room, self.answer)
        if self.answer == "join":
            self.rooms[room] = "private" if any(event["content"].get("is_direct") for event in state) else "team"


class MatrixPlace(Place):
    def __init__(self, world, wire, bot, room, alias):
        self.world = world
        self.wire = wire
        self.bot = bot
        self.room = room
        self.settings = {"rooms": [alias], "homeserver": wire.address, "messages_per_second": str(RATE["per_second"])}
        self.secrets = {"token": bot.token}
        self.breaches = wire.breaches
        self.clients = []

    async def user(self, name, *, staff=False):
        user = MatrixUser(self, await self.world.register(name))
        await user.call("POST", "join", self.room)
        if staff:
            await self.set_levels(users={user.account: 50})
        self.clients.append(asyncio.create_task(user.follow()))
        return user

    async def set_levels(self, users=(), **others):
        path = ("rooms", self.room, "state", "m.room.power_levels")
        levels = await self.world.admin.call("GET", *path)
        levels["users"].update(users)
        await self.world.admin.call("PUT", *path, body=levels | others)

    async def bot_is_listening(self):
        return self.wire.is_polled

    async def cut_bot_off(self):
        self.wire.cut()

    async def throttle_bot(self, seconds):
        self.wire.throttle(seconds)


class MatrixWorld(World):
    deduplicates = keeps_backlog = team_channels = pictures = throttles = True

    def __init__(self, http, address, secret):
        self.http = http
        self.address = address
        self.admin = None
        self._secret = secret

    async def register(self, name, *, admin=False):
        address = f"{self.address}/_synapse/admin/v1/register"
        async with self.http.get(address) as response:
            nonce = (await response.json())["nonce"]
        username, password = f"u{secrets.token_hex(5)}", secrets.token_hex(8)
        signed = "\0".join([nonce, username, password, "admin" if admin else "notadmin"])
        mac = hmac.new(self._secret.encode(), signed.encode(), hashlib.sha1).hexdigest()
        form = {"nonce": nonce, "username": username, "password": password, "admin": admin, "mac": mac}
        async with self.http.post(address, json=form | {"displayname": name}, raise_for_status=True) as response:
            return await response.json()

    @asynccontextmanager
    async def place(self):
        # A new account has its whole burst.
        bot = Account(self, await self.register("Rollkeeper"))
        name = f"games-{secrets.token_hex(4)}"
        room = await self.admin.make_room(preset="public_chat", name="Games", room_alias_name=name)
        await bot.call("POST", "join", room)
        async with Wire(self.http, self.address).serving() as wire:
            place = MatrixPlace(self, wire, bot, room, f"#{name}:{SERVER_NAME}")
            try:
                yield place
            finally:
                wire.reachable.set()
                for client in place.clients:
                    client.cancel()
                for client in place.clients:
                    with suppress(asyncio.CancelledError):
                        await client


@asynccontextmanager
async def world(folder):
    async with (
        synapse(folder / "synapse") as (address, secret),
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http,
    ):
        matrix = MatrixWorld(http, address, secret)
        matrix.admin = Account(matrix, await matrix.register("Owner", admin=True))
        await matrix.admin.lift_rate_limit()
        yield matrix
