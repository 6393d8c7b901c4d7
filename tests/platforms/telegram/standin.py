"""A stand-in for Telegram's Bot API, with its documented limits and its errors' true words."""

import asyncio
import contextlib
import json
import math
import re
import time
from collections import defaultdict
from dataclasses import dataclass

from aiohttp import web

from tests.platforms import world
from tests.platforms.telegram.chats import Chats, Group, in_topic

# What Telegram finds by itself outside code.
LIVE = re.compile(
    r"(?<!\w)@[A-Za-z0-9_]{2,32}\b"
    r"|(?<![\w/<>])/[A-Za-z0-9_]{1,64}(?:@\w{3,32})?(?![\w/<>])"
    r"|(?<!\w)#\w*[^\W\d]\w*"
    r"|\btg://\w+"
    r"|\b[\w-]+\.(?:com|org|net|io|me|example)\b"
)
ADMIN_RIGHTS = (
    "can_be_edited is_anonymous can_manage_chat can_delete_messages can_manage_video_chats can_restrict_members "
    "can_promote_members can_change_info can_invite_users can_post_stories can_edit_stories can_delete_stories "
    "can_send_welcome_messages"
)
GIFTS = "unlimited_gifts limited_gifts unique_gifts premium_subscription gifts_from_channels"
ANSWER_SECONDS = 15


@dataclass
class Seen(world.Seen):
    topic: int = 0


class Refused(Exception):
    def __init__(self, status, description, **parameters):
        self.body = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.body["parameters"] = parameters


