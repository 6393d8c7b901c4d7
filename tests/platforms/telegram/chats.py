"""The stand-in's people and groups, and the updates that their doings leave for the bot."""

import asyncio
import itertools
import re
import secrets
import time
from dataclasses import dataclass, field

RIGHTS = ("can_send_messages", "can_send_photos")
_ids = itertools.count(5_000_000_001)


@dataclass
class Account:
    name: str
    id: int = field(default_factory=lambda: next(_ids))
    is_bot: bool = False
    started: bool = True
    blocked: bool = False
    seen: list = field(default_factory=list)
    # Each button's label, data and message.
    keys: list = field(default_factory=list)

    @property
    def username(self):
        return f"u{self.id}bot" if self.is_bot else f"u{self.id}"

    @property
    def user(self):
        return {"id": self.id, "is_bot": self.is_bot, "first_name": self.name, "username": self.username}

    @property
    def chat(self):
        return {"id": self.id, "type": "private", "first_name": self.name}


@dataclass
class Group:
    id: int = field(default_factory=lambda: -next(_ids))
    type: str = "group"
    members: list = field(default_factory=list)
    admins: list = field(default_factory=list)
    rights: dict = field(default_factory=lambda: dict.fromkeys(RIGHTS, True))
    # Whether each topic is open, by its id. General is 0.
    topics: dict = field(default_factory=dict)

    @property
    def chat(self):
        return {"id": self.id, "type": self.type, "title": "Games"} | ({"is_forum": True} if self.topics else {})


class Chats:
    def __init__(self):
        self.bot = Account("Rollkeeper", is_bot=True)
        self.token = f"{self.bot.id}:{secrets.token_urlsafe(26)}"
        self.privacy_mode = False
        self.webhook = ""
        self.menu = []
        self.accounts = {}
        self.groups = {}
        self.upgraded = {}
        self.breaches = []
        self.is_down = False
        # Cleared, nothing is answered and no connection closes, as when a route is lost.
        self.reachable = asyncio.Event()
        self.reachable.set()
        self.updates = []
        # When each press was handed over, or None until then.
        self.unanswered = {}
        self._throttled_until = 0
        self.long_poll = None
        self._numbers = itertools.count(700_000)
        self._arrived = asyncio.Event()

    def new_group(self):
        group = Group(members=[self.bot])
        self.groups[group.id] = group
        return group

    def upgrade(self, group, by):
        """Gives the group a new id, as making it public or large does."""
        old, new = group.id, -1_000_000_000_000 - next(_ids)
        self.tell(message=self.message(group.chat, by, migrate_to_chat_id=new))
        group.id, group.type = new, "supergroup"
        self.groups[new], self.upgraded[old] = self.groups.pop(old), new
        self.tell(message=self.message(group.chat, by, migrate_from_chat_id=old))

    def message(self, chat, sender, **content):
        return {
            "message_id": next(self._numbers),
            "date": int(time.time()),
            "chat": chat,
            "from": sender.user,
        } | content

    def tell(self, **update):
        self.updates.append({"update_id": next(self._numbers), **update})
        self._arrived.set()

    def say(self, place, sender, text, topic=0, **extra):
        text = text.replace("\r", "")
        if isinstance(place, Group) and self.bot not in place.members:
            return
        hidden = isinstance(place, Group) and self.privacy_mode and self.bot not in place.admins
        if hidden and not re.match(rf"/\w+@{self.bot.username}\b", text, re.IGNORECASE):
            return
        mentions = [
            {"type": "mention", "offset": _units(text[: found.start()]), "length": len(found[0])}
            for found in re.finditer(r"(?<!\w)@[A-Za-z0-9_]{2,32}\b", text)
        ]
        self.tell(
            message=self.message(place.chat, sender, text=text, **{"entities": mentions} | in_topic(topic) | extra)
        )

    def press(self, sender, data, message):
        query = str(next(_ids))
        self.unanswered[query] = None
        self.tell(
            callback_query={"id": query, "from": sender.user, "chat_instance": "1", "data": data, "message": message}
        )

    def throttle(self, seconds):
        self._throttled_until = time.monotonic() + seconds

    def cut_off(self):
        if self.long_poll and self.long_poll.transport:
            self.long_poll.transport.abort()
        self.long_poll = None


def in_topic(topic):
    return {"message_thread_id": topic, "is_topic_message": True} if topic else {}


def _units(text):
    return len(text.encode("utf-16-le")) // 2
