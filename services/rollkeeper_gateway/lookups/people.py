"""Finding the people behind the accounts that a request names."""

from rollkeeper.community.people import BOTS, Account
from rollkeeper.messages import tidy
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts as directory
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1.bus_pb2 import NamedPerson, Sender
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_gateway.validation import is_id


async def find_person(connection: Connection, adapter: Adapter, community: str, account: str) -> str:
    """Return an account's person, or nothing if it has never spoken."""
    if adapter.platform == BOTS:
        return account if account.startswith("bot-") else ""
    found = await directory.find_accounts(connection, community, adapter.platform, [account] if is_id(account) else [])
    return found[0].person if found else ""


async def mentioned(connection: Connection, adapter: Adapter, request: Request) -> list[NamedPerson]:
    ids = [mention.account for mention in request.mentions]
    found = {a.id: a for a in await directory.find_accounts(connection, request.community, adapter.platform, ids)}
    stranger = Account("", "", "")
    return [_named(tidy(m.text), found.get(m.account, stranger), adapter) for m in request.mentions if tidy(m.text)]


def _named(typed: str, account: Account, adapter: Adapter) -> NamedPerson:
    return NamedPerson(typed=typed, who=Sender(person=account.person, name=account.name, adapter=adapter.name))
