"""A forum's members, topics and posts, and the rules that Discourse applies to a new post."""

import re
import time
from dataclasses import dataclass, field
from itertools import count

from tests.platforms.discourse.cooking import cook

# Shared, so that no two forums of a run have the same account.
_user_ids = count(1)


@dataclass(frozen=True)
class Site:
    """Discourse's settings, with its defaults. For the rates and counts, 0 is no limit."""

    version: str = "2026.1.0"
    lazy_load_categories: bool = False
    max_admin_api_reqs_per_minute: int = 60
    rate_limit_create_post: int = 5
    rate_limit_new_user_create_post: int = 30
    max_replies_in_first_day: int = 10
    # Admins, moderators and trust level 1.
    personal_message_enabled_groups: str = "1|2|11"
    unique_posts_mins: int = 5
    max_consecutive_replies: int = 3
    min_post_length: int = 20
    min_personal_message_post_length: int = 10
    max_post_length: int = 32_000
    max_mentions_per_post: int = 10
    max_allowed_message_recipients: int = 30
    auto_close_messages_post_count: int = 500
    authorized_extensions: str = "jpg|jpeg|png|gif"


class Invalid(Exception):
    pass


class Repeated(Invalid):
    pass


class TooSoon(Exception):
    def __init__(self, seconds):
        self.seconds = seconds


@dataclass(eq=False)
class Member:
    username: str
    moderator: bool = False
    admin: bool = False
    trust_level: int = 1
    groups: list[str] = field(default_factory=list)
    allows_messages: bool = True
    id: int = field(default_factory=lambda: next(_user_ids))

    @property
    def staff(self):
        return self.moderator or self.admin


@dataclass(eq=False)
class Category:
    id: int
    slug: str
    # What the bot's groups may do: "create", "reply" or nothing. Moderators get no more than that.
    grants: str = "create"
    parent: "Category | None" = None


@dataclass(eq=False)
class Topic:
    id: int
    title: str
    # None for a personal message.
    category: Category | None
    allowed: list[Member] = field(default_factory=list)
    allowed_groups: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    closed: bool = False
    posts: list["Post"] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Post:
    id: int
    topic: Topic
    number: int
    author: Member
    # Oldest first.
    versions: list[str]
    reply_to: int | None
    at: float = field(default_factory=time.time)
    updated_at: float = 0
    via_email: bool = False
    deleted: bool = False

    def edit_within_grace(self, raw):
        """In a post's first five minutes, an edit makes no new version."""
        self.versions[-1], self.updated_at = raw, time.time()


class Forum:
    def __init__(self, site):
        self.site = site
        self.members, self.posts, self.topics = [], [], {}
        self.categories = [Category(4, "general"), Category(5, "games")]
        self.watchers = []

    def register(self, name, **traits):
        self.members.append(member := Member(self.free_username(name), **traits))
        return member

    def free_username(self, name):
        name = re.sub(r"([_.-])[_.-]+", r"\1", re.sub(r"[^\w.-]", "", name, flags=re.ASCII)).strip("_.-")[:20]
        assert not self.named(name)
        return name

    def named(self, username):
        return next((each for each in self.members if each.username.lower() == username.lower()), None)

    def can_see(self, member, topic):
        if topic.category:
            return bool(topic.category.grants)
        return member.admin or member in topic.allowed or bool({*member.groups} & {*topic.allowed_groups})

    def begin(self, author, title, raw, *, category=None, recipients=(), tags=()):
        if not (15 if category else 2) <= len(title.strip()) <= 255:
            raise Invalid("Title is too short or too long")
        if category and any(each.category and each.title.lower() == title.lower() for each in self.topics.values()):
            raise Invalid("This title has already been used by another topic.")
        if not category and (not recipients or None in recipients):
            raise Invalid("One of the users you are sending this message to could not be found.")
        groups = self.site.personal_message_enabled_groups.split("|")
        if not (category or author.staff or any(str(10 + level) in groups for level in range(author.trust_level + 1))):
            raise Invalid("Sorry, you cannot send a personal message to that user.")
        if not author.staff and len(recipients) > self.site.max_allowed_message_recipients:
            raise Invalid("Sorry, you can only send a message to a maximum of 30 recipients.")
        allowed = [] if category else [author, *recipients]
        topic = Topic(len(self.topics) + 1, title, category, allowed, tags=list(tags))
        self._validate(author, topic, raw)
        self.topics[topic.id] = topic
        return self._add(author, topic, raw, None)

    def reply(self, author, topic, raw, reply_to=None):
        if not self.can_see(author, topic) or (topic.closed and not author.staff and author.trust_level < 4):
            raise Invalid("Something has gone wrong. Perhaps this topic was closed or deleted?")
        self._validate(author, topic, raw)
        return self._add(author, topic, raw, reply_to)

    def merge(self, topic, into):
        """Replies move. The first post stays, and is copied under a new id with its old time."""
        first, *replies = topic.posts
        self._add(first.author, into, first.versions[-1], None).at = first.at
        for post in replies:
            into.posts.append(post)
            post.topic, post.number = into, len(into.posts)
        topic.posts, topic.closed = [first], True

    def _add(self, author, topic, raw, reply_to):
        post = Post(len(self.posts) + 1, topic, len(topic.posts) + 1, author, [raw.rstrip()], reply_to)
        self.posts.append(post)
        topic.posts.append(post)
        topic.closed |= not topic.category and 0 < self.site.auto_close_messages_post_count <= post.number
        for watcher in self.watchers:
            watcher(post)
        return post

    def is_long_enough(self, raw, *, private):
        counted = re.sub(r":\w+:|\.{2,}|,{2,}", "X", re.sub("<!--.*?-->", "", raw)).strip()
        return len(counted) >= (self.site.min_personal_message_post_length if private else self.site.min_post_length)

    def _validate(self, author, topic, raw):
        if not self.is_long_enough(raw, private=not topic.category) or len(raw) > self.site.max_post_length:
            raise Invalid("Body is too short or too long")
        if raw == raw.upper() != raw.lower() or len(set(raw.encode())) < (7 if topic.category else 3):
            raise Invalid("Body seems unclear, is it a complete sentence?")
        # Trust level 4 is spared none of the rest.
        if not author.staff:
            self._validate_member(author, topic, raw)

    def _validate_member(self, author, topic, raw):
        site, now, own = self.site, time.time(), [post for post in self.posts if post.author is author]
        pause = site.rate_limit_create_post if author.trust_level else site.rate_limit_new_user_create_post
        if own and (wait := own[-1].at + pause - now) > 0:
            raise TooSoon(wait)
        # Trust level 0 never leaves its first day. Members of level 1 are taken to have left theirs.
        if not author.trust_level and topic.posts and sum(p.number > 1 for p in own) >= site.max_replies_in_first_day:
            raise Invalid("You've reached the maximum number of replies a new user can create on their first day.")
        if not topic.category and not all(each.allows_messages for each in topic.allowed if each is not author):
            raise Invalid("Sorry, that user is not accepting messages at the moment.")
        if sum(each.startswith("@") for each in cook(raw).live) > site.max_mentions_per_post:
            raise Invalid("Sorry, you can only mention 10 users in a post.")
        if any(post.versions[0] == raw and now - post.at < 60 * site.unique_posts_mins for post in own):
            raise Repeated("Body is too similar to what you recently posted")
        most = site.max_consecutive_replies
        authors = [post.author for post in topic.posts]
        if most and topic.category and authors[-most:] == [author] * most and authors[0] is not author:
            raise Invalid("No more than 3 consecutive replies are allowed.")
