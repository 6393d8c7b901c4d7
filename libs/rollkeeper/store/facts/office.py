"""The facts and effects of settings, roles, sanctions and accounts."""

from rollkeeper.commands.declaration import Activity
from rollkeeper.community import accounts, admin_state, moderation, people, roles, settings
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import accounts as directory
from rollkeeper.store.directory import admin_states, identities, logins
from rollkeeper.store.eventlog.log import Fenced
from rollkeeper.store.facts.bindings import Binding, Caches, loads, performs
from rollkeeper.store.read_models import leagues, queries, seats


def bindings(caches: Caches) -> list[Binding]:
    states = caches[admin_states.AdminStates]

    async def may(connection: Connection, community: str, person: str, activity: Activity) -> bool:
        state = await states.of(connection, community)
        permissions = await admin_states.permissions_of(connection, state, person)
        return moderation.refusal_of(activity, state, permissions) is None

    return [
        loads(people.ACCOUNTS_CALLED, directory.accounts_called),
        loads(people.ENROLLED, directory.find_or_enrol),
        loads(people.FORMER_IDS, directory.former_of),
        loads(people.NAMES, directory.names_of),
        loads(people.MAY, may),
        loads(admin_state.ADMIN_STATE, states.of),
        loads(admin_state.LAST_VOUCHED, admin_states.last_vouched),
        loads(settings.LIVE_GAMES, _live_games),
        loads(moderation.ROOM_NAMES, directory.addresses_of),
        loads(roles.IS_GRANTED_STAFF, logins.is_granted_staff),
        performs(roles.WITHDRAW_GRANTS, logins.withdraw_staff),
        performs(roles.WITHDRAW_RANKS, identities.withdraw_ranks),
        performs(roles.WITHDRAW_VOUCHING, identities.withdraw_vouching),
        performs(roles.LOG_OUT, logins.revoke),
        loads(accounts.NEW_LOGIN, _new_login),
        loads(accounts.OWN_ACCOUNTS, identities.held_by),
        loads(accounts.SEATING_BOTH, seats.games_seating_both),
        loads(accounts.LEFT_IN_LEAGUE, leagues.words_left_by),
        loads(accounts.NAMES_AMONG, identities.names_among),
        performs(accounts.MERGE, _merge),
        performs(accounts.ERASE, identities.erase),
        performs(accounts.DISOWN_NAMES, identities.hand_to_community),
    ]


async def _live_games(connection: Connection, room: str) -> list[str]:
    return [game.code for game in (await queries.locate(connection, (), [room])).by_room.get(room, ()) if game.live]


async def _new_login(connection: Connection, console_url: str, community: str, person: str) -> str:
    return await logins.invite(connection, console_url, logins.Invitation(community, person=person))


async def _merge(connection: Connection, merged: str, person: str) -> None:
    await identities.lock(connection, [merged, person])
    if await seats.games_seating_both(connection, merged, person):
        raise Fenced("one of two accounts took a seat while they were being linked")
    await identities.merge(connection, merged, person)
