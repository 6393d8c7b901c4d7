"""The watermark of adapters that report none, such as the terminal: it moves while the gateway is serving."""

import asyncio
import time
from typing import Final

from rollkeeper.bus.sender import Sender
from rollkeeper.store import deadlines
from rollkeeper.store.database import OUTAGES, Database
from rollkeeper_gateway.desk import Desk

EVERY_SECONDS: Final = 0.2
# After an outage, clients get this long to send again what they were holding (G-9). They retry each second.
GRACE_SECONDS: Final = 3


async def vouch_for_adapters(database: Database, sender: Sender, desk: Desk) -> None:
    database_back_at = 0.0
    while True:
        await sender.connected.wait()
        try:
            async with database.connection() as connection:
                await database.set_clock(connection)
                if time.monotonic() > max(sender.connected_at, database_back_at) + GRACE_SECONDS:
                    await deadlines.vouch(connection, desk.answered_through())
        except OUTAGES:
            database_back_at = time.monotonic()
        await asyncio.sleep(EVERY_SECONDS)
