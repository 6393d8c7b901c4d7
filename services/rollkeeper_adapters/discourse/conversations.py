"""Personal messages: a conversation with each player, and a group message for each team."""

import contextlib
import secrets
from collections.abc import Collection, Sequence
from typing import Final, NamedTuple

from rollkeeper_adapters.discourse.api import Api, ForumError
from rollkeeper_adapters.discourse.sent import SentPosts
from rollkeeper_adapters.discourse.topics import LONGEST_TITLE, address_of, topic_at
from rollkeeper_adapters.kit import PRIVATE_MESSAGES_CLOSED, Notes, TeamChannels, Undeliverable

MOST_RECIPIENTS: Final = 30
_TITLE: Final = "Your games and orders"
# The forum closes a conversation at 500 posts. If the last were a prompt, a newcomer would have nowhere to answer it.
_MOST_POSTS: Final = 498
_ADVICE: Final = (
    "Reply here. If the forum finds a reply too short or too like your last, give the command its prefix, "
    "and add some words on another line. A new member gets only 10 replies a day: ask a moderator for trust level 2."
)


class Participants(NamedTuple):
    """Who can read a conversation, besides the bot."""

    accounts: frozenset[str]
    has_groups: bool
    # A moderator can still post there, but nobody could answer.
    closed: bool
    full: bool = False

    def is_within(self, accounts: Collection[str]) -> bool:
        return not self.has_groups and self.accounts <= set(accounts)


class Conversations(TeamChannels):
    def __init__(self, api: Api, notes: Notes, sent: SentPosts) -> None:
        self._api = api
        self._notes = notes
        self._sent = sent
        self.bot = ""

    async def audience(self, topic: int) -> Participants | None:
        """Fetch who can read a conversation now, or return None unless the bot was invited by name."""
        view = await self._api.find(f"/t/{topic}.json")
        if not view or view["archetype"] != "private_message":
            return None
        accounts = frozenset(str(user["id"]) for user in view["details"].get("allowed_users", ()))
        has_groups, closed = bool(view["details"].get("allowed_groups")), view["closed"] or view["archived"]
        full = view["posts_count"] >= _MOST_POSTS
        return Participants(accounts - {self.bot}, has_groups, closed, full) if self.bot in accounts else None

    async def adopt(self, account: str, topic: int) -> None:
        if self._notes.get(f"conversation/{account}") != str(topic):
            await self._notes.put(f"conversation/{account}", str(topic), accounts=[account])

    async def tell(self, account: str, key: str, raw: str) -> None:
        topic = int(self._notes.get(f"conversation/{account}") or 0)
        if topic and await self.audience(topic) == Participants(frozenset([account]), has_groups=False, closed=False):
            await self._sent.once(key, raw, topic_id=topic)
        else:
            await self.adopt(account, await self._begin(_TITLE, [account], key, raw))

    def members(self, topic: int) -> list[str]:
        """Return the team whose conversation this is, or nobody."""
        return self._notes.get(f"team/{topic}").split()

    async def tell_team(self, address: str, key: str, raw: str) -> None:
        if not await self.present(address):
            raise Undeliverable("team_channel_closed")
        await self._sent.once(key, raw, topic_id=topic_at(address))

    async def open(self, title: str, accounts: Sequence[str], room: str) -> str:
        if len(accounts) > MOST_RECIPIENTS:
            raise Undeliverable("team_too_large")
        raw = "Invite nobody else: I stop posting here if an outsider can read it."
        topic = await self._begin(f"Team talk: {title}"[:LONGEST_TITLE], accounts, secrets.token_hex(12), raw)
        await self._notes.put(f"team/{topic}", " ".join(accounts), accounts=accounts)
        return address_of(topic)

    async def present(self, address: str) -> Collection[str]:
        """Return who would read a post: nobody, once the conversation has closed or an outsider can read it."""
        audience = await self.audience(topic := topic_at(address))
        return audience.accounts if audience and not audience.closed and audience.is_within(self.members(topic)) else ()

    async def close(self, address: str) -> None:
        status = {"status": "closed", "enabled": "true"}
        with contextlib.suppress(ForumError):
            await self._api.request("PUT", f"/t/{topic_at(address)}/status.json", json=status)
        await self._notes.put(f"team/{topic_at(address)}", "")

    async def _begin(self, title: str, accounts: Sequence[str], key: str, raw: str) -> int:
        # Messages are addressed by username, and an old one may be somebody else's by now.
        users = [await self._api.find(f"/admin/users/{account}.json") for account in accounts if account.isdecimal()]
        if any(user["trust_level"] == 0 for user in users if user):
            raw += f"\n\n{_ADVICE}"
        if names := ",".join(user["username"] for user in users if user):
            with contextlib.suppress(ForumError):
                return await self._sent.once(
                    key, raw, title=title, archetype="private_message", target_recipients=names
                )
        raise Undeliverable(PRIVATE_MESSAGES_CLOSED)
