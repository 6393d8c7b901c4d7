"""The part of Discourse's HTTP API that a bot needs, written from its API docs and its controllers."""

import hashlib
import math
import struct
import time
from datetime import UTC, datetime

from aiohttp import web

from tests.platforms.discourse.forum import Invalid, TooSoon

_PAGE = 50
_LARGEST_IMAGE = 4096 * 1024


def _error(status, kind, words, **more):
    return web.json_response({"errors": [words], "error_type": kind, **more}, status=status)


def _forbidden():
    return _error(403, "invalid_access", "You are not permitted to view the requested resource.")


def _not_found():
    return _error(404, "not_found", "The requested URL or resource could not be found.")


def _too_fast(seconds):
    wait = math.ceil(seconds)
    response = _error(429, "rate_limit", "You've performed this action too many times.", extras={"wait_seconds": wait})
    response.headers.update({"Retry-After": str(wait), "Discourse-Rate-Limit-Error-Code": "admin_api_key_rate_limit"})
    return response


def _basic(member):
    return {"id": member.id, "username": member.username}


def _ranks(member):
    return {name: getattr(member, name) for name in ("admin", "moderator", "staff", "trust_level")}


def _time(at):
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _category(category):
    return {"id": category.id, "slug": category.slug, "permission": 1 if category.grants == "create" else None}


def _post(post, version=None):
    return _ranks(post.author) | {
        "id": post.id,
        "user_id": post.author.id,
        "username": post.author.username,
        "created_at": _time(post.at),
        "updated_at": _time(post.updated_at or post.at),
        **({"via_email": True} if post.via_email else {}),
        "raw": post.versions[(version or len(post.versions)) - 1],
        "version": len(post.versions),
        "post_number": post.number,
        "post_type": 1,
        "hidden": False,
        "user_deleted": False,
        "topic_id": post.topic.id,
        "topic_title": post.topic.title,
        "category_id": post.topic.category and post.topic.category.id,
    }


