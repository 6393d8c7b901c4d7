"""Reading an `office:` stream."""

from rollkeeper.store.database import Connection
from rollkeeper.streams import office_stream
from rollkeeper.v1.office_pb2 import PeopleLinked, PersonForgotten


async def last_change_of_people(connection: Connection, community: str) -> int:
    """Return the stream's version when someone was last linked or forgotten, or 0."""
    query = "SELECT version FROM events WHERE stream = $1 AND type = ANY($2::text[]) ORDER BY version DESC LIMIT 1"
    types = [event.DESCRIPTOR.full_name for event in (PeopleLinked, PersonForgotten)]
    return await connection.fetchval(query, office_stream(community), types) or 0
