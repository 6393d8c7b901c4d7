"""The stand-in's websocket gateway: sessions, heartbeats, intents, and resuming with its replay."""

import asyncio
import contextlib
import json
import time
import zlib
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.platforms.discord.state import snowflake

GUILD_MESSAGES, DIRECT_MESSAGES, MESSAGE_CONTENT = 1 << 9, 1 << 12, 1 << 15
_MEMBERS_OR_PRESENCES = 1 << 1 | 1 << 8
DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11
REQUEST_MEMBERS = 8
HEARTBEAT_SECONDS = 41.25
IDENTIFY_SECONDS = 5


class Connection:
    def __init__(self, request, socket):
        self.transport, self.socket = request.transport, socket
        self.frames = asyncio.Queue()
        self.packer = zlib.compressobj() if request.query.get("compress") == "zlib-stream" else None
        self.received = []
        self.last_beat, self.beats = time.monotonic(), 0
        # Nothing passes either way, and neither end is told.
        self.dead = False

    def send(self, op, data=None, **more):
        if not self.dead:
            self.frames.put_nowait(json.dumps({"op": op, "d": data, "s": None, "t": None} | more))

    async def write(self, reachable):
        with contextlib.suppress(ConnectionError):
            while frame := await self.frames.get():
                await reachable.wait()
                if packer := self.packer:
                    await self.socket.send_bytes(packer.compress(frame.encode()) + packer.flush(zlib.Z_SYNC_FLUSH))
                else:
                    await self.socket.send_str(frame)


@dataclass(eq=False)
class Session:
    intents: int
    connection: Connection | None
    id: str = field(default_factory=snowflake)
    events: list = field(default_factory=list)

    def dispatch(self, name, data):
        self.events.append((name, data))
        if self.connection:
            self.connection.send(DISPATCH, data, t=name, s=len(self.events))


class Gateway:
    def __init__(self, discord):
        self.discord = discord
        self.sessions = {}
        self.identified = []
        self.resumed = 0
        # While it is clear, a new connection is kept waiting.
        self.accepting = asyncio.Event()
        self.accepting.set()
        # While it is clear, nothing reaches the bot, and neither end is told.
        self.reachable = asyncio.Event()
        self.reachable.set()

    def connections(self):
        return [each.connection for each in self.sessions.values() if each.connection and not each.connection.dead]

    def dispatch(self, name, data):
        for session in self.sessions.values():
            session.dispatch(name, data)

    def cut(self, *, resumable=True):
        for session in self.sessions.values():
            if session.connection:
                session.connection.transport.abort()
                session.connection = None
        if not resumable:
            self.sessions.clear()

    async def serve(self, request):
        await self.accepting.wait()
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        connection = Connection(request, socket)
        writer = asyncio.create_task(connection.write(self.reachable))
        connection.send(HELLO, {"heartbeat_interval": HEARTBEAT_SECONDS * 1000})
        try:
            async for frame in socket:
                if (
                    frame.type is WSMsgType.TEXT
                    and not connection.dead
                    and (code := self._read(connection, frame.data))
                ):
                    await socket.close(code=code)
        finally:
            writer.cancel()
            for session in [each for each in self.sessions.values() if each.connection is connection]:
                session.connection = None
                if socket.close_code in (1000, 1001):
                    del self.sessions[session.id]
        return socket

    def _read(self, connection, text):
        """Gives the code to close with, if any."""
        frame, now = json.loads(text), time.monotonic()
        connection.received = [*(at for at in connection.received if at > now - 60), now]
        if len(connection.received) > 120:
            return self._breach(4008, "over 120 gateway events in a minute")
        if now - connection.last_beat > 1.5 * HEARTBEAT_SECONDS:
            return self._breach(4009, "a missed heartbeat")
        if frame["op"] == HEARTBEAT:
            if connection.beats and now - connection.last_beat < HEARTBEAT_SECONDS / 2:
                self.discord.breaches.append("an early heartbeat")
            connection.last_beat, connection.beats = now, connection.beats + 1
            return connection.send(HEARTBEAT_ACK)
        if frame["op"] == REQUEST_MEMBERS:
            return self._list_members(connection, frame["d"])
        if frame["op"] not in (IDENTIFY, RESUME):
            return self._breach(4001, f"opcode {frame['op']}")
        if frame["d"]["token"] != self.discord.token:
            return 4004
        return (self._identify if frame["op"] == IDENTIFY else self._resume)(connection, frame["d"])

    def _identify(self, connection, data):
        discord = self.discord
        if data["intents"] & (_MEMBERS_OR_PRESENCES | (0 if discord.content_intent else MESSAGE_CONTENT)):
            return self._breach(4014, "an intent that is not switched on")
        if self.identified and time.monotonic() - self.identified[-1] < IDENTIFY_SECONDS:
            return connection.send(INVALID_SESSION, False)
        self.identified.append(time.monotonic())
        session = Session(data["intents"], connection)
        self.sessions[session.id] = session
        guilds = [each for each in discord.guilds.values() if discord.bot.id in each.members]
        ready = {
            "v": 10,
            "user": discord.bot.json(),
            "guilds": [{"id": each.id, "unavailable": True} for each in guilds],
            "session_id": session.id,
            "resume_gateway_url": discord.gateway_address,
            "application": {"id": discord.bot.id, "flags": discord.flags},
        }
        session.dispatch("READY", ready)
        for guild in guilds:
            channels = [each for each in discord.channels.values() if each.guild is guild and not each.archived]
            contents = {
                "unavailable": False,
                "member_count": len(guild.members),
                "members": [guild.member_json(discord.bot) | {"user": discord.bot.json()}],
                "channels": [each.json(discord.bot) for each in channels if not each.parent],
                "threads": [each.json(discord.bot) for each in channels if each.parent],
            }
            session.dispatch("GUILD_CREATE", guild.json() | contents)
        return None

    def _resume(self, connection, data):
        if not (session := self.sessions.get(data["session_id"])):
            return connection.send(INVALID_SESSION, False)
        session.connection = connection
        for number, (name, event) in enumerate(session.events[data["seq"] :], data["seq"] + 1):
            connection.send(DISPATCH, event, t=name, s=number)
        self.resumed += 1
        return session.dispatch("RESUMED", {})

    def _list_members(self, connection, data):
        if not (session := next((each for each in self.sessions.values() if each.connection is connection), None)):
            return self._breach(4003, "a request before identifying")
        if not data.get("user_ids"):
            return self._breach(4014, "a request for all members")
        guild = self.discord.guilds[str(data["guild_id"])]
        accounts = [self.discord.accounts[str(each)] for each in data["user_ids"]]
        members = [guild.member_json(each) | {"user": each.json()} for each in accounts]
        chunk = {"guild_id": guild.id, "members": members, "chunk_index": 0, "chunk_count": 1}
        return session.dispatch("GUILD_MEMBERS_CHUNK", chunk)

    def _breach(self, code, what):
        self.discord.breaches.append(what)
        return code
