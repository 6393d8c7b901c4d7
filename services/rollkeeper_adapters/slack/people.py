"""Looking up accounts, since events give only their ids."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from cachetools import TTLCache
from slack_sdk.web.async_client import AsyncWebClient

from rollkeeper_adapters.kit import SlowDown, Undeliverable
from rollkeeper_adapters.slack.api import ask, translated
from rollkeeper_adapters.slack.markup import Json

# Slack announces each change. These are for an announcement that was missed.
PERSON_SECONDS: Final = 3600
GROUP_SECONDS: Final = 300


class Person(NamedTuple):
    name: str
    staff: bool = False
    bot: bool = False


class People:
    def __init__(self, web: AsyncWebClient, workspace: str) -> None:
        self._web = web
        self._workspace = workspace
        self._known: TTLCache[str, Person] = TTLCache(10_000, PERSON_SECONDS)
        self._groups: TTLCache[str, list[Json]] = TTLCache(1, GROUP_SECONDS)

    def changed(self, account: str) -> None:
        self._known.pop(account, None)

    def groups_changed(self) -> None:
        self._groups.clear()

    async def find(self, account: str) -> Person:
        if not (person := self._known.get(account)):
            try:
                person = self._read((await ask(self._web, "users.info", user=account))["user"])
            except Undeliverable:
                person = Person(account)
            self._known[account] = person
        return person

    async def roles(self, account: str) -> Sequence[str]:
        """Return the handles of an account's user groups, which only paid plans have."""
        if (groups := self._groups.get(self._workspace)) is None:
            try:
                with translated():
                    groups = (await self._web.usergroups_list(include_users=True))["usergroups"]
            except Undeliverable:
                groups = []
            except SlowDown:
                return ()
            self._groups[self._workspace] = groups
        return [group["handle"] for group in groups if account in group.get("users", ())]

    def _read(self, user: Json) -> Person:
        profile = user.get("profile", {})
        # In a shared channel, a visitor may be an admin of a workspace of their own.
        ours = user.get("team_id") == self._workspace
        return Person(
            name=profile.get("display_name") or profile.get("real_name") or user.get("name") or user["id"],
            staff=ours and bool(user.get("is_admin") or user.get("is_owner")),
            bot=bool(user.get("is_bot")) or user["id"] == "USLACKBOT",
        )
