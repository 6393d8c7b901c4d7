"""The stand-in's people, channels and messages, and their shapes in the API."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

ADMINISTRATOR, MANAGE_GUILD, VIEW_CHANNEL, SEND_MESSAGES = 1 << 3, 1 << 5, 1 << 10, 1 << 11
ATTACH_FILES, READ_HISTORY, CREATE_PRIVATE_THREADS, SEND_IN_THREADS = 1 << 15, 1 << 16, 1 << 36, 1 << 38
USUAL = VIEW_CHANNEL | SEND_MESSAGES | ATTACH_FILES | READ_HISTORY | CREATE_PRIVATE_THREADS | SEND_IN_THREADS
MANAGE_THREADS = 1 << 34
TEXT, DIRECT, PRIVATE_THREAD = 0, 1, 12

_EPOCH_MS = 1_420_070_400_000
_last_id = 0


def snowflake():
    global _last_id
    _last_id = max(_last_id + 1, (int(time.time() * 1000) - _EPOCH_MS) << 22)
    return str(_last_id)


def timestamp():
    return datetime.now(UTC).isoformat()


@dataclass(eq=False)
class Account:
    name: str
    bot: bool = False
    id: str = field(default_factory=snowflake)
    # The error that the bot gets for a private message, if any.
    refusal: int = 0
    seen: list = field(default_factory=list)
    # Each of the bot's messages that they were shown, with its channel.
    shown: list = field(default_factory=list)

    def json(self):
        names = {"username": f"user{self.id[-9:]}", "global_name": self.name, "discriminator": "0"}
        return {"id": self.id, "avatar": None, "bot": self.bot, **names}


@dataclass(eq=False)
class Guild:
    id: str = field(default_factory=snowflake)
    # By id: each role's name and permissions, and each member's roles and nickname.
    roles: dict = field(default_factory=dict)
    members: dict = field(default_factory=dict)
    nicknames: dict = field(default_factory=dict)
    commands: dict = field(default_factory=dict)

    def role(self, name, permissions=0):
        self.roles[role := snowflake()] = (name, permissions)
        return role

    def member_json(self, account):
        facts = {"roles": self.members[account.id], "nick": self.nicknames.get(account.id)}
        return {"joined_at": timestamp(), "flags": 0, "deaf": False, "mute": False, **facts}

    def json(self):
        roles = {self.id: ("@everyone", USUAL), **self.roles}
        listed = [{"id": role, "name": name, "permissions": str(allowed)} for role, (name, allowed) in roles.items()]
        return {"id": self.id, "name": "Dice Club", "owner_id": "1", "roles": listed}


@dataclass(eq=False)
class Channel:
    type: int
    guild: Guild | None = None
    name: str = "games"
    id: str = field(default_factory=snowflake)
    parent: "Channel | None" = None
    # Of a thread or a private conversation, besides the bot.
    members: list = field(default_factory=list)
    # The permissions that the bot is denied here.
    denied: int = 0
    archived: bool = False
    invitable: bool = True
    messages: list = field(default_factory=list)

    def allows(self, permissions):
        return not (self.parent or self).denied & permissions

    def json(self, bot):
        last = self.messages[-1]["id"] if self.messages else None
        common = {"id": self.id, "type": self.type, "last_message_id": last}
        if not self.guild:
            return common | {"recipients": [each.json() for each in self.members]}
        common |= {"guild_id": self.guild.id, "name": self.name}
        if not self.parent:
            overwrite = {"id": bot.id, "type": 1, "allow": "0", "deny": str(self.denied)}
            return common | {"position": 0, "permission_overwrites": [overwrite]}
        state = {"archived": self.archived, "invitable": self.invitable, "locked": False}
        return common | {
            "parent_id": self.parent.id,
            "owner_id": bot.id,
            "message_count": len(self.messages),
            "member_count": len(self.members) + 1,
            "thread_metadata": state | {"auto_archive_duration": 1440, "archive_timestamp": timestamp()},
        }


def message_json(channel, author, content, mentions=(), **more):
    return {
        "id": snowflake(),
        "type": 0,
        "channel_id": channel.id,
        "author": author.json(),
        "content": content,
        "timestamp": timestamp(),
        "edited_timestamp": None,
        "mentions": [each.json() for each in mentions],
        "mention_roles": [],
        "mention_everyone": False,
        "attachments": [],
        "embeds": [],
        "pinned": False,
        "tts": False,
        **more,
    }
