"""The watermark of adapters that report none, such as the terminal: it moves while the gateway is serving."""

import asyncio
import time
from collections.abc import Callable
from typing import Final

from rollkeeper.bus.sender import Sender
from rollkeeper.durations import SECOND
from rollkeeper.store import deadlines
from rollkeeper.store.database import OUTAGES, Database
from rollkeeper_gateway.intake.door import Door

SHORTEST_PAUSE_SECONDS: Final = 0.05
# After an outage, clients get this long to send again what they were holding (G-9). They retry each second.
GRACE_SECONDS: Final = 3


async def vouch_for_adapters(database: Database, sender: Sender, door: Door, is_refusing: Callable[[], bool]) -> None:
    back_at = 0.0
    while True:
        await sender.connected.wait()
        pause = deadlines.LOOK_EVERY
        try:
            async with database.connection() as connection:
                await database.set_clock(connection)
                if is_refusing():
                    back_at = time.monotonic()
                elif time.monotonic() > max(sender.connected_at, back_at) + GRACE_SECONDS:
                    through = door.answered_through()
                    await deadlines.vouch(connection, through, door.turned_away(GRACE_SECONDS))
                    pause = await deadlines.next_watermark(connection, through, None) - through
        except OUTAGES:
            back_at = time.monotonic()
        await asyncio.sleep(max(pause / SECOND, SHORTEST_PAUSE_SECONDS))
