"""A stand-in for Discord, written from its documentation: what people do there, and what they are shown."""

import re
import secrets
import time
from dataclasses import dataclass, field

from tests.platforms.discord import markdown
from tests.platforms.discord.gateway import DIRECT_MESSAGES, GUILD_MESSAGES, MESSAGE_CONTENT, Gateway
from tests.platforms.discord.state import (
    DIRECT,
    PRIVATE_THREAD,
    TEXT,
    VIEW_CHANNEL,
    Account,
    Channel,
    Guild,
    message_json,
    snowflake,
)

_CONTENT_INTENT_FLAG = 1 << 19


@dataclass
class Interaction:
    account: Account
    channel: Channel
    # Whether the bot was connected, and so could have answered in time.
    delivered: bool
    at: float = field(default_factory=time.monotonic)
    acknowledged: bool = False
    ephemeral: bool = False
    answered: bool = False


class StandIn:
    def __init__(self):
        self.token = secrets.token_hex(16)
        self.address = self.gateway_address = ""
        self.breaches = []
        self.accounts, self.guilds, self.channels, self.interactions = {}, {}, {}, {}
        self.bot = self.account("Rollkeeper", bot=True)
        self.gateway = Gateway(self)
        # What the operator has chosen.
        self.content_intent = self.commands_scope = True
        self.interactions_endpoint = None
        # Until when a channel's messages are refused, by its id or by None for all.
        self.throttled = {}
        # How many more times the opening of a private conversation is refused as too fast.
        self.openings_refused = 0
        self.sessions_left = 1000
        # The documentation does not say whether a thread's creator may change `invitable`.
        self.creator_sets_invitable = True

    @property
    def flags(self):
        return _CONTENT_INTENT_FLAG if self.content_intent else 0

    def account(self, name, **facts):
        account = Account(name, **facts)
        return self.accounts.setdefault(account.id, account)

    def guild(self):
        guild = Guild(members={self.bot.id: []})
        return self.guilds.setdefault(guild.id, guild)

    def channel(self, guild, kind=TEXT, **facts):
        channel = Channel(kind, guild, **facts)
        return self.channels.setdefault(channel.id, channel)

    def direct(self, account):
        known = (each for each in self.channels.values() if each.type == DIRECT and account in each.members)
        return next(known, None) or self.channel(None, DIRECT, members=[account])

    def say(self, account, channel, content, **more):
        message = message_json(channel, account, content, self._mentioned(content), **more)
        channel.messages.append(message)
        event = dict(message)
        if guild := channel.guild:
            mentions = [each.json() | {"member": guild.member_json(each)} for each in self._mentioned(content)]
            event |= {"guild_id": guild.id, "member": guild.member_json(account), "mentions": mentions}
        for session in self.gateway.sessions.values():
            if session.intents & (GUILD_MESSAGES if guild else DIRECT_MESSAGES) and channel.allows(VIEW_CHANNEL):
                session.dispatch("MESSAGE_CREATE", self.as_read(channel, event, session.intents & MESSAGE_CONTENT))
        return message

    def as_read(self, channel, message, has_intent):
        concerned = [message["author"]["id"], *(each["id"] for each in message["mentions"])]
        return message if has_intent or not channel.guild or self.bot.id in concerned else message | {"content": ""}

    def show(self, channel, message, picture, *, only=None):
        """One of the bot's messages."""
        where = "private" if only else {TEXT: "room", DIRECT: "private", PRIVATE_THREAD: "team"}[channel.type]
        readers = [self.accounts[each] for each in channel.guild.members] if where == "room" else channel.members
        for reader in [only] if only else readers:
            seen = markdown.read(message["content"], where)
            seen.buttons = [button["label"] for row in message["components"] for button in row["components"]]
            seen.picture = picture
            reader.seen.append(seen)
            reader.shown.append((channel, message))

    def use_command(self, account, channel, name, words=""):
        """As the client would allow it."""
        command = channel.guild.commands[name]
        options = command["options"]
        assert options if words else not any(each["required"] for each in options)
        data = {"id": command["id"], "name": name, "type": 1}
        if words:
            data["options"] = [{"type": 3, "name": options[0]["name"], "value": words}]
        if named := self._mentioned(words):
            members = {each.id: channel.guild.member_json(each) for each in named}
            data["resolved"] = {"users": {each.id: each.json() for each in named}, "members": members}
        self._interact(account, channel, type=2, data=data)

    def press(self, account, label):
        for channel, message in reversed(account.shown):
            for button in (button for row in message["components"] for button in row["components"]):
                if button["label"] == label:
                    data = {"component_type": 2, "custom_id": button["custom_id"]}
                    return self._interact(account, channel, type=3, data=data, message=message)
        raise AssertionError(f"no button is labelled {label!r}")

    def _interact(self, account, channel, **more):
        token = secrets.token_hex(16)
        self.interactions[token] = Interaction(account, channel, delivered=bool(self.gateway.connections()))
        who = {"user": account.json()}
        if guild := channel.guild:
            who = {"guild_id": guild.id, "member": guild.member_json(account) | who}
        event = {"id": snowflake(), "application_id": self.bot.id, "token": token, "version": 1}
        place = {"channel_id": channel.id, "channel": channel.json(self.bot), "attachment_size_limit": 10 * 2**20}
        self.gateway.dispatch("INTERACTION_CREATE", event | who | place | more)

    def _mentioned(self, content):
        return [self.accounts[each] for each in re.findall(r"<@!?(\d+)>", content) if each in self.accounts]
