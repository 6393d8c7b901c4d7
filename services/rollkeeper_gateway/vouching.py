"""The watermark of adapters that report none, such as the terminal: it moves while every gateway is serving."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import Final

from rollkeeper.bus.sender import Sender
from rollkeeper.durations import SECOND
from rollkeeper.store.database import OUTAGES, Database
from rollkeeper.store.eventlog import deadlines
from rollkeeper_gateway.intake.admission import AdmissionControl

SHORTEST_PAUSE_SECONDS: Final = 0.05
# After an outage, clients get this long to send again what they were holding (G-9). They retry each second.
GRACE_SECONDS: Final = 3
_FAREWELL_SECONDS: Final = 1


async def vouch_for_adapters(
    database: Database, sender: Sender, admission: AdmissionControl, is_refusing: Callable[[], bool]
) -> None:
    gateway = secrets.token_hex(8)
    through = started_at = database.now()
    back_at = time.monotonic()
    try:
        while True:
            pause = deadlines.LOOK_EVERY
            try:
                async with database.connection() as connection:
                    await database.set_clock(connection)
                    if is_refusing() or not sender.connected.is_set():
                        back_at = time.monotonic()
                    if is_serving := time.monotonic() > max(sender.connected_at, back_at) + GRACE_SECONDS:
                        through = admission.answered_through()
                    held = admission.turned_away(GRACE_SECONDS), admission.slowed(GRACE_SECONDS)
                    await deadlines.report_gateway(connection, gateway, through, *held)
                    if is_serving:
                        await deadlines.vouch(connection, started_at)
                        pause = await deadlines.next_watermark(connection, through, None) - through
            except OUTAGES:
                back_at = time.monotonic()
            await asyncio.sleep(max(pause / SECOND, SHORTEST_PAUSE_SECONDS))
    finally:
        with contextlib.suppress(*OUTAGES):
            await asyncio.wait_for(database.run(partial(deadlines.retire_gateway, gateway=gateway)), _FAREWELL_SECONDS)
