"""The stand-in's REST API. The documentation gives only the global rate: the others are those commonly met."""

import json
import time

from aiohttp import web

from tests.platforms.discord import state
from tests.platforms.discord.rules import (
    EPHEMERAL,
    SUPPRESS_EMBEDS,
    Refused,
    TooFast,
    Windows,
    answer,
    check_commands,
    check_message,
    require,
)

ANSWER_SECONDS = 3
NONCE_SECONDS = 180


class Rest:
    def __init__(self, discord):
        self.discord = discord
        self.windows = Windows()
        self.nonces = {}

    def routes(self):
        commands = "/applications/{application}/guilds/{guild}/commands"
        table = [
            ("GET", "/users/@me", self.me, 5, 1),
            ("GET", "/oauth2/applications/@me", self.application, 5, 1),
            ("GET", "/gateway/bot", self.gateway, 5, 1),
            ("GET", "/guilds/{guild}", self.guild, 5, 1),
            ("GET", "/guilds/{guild}/members/{user}", self.member, 5, 1),
            ("GET", commands, self.commands, 5, 1),
            ("PUT", commands, self.set_commands, 5, 20),
            ("POST", "/users/@me/channels", self.open_direct, 50, 1),
            ("GET", "/channels/{channel}", self.channel, 5, 1),
            ("PATCH", "/channels/{channel}", self.edit_channel, 5, 5),
            ("GET", "/channels/{channel}/messages", self.history, 5, 5),
            ("POST", "/channels/{channel}/messages", self.post, 5, 5),
            ("POST", "/channels/{channel}/threads", self.open_thread, 50, 300),
            ("PUT", "/channels/{channel}/thread-members/{user}", self.add_to_thread, 5, 5),
            ("GET", "/channels/{channel}/thread-members/{user}", self.thread_member, 5, 1),
            ("POST", "/interactions/{id}/{token}/callback", self.acknowledge, 5, 1),
            ("PATCH", "/webhooks/{application}/{token}/messages/@original", self.follow_up, 5, 2),
            ("POST", "/webhooks/{application}/{token}", self.follow_up, 5, 2),
        ]
        return [web.route(method, f"/api/v10{path}", self._guarded(*rest)) for method, path, *rest in table]

    def _guarded(self, handler, limit, seconds):
        async def guarded(request):
            parts, headers = request.match_info, {}
            try:
                if "token" not in parts:
                    if request.headers.get("Authorization") != f"Bot {self.discord.token}":
                        raise Refused(401, 0, "401: Unauthorized")
                    self.windows.spend("global", "", 50, 1)
                resource = parts.get("channel") or parts.get("guild") or parts.get("token")
                headers = self.windows.spend(handler.__name__, resource, limit, seconds)
                result = handler(request, *await _body(request))
                return web.Response(status=204, headers=headers) if result is None else answer(result, 200, headers)
            except Refused as refusal:
                if refusal.breach:
                    self.discord.breaches.append(refusal.breach)
                refusal.response.headers.update(headers)
                return refusal.response

        return guarded

    def me(self, *_):
        return self.discord.bot.json()

    def application(self, *_):
        discord = self.discord
        facts = {"id": discord.bot.id, "flags": discord.flags, "owner": discord.bot.json(), "name": "Rollkeeper"}
        blanks = {"description": "", "icon": None, "verify_key": "", "bot_require_code_grant": False}
        return facts | blanks | {"bot_public": False, "interactions_endpoint_url": discord.interactions_endpoint}

    def gateway(self, *_):
        left = self.discord.sessions_left - len(self.discord.gateway.identified)
        limit = {"total": 1000, "remaining": left, "reset_after": 86_400_000, "max_concurrency": 1}
        return {"url": self.discord.gateway_address, "shards": 1, "session_start_limit": limit}

    def guild(self, request, *_):
        return self._guild(request).json()

    def member(self, request, *_):
        guild, account = self._guild(request), self.discord.accounts.get(request.match_info["user"])
        if not account or account.id not in guild.members:
            raise Refused(404, 10007, "Unknown Member")
        return guild.member_json(account) | {"user": account.json()}

    def commands(self, request, *_):
        if not self.discord.commands_scope:
            raise Refused(403, 50001, "Missing Access")
        return list(self._guild(request).commands.values())

    def set_commands(self, request, body, _):
        self.commands(request)
        check_commands(body)
        self._guild(request).commands = {each["name"]: each | {"id": state.snowflake()} for each in body}
        return self.commands(request)

    def open_direct(self, _request, body, _):
        if self.discord.openings_refused:
            self.discord.openings_refused -= 1
            raise Refused(400, 40003, "You are opening direct messages too fast")
        if not (account := self.discord.accounts.get(str(body["recipient_id"]))):
            raise Refused(400, 50033, "Invalid Recipient(s)")
        return self.discord.direct(account).json(self.discord.bot)

    def channel(self, request, *_):
        return self._channel(request).json(self.discord.bot)

    def edit_channel(self, request, body, _):
        thread = self._channel(request)
        require(thread.parent and set(body) <= {"archived", "invitable"}, "a change that needs Manage Threads")
        if "invitable" in body and not self.discord.creator_sets_invitable:
            raise Refused(403, 50013, "Missing Permissions")
        vars(thread).update(body)
        self.discord.gateway.dispatch("THREAD_UPDATE", self.channel(request))
        return self.channel(request)

    def history(self, request, *_):
        channel, query = self._channel(request), request.query
        limit = int(query.get("limit", 50))
        require(1 <= limit <= 100, "a page's limit")
        after, before = int(query.get("after", 0)), int(query.get("before", 2**64))
        found = [each for each in channel.messages if after < int(each["id"]) < before]
        page = (found[:limit] if after else found[-limit:]) if channel.allows(state.READ_HISTORY) else []
        return [self.discord.as_read(channel, each, self.discord.content_intent) for each in reversed(page)]

    def post(self, request, body, picture):
        discord, now = self.discord, time.monotonic()
        channel = self._channel(request)
        for place in (None, channel.id):
            if (wait := discord.throttled.get(place, 0) - now) > 0:
                raise TooFast(wait, "shared")
        self._need(channel, state.SEND_IN_THREADS if channel.parent else state.SEND_MESSAGES)
        self._need(channel, state.ATTACH_FILES if picture else 0)
        self._need(channel, state.READ_HISTORY if "message_reference" in body else 0)
        if channel.type == state.DIRECT and (code := channel.members[0].refusal):
            raise Refused(403, code, "Cannot send messages to this user")
        self._check(body, picture)
        if not body.get("flags", 0) & SUPPRESS_EMBEDS:
            discord.breaches.append("embeds were not suppressed")
        at, earlier = self.nonces.get(body.get("nonce"), (0, None))
        if earlier and body.get("enforce_nonce") and now - at < NONCE_SECONDS:
            return earlier
        channel.archived = False
        message = discord.say(discord.bot, channel, body.get("content") or "", components=body.get("components", []))
        discord.show(channel, message, picture)
        self.nonces[body.get("nonce")] = now, message
        return message

    def open_thread(self, request, body, _):
        parent = self._channel(request)
        self._need(parent, state.CREATE_PRIVATE_THREADS)
        require(parent.type == state.TEXT and body["type"] == state.PRIVATE_THREAD, "a thread that is not private")
        require(1 <= len(body["name"]) <= 100, "a thread's name")
        facts = {"parent": parent, "name": body["name"], "invitable": body.get("invitable", True)}
        thread = self.discord.channel(parent.guild, state.PRIVATE_THREAD, **facts).json(self.discord.bot)
        self.discord.gateway.dispatch("THREAD_CREATE", thread | {"newly_created": True})
        return thread

    def add_to_thread(self, request, *_):
        thread, user = self._channel(request), request.match_info["user"]
        self._need(thread, state.SEND_IN_THREADS)
        if not thread.invitable:  # By discord.py's documentation, that needs Manage Messages.
            raise Refused(403, 50013, "Missing Permissions", breach=True)
        if user not in thread.guild.members:
            raise Refused(403, 50001, "Missing Access")
        thread.members = list({*thread.members, self.discord.accounts[user]})

    def thread_member(self, request, *_):
        thread, user = self._channel(request), request.match_info["user"]
        if self.discord.accounts.get(user) not in thread.members:
            raise Refused(404, 10007, "Unknown Member")
        return {"id": thread.id, "user_id": user, "join_timestamp": state.timestamp(), "flags": 0}

    def acknowledge(self, request, body, _):
        interaction = self.discord.interactions[request.match_info["token"]]
        if time.monotonic() - interaction.at > ANSWER_SECONDS:
            raise Refused(404, 10062, "Unknown interaction", breach=interaction.delivered)
        if interaction.acknowledged:
            raise Refused(400, 40060, "Interaction has already been acknowledged", breach=True)
        require(body["type"] == 5, "a callback that this stand-in does not know")
        interaction.acknowledged = True
        interaction.ephemeral = bool(body.get("data", {}).get("flags", 0) & EPHEMERAL)
        return {"interaction": {"id": request.match_info["id"], "type": 2, "response_message_loading": True}}

    def follow_up(self, request, body, picture):
        interaction = self.discord.interactions[request.match_info["token"]]
        if not interaction.acknowledged:
            raise Refused(404, 10015, "Unknown Webhook", breach=True)
        self._check(body, picture)
        require(request.method == "POST" or not interaction.answered, "an answer that replaces another")
        ephemeral = body.get("flags", 0) & EPHEMERAL if interaction.answered else interaction.ephemeral
        interaction.answered = True
        channel, content = interaction.channel, body.get("content") or ""
        message = state.message_json(channel, self.discord.bot, content, components=body.get("components", []))
        self.discord.show(channel, message, picture, only=interaction.account if ephemeral else None)
        return message

    def _check(self, body, picture):
        check_message(body, picture)
        if body.get("allowed_mentions") != {"parse": []}:
            self.discord.breaches.append("mentions were allowed")

    def _guild(self, request):
        guild = self.discord.guilds.get(request.match_info["guild"])
        if not guild or self.discord.bot.id not in guild.members:
            raise Refused(404, 10004, "Unknown Guild")
        return guild

    def _channel(self, request):
        if not (channel := self.discord.channels.get(request.match_info["channel"])):
            raise Refused(404, 10003, "Unknown Channel")
        if not channel.allows(state.VIEW_CHANNEL):
            raise Refused(403, 50001, "Missing Access")
        return channel

    def _need(self, channel, permissions):
        if not channel.allows(permissions):
            raise Refused(403, 50013, "Missing Permissions", breach=True)


async def _body(request):
    """Its JSON, and the file that came with it."""
    if request.content_type == "multipart/form-data":
        form = await request.post()
        with form["files[0]"].file as file:
            return json.loads(form["payload_json"]), file.read()
    return await request.json() if request.body_exists else None, b""