class StandIn(Chats):
    def __init__(self):
        super().__init__()
        self._sent = defaultdict(list)
        self.app = web.Application(client_max_size=50 << 20)
        self.app.router.add_post("/bot{token}/{method}", self._serve)

    async def _serve(self, request):
        if self.is_down:
            raise web.HTTPBadGateway
        try:
            if request.match_info["token"] != self.token:
                raise Refused(401, "Unauthorized")
            if not (method := getattr(self, f"do_{request.match_info['method'].lower()}", None)):
                raise Refused(404, "Not Found")
            result = await method(await request.post(), request)
            await self.reachable.wait()
            return web.json_response({"ok": True, "result": result})
        except Refused as refusal:
            return web.json_response(refusal.body, status=refusal.body["error_code"])

    def _breach(self, status, description, **parameters):
        self.breaches.append(description)
        return Refused(status, description, **parameters)

    async def do_getme(self, form, request):
        return self.bot.user | {"can_join_groups": True, "can_read_all_group_messages": not self.privacy_mode}

    async def do_getwebhookinfo(self, form, request):
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": len(self.updates)}

    async def do_setmycommands(self, form, request):
        self.menu = [each["command"] for each in json.loads(form["commands"])]
        if not all(re.fullmatch("[a-z0-9_]{1,32}", command) for command in self.menu):
            raise self._breach(400, "Bad Request: BOT_COMMAND_INVALID")
        return True

    async def do_getupdates(self, form, request):
        if self.webhook:
            raise Refused(409, "Conflict: can't use getUpdates method while webhook is active")
        offset, seconds = int(form.get("offset", 0)), int(form.get("timeout", 0))
        self.updates = self.updates[offset:] if offset < 0 else [u for u in self.updates if u["update_id"] >= offset]
        if seconds and not self.updates:
            self.long_poll = request
            self._arrived.set()
            self._arrived = arrived = asyncio.Event()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(arrived.wait(), seconds)
            if self.long_poll is not request:
                raise Refused(409, "Conflict: terminated by other getUpdates request")
        for update in self.updates[:100]:
            if (query := update.get("callback_query", {}).get("id")) in self.unanswered and not self.unanswered[query]:
                self.unanswered[query] = asyncio.get_running_loop().call_later(
                    ANSWER_SECONDS, self.breaches.append, "a callback query went unanswered"
                )
        return self.updates[:100]

    async def do_answercallbackquery(self, form, request):
        if not (timer := self.unanswered.pop(form["callback_query_id"], None)):
            raise Refused(400, "Bad Request: query is too old and response timeout expired or query ID is invalid")
        timer.cancel()
        return True

    def _group(self, form):
        chat = int(form["chat_id"])
        if new := self.upgraded.get(chat):
            raise Refused(400, "Bad Request: group chat was upgraded to a supergroup chat", migrate_to_chat_id=new)
        if not (group := self.groups.get(chat)):
            raise Refused(400, "Bad Request: chat not found")
        if self.bot not in group.members:
            raise Refused(403, f"Forbidden: bot was kicked from the {group.type} chat")
        return group

    def _member(self, group, account):
        if account in group.admins:
            return {"status": "administrator", "user": account.user} | dict.fromkeys(ADMIN_RIGHTS.split(), False)
        return {"status": "member", "user": account.user}

    async def do_getchat(self, form, request):
        group = self._group(form)
        looks = {
            "accent_color_id": 0,
            "max_reaction_count": 11,
            "accepted_gift_types": dict.fromkeys(GIFTS.split(), False),
        }
        return group.chat | looks | {"permissions": group.rights}

    async def do_getchatmember(self, form, request):
        group = self._group(form)
        return self._member(group, next(each for each in group.members if each.id == int(form["user_id"])))

    async def do_getchatadministrators(self, form, request):
        group = self._group(form)
        return [self._member(group, admin) for admin in group.admins if not admin.is_bot]

    async def do_sendmessage(self, form, request):
        place, text = self._writable(form, "can_send_messages", "text messages"), form.get("text", "")
        if "parse_mode" in form:
            raise self._breach(400, "Bad Request: the stand-in reads entities alone")
        if not text.strip():
            raise self._breach(400, "Bad Request: message text is empty")
        if len(text) > 4096:
            raise self._breach(400, "Bad Request: message is too long")
        return self._post(place, form, **self._shown(text, json.loads(form.get("entities", "[]"))))

    async def do_sendphoto(self, form, request):
        place = self._writable(form, "can_send_photos", "photos")
        picture = form[form["photo"].removeprefix("attach://")].file.read()
        width, height = int.from_bytes(picture[16:20]), int.from_bytes(picture[20:24])
        if not picture.startswith(b"\x89PNG") or len(picture) > 10 << 20:
            raise self._breach(400, "Bad Request: IMAGE_PROCESS_FAILED")
        if width + height > 10_000 or max(width / height, height / width) > 20:
            raise self._breach(400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
        if len(form.get("caption", "")) > 1024:
            raise self._breach(400, "Bad Request: message caption is too long")
        return self._post(place, form, picture=picture, **self._shown(form.get("caption", ""), []))

    def _writable(self, form, right, what):
        if not (account := self.accounts.get(int(form["chat_id"]))):
            group = self._group(form)
            if not (group.rights[right] or self.bot in group.admins):
                raise Refused(400, f"Bad Request: not enough rights to send {what} to the chat")
            return group
        if account.blocked:
            raise Refused(403, "Forbidden: bot was blocked by the user")
        if not account.started:
            raise Refused(403, "Forbidden: bot can't initiate conversation with a user")
        return account

    def _shown(self, text, entities):
        units, styled, live, code = text.encode("utf-16-le"), [], [], set()
        # Any beyond the hundredth is dropped without a word.
        for entity in entities[:100]:
            start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
            try:
                before, stretch = units[:start].decode("utf-16-le"), units[start:end].decode("utf-16-le")
            except UnicodeDecodeError:
                raise self._breach(400, "Bad Request: entity begins or ends in the middle of a UTF-16 symbol") from None
            if end > len(units):
                raise self._breach(400, "Bad Request: entity ends after the end of the text")
            (styled if entity["type"] in ("bold", "italic", "code", "pre") else live).append(_visible(stretch))
            if entity["type"] in ("code", "pre"):
                code.update(range(len(before), len(before) + len(stretch)))
        live += [found[0] for found in LIVE.finditer(text) if code.isdisjoint(range(*found.span()))]
        return {"text": _visible(text).strip(), "styled": styled, "live": live}

    def _post(self, place, form, **shown):
        rows = json.loads(form.get("reply_markup", "{}")).get("inline_keyboard", [])
        keys = [key for row in rows for key in row]
        if len(keys) > 100 or any(len(row) > 8 for row in rows):
            raise self._breach(400, "Bad Request: reply markup is too long")
        if not all(key["text"] and 0 < len(key["callback_data"].encode()) <= 64 for key in keys):
            raise self._breach(400, "Bad Request: BUTTON_DATA_INVALID")
        in_group = isinstance(place, Group)
        shown["topic"] = _topic(place, form) if in_group and place.topics else 0
        self._pace(place)
        message = self.message(place.chat, self.bot, text=shown["text"], **in_topic(shown["topic"]))
        for reader in place.members if in_group else [place]:
            reader.seen.append(Seen("room" if in_group else "private", buttons=[key["text"] for key in keys], **shown))
            reader.keys += [(key["text"], key["callback_data"], message) for key in keys]
        return message

    def _pace(self, place):
        now = time.monotonic()
        if (wait := math.ceil(self._throttled_until - now)) > 0:
            raise Refused(429, f"Too Many Requests: retry after {wait}", retry_after=wait)
        # One a second in a chat, where "short bursts" are let pass; 20 a minute in a group; 30 a second in all.
        windows = [(place.id, 7, 5), (None, 30, 1), *([(place.id, 20, 60)] if isinstance(place, Group) else [])]
        for key, most, seconds in windows:
            if len(recent := [at for at in self._sent[key] if at > now - seconds]) >= most:
                wait = math.ceil(recent[0] + seconds - now)
                raise self._breach(429, f"Too Many Requests: retry after {wait}", retry_after=wait)
        self._sent[place.id].append(now)
        self._sent[None].append(now)


def _topic(group, form):
    topic = int(form.get("message_thread_id", 0))
    if topic not in group.topics:
        raise Refused(400, "Bad Request: message thread not found")
    if not group.topics[topic]:
        raise Refused(400, "Bad Request: TOPIC_CLOSED")
    return topic


def _visible(text):
    return text.replace("\u2060", "")
