"""Accounts as people write them in a file. Points under an id that its adapter never sends would reach nobody."""

import re
from typing import Final

_NUMBERED: Final = ("discord", "discourse", "telegram")


def as_sent(platform: str, account: str) -> str:
    """Where an account is a name, its adapter sends it in one spelling."""
    match platform:
        case "irc":
            return account.encode().lower().decode()
        case "showdown":
            return re.sub("[^a-z0-9]", "", account.lower()) or account
        case "terminal":
            return account.casefold()
    return account


def lacks_its_number(platform: str, account: str) -> bool:
    return platform in _NUMBERED and not re.fullmatch("[0-9]+", account)
