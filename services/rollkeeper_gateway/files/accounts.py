"""The accounts that an import names. Only the operator's token sees or names those of every platform."""

import re
from collections.abc import Iterator, Mapping
from importlib.metadata import entry_points
from typing import Final, NamedTuple

from rollkeeper.community.people import WEB
from rollkeeper.messages import echo
from rollkeeper.runtime.turns import paced
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts, adapters
from rollkeeper.store.directory.accounts import Address
from rollkeeper.store.directory.adapters import OPERATOR, Adapter

_TERMINAL: Final = "terminal"
_NUMBERED: Final = ("discord", "discourse", "telegram")


class AccountId(NamedTuple):
    platform: str
    id: str


class Platforms(NamedTuple):
    # For an account that names none, if only one could be meant.
    default: str
    allowed: set[str]

    def account(self, platform: str, written: str) -> AccountId:
        return AccountId(platform := platform or self.default, as_sent(platform, written))

    def mistakes(self, account: AccountId, field: str) -> Iterator[tuple[str, str]]:
        """Yield each mistake with its field. `field` is the one that holds the account's id."""
        platform = account.platform
        if not platform:
            yield field, "This community is on several platforms, or none yet. Say which one the account is on."
        elif platform not in self.allowed:
            cause = f"This token cannot name accounts on {echo(platform)}, only on {', '.join(sorted(self.allowed))}."
            yield "platform", f"{cause} Check the spelling, or first make a token for that platform."
        elif platform in _NUMBERED and not re.fullmatch("[0-9]+", account.id):
            yield field, f"An account on {platform} is a number. Give that."


def as_sent(platform: str, account: str) -> str:
    """Spell an account as its adapter does. Anything filed under another spelling would reach nobody."""
    match platform:
        case "irc":
            return account.encode().lower().decode()
        case "showdown":
            return re.sub("[^a-z0-9]", "", account.lower()) or account
        case "terminal":
            return account.casefold()
    return account


def platform_seen_by(adapter: Adapter) -> str | None:
    """Return the platform whose accounts a token may see, or None for all."""
    return None if adapter.platform == OPERATOR else adapter.platform


async def platforms_for(connection: Connection, adapter: Adapter, community: str) -> Platforms:
    if adapter.platform != OPERATOR:
        return Platforms(adapter.platform, {adapter.platform})
    others = [each for each, _ in await adapters.all_adapters(connection) if each.platform != OPERATOR]
    serving = {each.platform for each in others if community in (each.communities or ())}
    likely = serving - {_TERMINAL} or serving
    # A community may be filled before its adapters are set up, and an export may hold a platform that it has left.
    known = {*entry_points(group="rollkeeper.platforms").names, *(each.platform for each in others), _TERMINAL, WEB}
    return Platforms(next(iter(likely)) if len(likely) == 1 else "", known)


async def people_behind(
    connection: Connection, community: str, names: Mapping[AccountId, str], *, enrol: bool
) -> dict[AccountId, str]:
    """Find each account's person. One that has never spoken is left out or, with `enrol`, enrolled under its name."""
    people: dict[AccountId, str] = {}
    for platform in {account.platform for account in names}:
        theirs = {account.id: name for account, name in names.items() if account.platform == platform}
        known = await accounts.find_accounts(connection, community, platform, theirs)
        found = {each.id: each.person for each in known}
        new = {
            Address(community, account): name async for account, name in paced(theirs.items()) if account not in found
        }
        if enrol and new:
            found |= {each.id: person for each, person in (await accounts.enrol(connection, platform, new)).items()}
        people |= {AccountId(platform, account): person async for account, person in paced(found.items())}
    return people
