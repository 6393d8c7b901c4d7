"""No link of a dice chain is used twice, even where a rollback has undone its first use."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rollkeeper.engine.events import decode
from rollkeeper.store.database import Connection
from rollkeeper.v1.dice_pb2 import DiceRolled
from rollkeeper_drill.checks.findings import Check, Findings


class Use(NamedTuple):
    link: bytes
    stream: str
    # Random for each event, so it tells a second use from a second reading of the first.
    nonce: bytes


async def read_links(connection: Connection) -> list[Use]:
    query = "SELECT data, stream, nonce FROM events WHERE type = $1"
    uses = []
    for data, stream, nonce in await connection.fetch(query, DiceRolled.DESCRIPTOR.full_name):
        rolled = decode(data).body
        assert isinstance(rolled, DiceRolled)
        uses.append(Use(rolled.link, stream, nonce))
    return uses


def check_links(uses: Iterable[Use], findings: Findings) -> None:
    by_link = defaultdict(list)
    for use in set(uses):
        by_link[use.link].append(use.stream)
    for link, streams in by_link.items():
        findings.expect(Check.LINKS, len(streams) == 1, f"{streams[0]} used link {link.hex()} {len(streams)} times.")