class Server:
    def __init__(self, forum, bot, key):
        self.forum, self.bot, self.key = forum, bot, key
        self.breaches, self.uploads, self.requests = [], {}, []
        self.polls = 0
        self.minute = 60
        self.throttled_until = self.down_until = 0
        # So many posts are made, and answered with a proxy's error.
        self.answers_to_lose = 0
        # An API request that is repeated within this time gets the first one's answer, and posts nothing.
        self.memo_seconds = 120
        self._memos = {}
        self._told_to_wait = (0, 0)
        self.app = web.Application(middlewares=[self._gate], client_max_size=10 * 2**20)
        self.app.add_routes(
            [
                web.get("/session/current.json", self._current),
                web.get("/site.json", self._site),
                web.get("/about.json", self._about),
                web.get(r"/c/{id:\d+}/show.json", self._show_category),
                web.get("/c/{path:.+}/find_by_slug.json", self._find_category),
                web.get("/site/settings.json", self._settings),
                web.get("/posts.json", self._latest),
                web.get("/private-posts.json", self._latest),
                web.get(r"/posts/{id:\d+}.json", self._show_post),
                web.post("/posts.json", self._create),
                web.post("/uploads.json", self._upload),
                web.get(r"/t/{id:\d+}.json", self._show_topic),
                web.put(r"/t/{id:\d+}/status.json", self._status),
                web.get("/u/{username}.json", self._user),
                web.get(r"/admin/users/{id:\d+}.json", self._admin_user),
            ]
        )

    @web.middleware
    async def _gate(self, request, handler):
        now = time.monotonic()
        if now < self.down_until:
            return web.Response(status=502, text="Bad Gateway")
        if (request.headers.get("Api-Key"), request.headers.get("Api-Username")) != (self.key, self.bot.username):
            return _forbidden()
        # A request may have been on its way already.
        if self._told_to_wait[0] + 2 < now < self._told_to_wait[1]:
            self.breaches.append("ignored Retry-After")
        recent = [at for at in self.requests if at > now - self.minute]
        if 0 < self.forum.site.max_admin_api_reqs_per_minute <= len(recent):
            self.breaches.append("too many requests in a minute")
            return _too_fast(recent[0] + self.minute - now)
        if now < self.throttled_until and request.method == "POST":
            self._told_to_wait = (now, self.throttled_until)
            return _too_fast(self.throttled_until - now)
        self.requests.append(now)
        return await handler(request)

    async def _current(self, _):
        return web.json_response({"current_user": _basic(self.bot) | _ranks(self.bot)})

    async def _site(self, _):
        # Loading lazily, it has only those of the sidebar.
        listed = self.forum.categories[:1] if self.forum.site.lazy_load_categories else self.forum.categories
        return web.json_response({"categories": [_category(each) for each in listed if each.grants]})

    async def _about(self, _):
        return web.json_response({"about": {"version": self.forum.site.version}})

    async def _show_category(self, request):
        return self._one_category(lambda each: each.id == int(request.match_info["id"]))

    async def _find_category(self, request):
        path = request.match_info["path"].lower()
        return self._one_category(lambda each: path == (f"{each.parent.slug}/" if each.parent else "") + each.slug)

    def _one_category(self, matches):
        found = next((each for each in self.forum.categories if each.grants and matches(each)), None)
        return web.json_response({"category": _category(found)}) if found else _not_found()

    async def _settings(self, _):
        names = ("max_post_length", "authorized_extensions", "personal_message_enabled_groups")
        return web.json_response({name: getattr(self.forum.site, name) for name in names})

    async def _latest(self, request):
        self.polls += 1
        private, before = "private" in request.path, float(request.query.get("before", "inf"))
        posts = [
            post
            for post in reversed(self.forum.posts)
            if post.id < before and private != bool(post.topic.category) and self.forum.can_see(self.bot, post.topic)
            if not post.deleted
        ]
        return web.json_response({"private_posts" if private else "latest_posts": list(map(_post, posts[:_PAGE]))})

    async def _show_post(self, request):
        post = self.forum.posts[int(request.match_info["id"]) - 1]
        return web.json_response(_post(post, int(request.query.get("version", 0))))

    async def _create(self, request):
        fields = await request.json()
        signature = repr(sorted(fields.items()))
        if self._memos.get(signature, (-math.inf,))[0] + self.memo_seconds < time.monotonic():
            try:
                post = self._new_post(fields)
            except TooSoon as early:
                self.breaches.append("posted too soon")
                return _too_fast(early.seconds)
            except Invalid as invalid:
                self.breaches.append(str(invalid))
                return web.json_response({"action": "create_post", "errors": [str(invalid)]}, status=422)
            if not post:
                return _forbidden()
            self._memos[signature] = (time.monotonic(), post)
        if self.answers_to_lose:
            self.answers_to_lose -= 1
            return web.Response(status=504, text="Gateway Time-out")
        return web.json_response(_post(self._memos[signature][1]))

    def _new_post(self, fields):
        forum, raw = self.forum, fields["raw"]
        if "topic_id" in fields:
            return forum.reply(self.bot, forum.topics[fields["topic_id"]], raw, fields.get("reply_to_post_number"))
        if fields.get("archetype") == "private_message":
            recipients = [forum.named(name) for name in fields["target_recipients"].split(",")]
            return forum.begin(self.bot, fields["title"], raw, recipients=recipients)
        (category,) = (each for each in forum.categories if each.id == fields["category"])
        return forum.begin(self.bot, fields["title"], raw, category=category) if category.grants == "create" else None

    async def _upload(self, request):
        form = await request.post()
        with form["file"].file as file:
            content = file.read()
        if form["file"].filename.rpartition(".")[2] not in self.forum.site.authorized_extensions.split("|"):
            return web.json_response({"errors": ["Sorry, that file is not authorized."]}, status=422)
        if len(content) > _LARGEST_IMAGE or form.get("upload_type") != "composer":
            self.breaches.append("a bad upload")
            return web.json_response({"errors": ["Sorry, that image is too big."]}, status=422)
        short_url = f"upload://{hashlib.sha256(content).hexdigest()[:27]}.png"
        self.uploads[short_url] = content
        width, height = struct.unpack(">II", content[16:24])
        return web.json_response({"short_url": short_url, "width": width, "height": height})

    async def _show_topic(self, request):
        if not (topic := self.forum.topics.get(int(request.match_info["id"]))):
            return _not_found()
        if not self.forum.can_see(self.bot, topic):
            return _forbidden()
        readers = {
            "allowed_users": list(map(_basic, topic.allowed)),
            "allowed_groups": [{"name": name} for name in topic.allowed_groups],
        }
        view = {
            "id": topic.id,
            "title": topic.title,
            "archetype": "regular" if topic.category else "private_message",
            "category_id": topic.category and topic.category.id,
            "closed": topic.closed,
            "posts_count": len(topic.posts),
            "archived": False,
            "tags": [{"id": number, "name": tag, "slug": tag} for number, tag in enumerate(topic.tags, 1)],
            "details": {} if topic.category else readers,
        }
        return web.json_response(view)

    async def _status(self, request):
        fields = await request.json()
        if not self.bot.staff:
            return _forbidden()
        setattr(self.forum.topics[int(request.match_info["id"])], fields["status"], fields["enabled"] == "true")
        return web.json_response({"success": "OK"})

    async def _user(self, request):
        member = self.forum.named(request.match_info["username"])
        return web.json_response({"user": _basic(member)}) if member else _not_found()

    async def _admin_user(self, request):
        member = next((each for each in self.forum.members if each.id == int(request.match_info["id"])), None)
        if not member or not self.bot.staff:
            return _not_found()
        groups = [{"name": name, "automatic": False} for name in member.groups]
        groups += [{"name": f"trust_level_{level}", "automatic": True} for level in range(member.trust_level + 1)]
        return web.json_response(_basic(member) | _ranks(member) | {"groups": groups})
