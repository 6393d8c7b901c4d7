"""Identifying the person behind a request."""

import hashlib
import hmac
from dataclasses import dataclass, field
from typing import Final

from rollkeeper.community.roles import RANK_LASTS
from rollkeeper.durations import MINUTE
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import holders, logins
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.v1.office_pb2 import ROLE_STAFF

COOKIE: Final = "rollkeeper_session"
RENEW_RANK: Final = (
    f"Your rank counts here for {RANK_LASTS // MINUTE} minutes after each command that you give on your platform. "
    "Say `roles` to the bot in one of your rooms, and try again."
)


@dataclass(frozen=True)
class Viewer:
    """The person behind a request. Every field is empty if they have not logged in."""

    community: str = ""
    # Theirs on the platform `web`.
    account: str = ""
    # The person's id, then their former ones.
    ids: tuple[str, ...] = ()
    name: str = ""
    is_staff: bool = False
    is_operator: bool = False
    # They would be staff, but their platform has not vouched for them lately.
    has_stale_rank: bool = False
    csrf: str = field(default="", repr=False)

    @property
    def person(self) -> str:
        return self.ids[0] if self.ids else ""

    def account_in(self, community: str) -> str:
        """Return their account in a community. Outside their own, an operator acts under a separate account."""
        return self.account if community == self.community else f"{community}/operator:{self.person}"

    def belongs_to(self, community: str) -> bool:
        return self.is_operator or (bool(self.community) and self.community == community)

    def is_staff_of(self, community: str) -> bool:
        return self.is_staff and self.belongs_to(community)


async def identify(connection: Connection, admin_states: AdminStates, secret: str, now: int) -> Viewer:
    """Find a session's viewer. Roles are looked up each time, so a lost role takes effect at once."""
    session = await logins.find_session(connection, secret) if secret else None
    if session is None:
        return Viewer()
    ids = tuple(await holders.ids_of(connection, session.person))
    admin = await admin_states.of(connection, session.community)
    has_fresh_rank = now - (session.ranked_at or 0) < RANK_LASTS
    is_staff = session.granted != "player" or admin.role_of(ids) == ROLE_STAFF or has_fresh_rank
    return Viewer(
        community=session.community,
        account=session.account,
        ids=ids,
        name=session.name,
        is_staff=is_staff,
        has_stale_rank=bool(session.ranked_at) and not is_staff,
        is_operator=session.granted == "operator",
        csrf=hmac.new(secret.encode(), b"csrf", hashlib.sha256).hexdigest(),
    )
