"""A stand-in for Slack's Web API, with its scopes and rates."""

import json
import math
import re
import secrets
import time
from collections import defaultdict

from aiohttp import web

from tests.platforms.slack.showing import Invalid, shown
from tests.platforms.slack.workspace import KINDS, WORKSPACE, Refused, Workspace, new_id
from tests.platforms.world import Seen

# Each method's scope, and its calls a minute. A scope that starts with a colon is of the conversation's kind.
METHODS = {
    "auth.test": ("", 600),
    "apps.connections.open": ("", 50),
    "chat.postMessage": ("chat:write", 600),
    "conversations.archive": ("groups:write", 20),
    "conversations.create": ("groups:write", 20),
    "conversations.history": (":history", 50),
    "conversations.info": (":read", 50),
    "conversations.invite": ("groups:write", 50),
    "conversations.members": (":read", 100),
    "conversations.open": ("im:write", 50),
    "conversations.replies": (":history", 50),
    "files.completeUploadExternal": ("files:write", 100),
    "files.getUploadURLExternal": ("files:write", 100),
    "usergroups.list": ("usergroups:read", 20),
    "users.conversations": ("", 50),
    "users.info": ("users:read", 100),
}
# Slack may give fewer than were asked for.
PAGE_SIZE = 3


class StandIn(Workspace):
    def __init__(self):
        super().__init__()
        self._files, self._calls = {}, defaultdict(list)
        self.app = web.Application(client_max_size=50 << 20)
        self.app.router.add_route("*", "/api/{method}", self._serve)
        self.app.router.add_get("/link/{ticket}", self._link)
        self.app.router.add_post("/upload/{file}", self._upload)
        self.app.router.add_post("/hooks/{hook}", self._respond)

    async def _upload(self, request):
        self._files[request.match_info["file"]]["content"] = await request.read()
        return web.Response(text="OK")

    async def _respond(self, request):
        conversation, sender, uses = self._hooks[request.match_info["hook"]]
        arguments = await request.json()
        if next(uses) > 5:
            self.breaches.append("a response_url was used more than 5 times")
            return web.Response(status=404, text="used_url")
        if arguments.get("replace_original"):
            self.breaches.append("an answer replaced the message that held its button")
        try:
            self._show(conversation, arguments, None if arguments.get("response_type") == "in_channel" else sender)
        except Refused as refusal:
            return web.Response(status=400, text=refusal.error)
        return web.Response(text="ok")

    async def _serve(self, request):
        if self.is_down:
            raise web.HTTPBadGateway
        method = request.match_info["method"]
        body = await (request.json() if request.content_type == "application/json" else request.post())
        arguments, headers = {**request.query, **body}, {"x-oauth-scopes": ",".join(sorted(self.scopes))}
        try:
            self._admit(method, request.headers.get("Authorization", "").removeprefix("Bearer "), arguments)
            answer = await getattr(self, f"do_{method.replace('.', '_').lower()}")(arguments)
            return web.json_response({"ok": True, **answer}, headers=headers)
        except Refused as refusal:
            status, headers = (429, {"Retry-After": str(refusal.wait)}) if refusal.wait else (200, headers)
            return web.json_response({"ok": False, "error": refusal.error}, status=status, headers=headers)

    def _admit(self, method, token, arguments):
        if method not in METHODS:
            raise Refused("unknown_method")
        if token not in (self.bot_token, self.app_token):
            raise Refused("invalid_auth")
        if (token == self.app_token) != (method == "apps.connections.open"):
            raise Refused("not_allowed_token_type")
        scope, most = METHODS[method]
        if scope.startswith(":"):
            scope = KINDS[self._visible(arguments["channel"]).kind] + scope
        if scope and scope not in self.scopes:
            raise Refused("missing_scope")
        self._count(method, most, 60)

    def _count(self, what, most, seconds):
        now = time.monotonic()
        if len(recent := [at for at in self._calls[what] if at > now - seconds]) >= most:
            self.breaches.append(f"more than {most} in {seconds} s: {what}")
            raise Refused("ratelimited", math.ceil(recent[0] + seconds - now))
        self._calls[what].append(now)

    def _visible(self, channel):
        found = self.conversations.get(channel)
        if not found or (found.kind != "public_channel" and self.bot not in found.members):
            raise Refused("channel_not_found")
        return found

    def _joined(self, channel):
        if self.bot not in (found := self._visible(channel)).members:
            raise Refused("not_in_channel")
        return found

    def _writable(self, channel):
        if (wait := math.ceil(self._throttled_until - time.monotonic())) > 0:
            raise Refused("ratelimited", wait)
        if (found := self._joined(channel)).archived:
            raise Refused("is_archived")
        if found.kind == "im" and found.members[0].unreachable:
            raise Refused(found.members[0].unreachable)
        # One a second, where "short bursts" are let pass.
        self._count(f"posts in {channel}", 8, 5)
        return found

    def _show(self, conversation, arguments, only=None):
        try:
            fields, keys = shown(arguments)
        except Invalid as fault:
            self.breaches.append(str(fault))
            raise Refused(str(fault)) from None
        for reader in [only] if only else conversation.members:
            reader.seen.append(Seen("private" if only else conversation.where, **fields))
            reader.keys += [(label, value, conversation) for label, value in keys.items()]

    def _described(self, conversation):
        if conversation.kind == "im":
            return {"id": conversation.id, "is_im": True, "user": conversation.members[0].id, "created": 1}
        facts = {"is_member": self.bot in conversation.members, "is_archived": conversation.archived}
        return {"id": conversation.id, "name": conversation.name, "is_im": False, **facts}

    async def do_auth_test(self, arguments):
        return {"team": "Home", "team_id": WORKSPACE, "user": self.bot.name, "user_id": self.bot.id, "bot_id": "B01"}

    async def do_apps_connections_open(self, arguments):
        self._tickets.add(ticket := secrets.token_hex(8))
        return {"url": f"{self.address.replace('http', 'ws')}/link/{ticket}"}

    async def do_chat_postmessage(self, arguments):
        account = self.accounts.get(arguments["channel"])
        conversation = self._writable(self.direct(account).id if account else arguments["channel"])
        self._show(conversation, arguments)
        thread = {"thread_ts": arguments["thread_ts"]} if arguments.get("thread_ts") else {}
        ts = await self.say(conversation, self.bot, arguments.get("text", ""), bot_id="B01", **thread)
        return {"channel": conversation.id, "ts": ts}

    async def do_files_getuploadurlexternal(self, arguments):
        self._files[file := new_id("F")] = {"length": int(arguments["length"])}
        return {"file_id": file, "upload_url": f"{self.address}/upload/{file}"}

    async def do_files_completeuploadexternal(self, arguments):
        [named] = json.loads(arguments["files"])
        file = self._files.pop(named["id"])
        if len(file.get("content", b"")) != file["length"]:
            raise Refused("file_not_found")
        conversation = self._writable(arguments["channel_id"])
        for reader in conversation.members:
            reader.seen.append(Seen(conversation.where, "", picture=file["content"]))
        # A file's message has no `bot_id`.
        await self.say(conversation, self.bot, "", subtype="file_share")
        return {"files": [named]}

    async def do_conversations_open(self, arguments):
        if (account := self.accounts[arguments["users"]]).unreachable:
            raise Refused(account.unreachable)
        return {"channel": {"id": self.direct(account).id}}

    async def do_conversations_info(self, arguments):
        return {"channel": self._described(self._visible(arguments["channel"]))}

    async def do_conversations_members(self, arguments):
        return {"members": [member.id for member in self._visible(arguments["channel"]).members]}

    async def do_conversations_history(self, arguments):
        history = self._joined(arguments["channel"]).history
        oldest = arguments.get("oldest", "")
        return _page("messages", [each for each in history[::-1] if each["ts"] > oldest], arguments)

    async def do_conversations_replies(self, arguments):
        conversation, ts = self._joined(arguments["channel"]), arguments["ts"]
        replies = [
            each for each in conversation.replies if each["thread_ts"] == ts and each["ts"] > arguments["oldest"]
        ]
        # The parent comes first, however old.
        return _page("messages", [each for each in conversation.history if each["ts"] == ts] + replies, arguments)

    async def do_conversations_create(self, arguments):
        if not re.fullmatch("[a-z0-9_-]{1,80}", name := arguments["name"]):
            self.breaches.append("invalid_name_specials")
            raise Refused("invalid_name_specials")
        if any(each.name == name for each in self.conversations.values()):
            raise Refused("name_taken")
        private = arguments.get("is_private") in (True, "1", "true")
        kind, where = ("private_channel", "team") if private else ("public_channel", "room")
        return {"channel": self._described(self.new_conversation(kind, name, [self.bot], where))}

    async def do_conversations_invite(self, arguments):
        conversation = self._joined(arguments["channel"])
        for account in map(self.accounts.get, arguments["users"].split(",")):
            conversation.members.append(account)
            await self.say(conversation, account, f"<@{account.id}> has joined the channel", subtype="channel_join")
        return {"channel": self._described(conversation)}

    async def do_conversations_archive(self, arguments):
        self._joined(arguments["channel"]).archived = True
        return {}

    async def do_users_conversations(self, arguments):
        kinds = arguments.get("types", "public_channel").split(",")
        if any(f"{KINDS[kind]}:read" not in self.scopes for kind in kinds):
            raise Refused("missing_scope")
        joined = [each for each in self.conversations.values() if self.bot in each.members and each.kind in kinds]
        wanted = [each for each in joined if not (each.archived and arguments.get("exclude_archived") == "1")]
        return _page("channels", list(map(self._described, wanted)), arguments)

    async def do_users_info(self, arguments):
        if not (account := self.accounts.get(arguments["user"])):
            raise Refused("user_not_found")
        return {"user": account.user}

    async def do_usergroups_list(self, arguments):
        return {"usergroups": [{"handle": handle, "users": users} for handle, users in self.user_groups.items()]}


def _page(name, items, arguments):
    end = int(arguments.get("cursor", 0)) + PAGE_SIZE
    return {name: items[end - PAGE_SIZE : end], "response_metadata": {"next_cursor": str(end) if items[end:] else ""}}
