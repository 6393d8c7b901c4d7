"""Finding the people whom a request names."""

import re
from typing import Final

from rollkeeper.chat.intake import BOTS
from rollkeeper.community.people import Account
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, code, listed, quote, tidy
from rollkeeper.punctuation import bare
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts as directory
from rollkeeper.store.directory.accounts import Address
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1.bus_pb2 import NamedPerson, Sender
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_gateway.validation import is_id

MOST_WORDS_IN_A_NAME: Final = 16


async def find_person(connection: Connection, adapter: Adapter, community: str, account: str) -> str:
    """Empty for an account that has never spoken."""
    if adapter.platform == BOTS:
        return account if account.startswith("bot-") else ""
    found = await directory.find_accounts(connection, community, adapter.platform, [account] if is_id(account) else [])
    return found[0].person if found else ""


async def mentioned(connection: Connection, adapter: Adapter, request: Request) -> list[NamedPerson]:
    ids = [mention.account for mention in request.mentions]
    found = {a.id: a for a in await directory.find_accounts(connection, request.community, adapter.platform, ids)}
    stranger = Account("", "", "")
    return [_named(tidy(m.text), found.get(m.account, stranger), adapter) for m in request.mentions if tidy(m.text)]


async def named(connection: Connection, adapter: Adapter, request: Request, words: str) -> tuple[Sender, str]:
    """The person that the words begin with, by a mention or by their whole name, and the rest of the words."""
    account, rest = await _by_mention(connection, adapter, request, words) or await _by_name(
        connection, request.community, words
    )
    return Sender(
        person=account.person,
        name=account.name,
        adapter=adapter.name if account.platform == adapter.platform else account.adapter,
        former=(await directory.former_of(connection, [account.person]))[account.person],
    ), rest.lstrip(" ,:") if bare(rest) else ""


async def _by_mention(
    connection: Connection, adapter: Adapter, request: Request, words: str
) -> tuple[Account, str] | None:
    """Enrols someone who has never spoken."""
    for mention in sorted(request.mentions, key=lambda each: -len(each.text)):
        if (text := tidy(mention.text)) and (found := re.match(rf"@?{re.escape(text)}[.!?]*(?![^\s,:])", words)):
            known = await directory.find_accounts(connection, request.community, adapter.platform, [mention.account])
            if known:
                return known[0], words[found.end() :]
            address, name = (
                Address(request.community, mention.account),
                account_name(mention.name or text.removeprefix("@")),
            )
            person = (await directory.enrol(connection, adapter.platform, {address: name}))[address]
            return Account(mention.account, person, name, adapter.platform), words[found.end() :]
    return None


async def _by_name(connection: Connection, community: str, words: str) -> tuple[Account, str]:
    """`NAME@PLATFORM` tells namesakes apart."""
    ends = [word.end() for word in re.finditer(r"\S+", words)][:MOST_WORDS_IN_A_NAME]
    stretches = [words[:end] for end in reversed(ends)]
    names = {name for stretch in stretches for name in (stretch, stretch.rpartition("@")[0]) if name}
    accounts = await directory.accounts_called(connection, community, names)
    for stretch in stretches:
        name, _, platform = stretch.rpartition("@")
        found = [a for a in accounts if a.platform == platform.lower().rstrip(",:") and _spells(name, a.name)] or [
            a for a in accounts if _spells(stretch, a.name)
        ]
        if len({account.person for account in found}) > 1:
            platforms = sorted({account.platform for account in found})
            endings = listed([code(f"NAME@{each}") for each in platforms], "or")
            cure: Words = [", or say ", endings] if len(platforms) > 1 else ""
            raise Refusal("ambiguous_name", "Several people are called ", quote(stretch), ". Mention one", cure, ".")
        if found:
            return found[0], words[len(stretch) :]
    cure = "Give the whole name of someone who has spoken to me, or mention them."
    raise Refusal("unknown_name", "I can't tell who is meant in ", quote(words), f". {cure}")


def _spells(typed: str, name: str) -> bool:
    # Folding drops spaces and signs, but `Bo +5` is not Bo5.
    return fold(typed) == fold(name) and len(typed.split()) <= len(name.split())


def account_name(given: str) -> str:
    return tidy(given[:200])[:LONGEST_NAME]


def _named(typed: str, account: Account, adapter: Adapter) -> NamedPerson:
    return NamedPerson(typed=typed, who=Sender(person=account.person, name=account.name, adapter=adapter.name))
