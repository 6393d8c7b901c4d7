"""The facts and effects of roles, sanctions and accounts."""

from rollkeeper.commands.declaration import Activity
from rollkeeper.community import people
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts, offices
from rollkeeper.store.facts.bindings import Binding, Caches, loads


def bindings(caches: Caches) -> list[Binding]:
    async def may(connection: Connection, community: str, person: str, activity: Activity) -> bool:
        return await (offices.may_host if activity is Activity.HOST else offices.may_sit)(connection, community, person)

    return [
        loads(people.ACCOUNTS_CALLED, accounts.accounts_called),
        loads(people.ENROLLED, accounts.find_or_enrol),
        loads(people.FORMER_IDS, accounts.former_of),
        loads(people.NAMES, accounts.names_of),
        loads(people.MAY, may),
    ]
