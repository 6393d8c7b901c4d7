"""Watching the servers' disk. Once it is quite full they crash, and nothing can say why."""

import asyncio
import shutil
from typing import Final

from rollkeeper.runtime import health
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.settings import SetupError

# RabbitMQ stops taking messages at 50 MB, and PostgreSQL needs 16 MB for each piece of its own log.
RESERVE_BYTES: Final = 100 * 10**6
_EVERY_SECONDS: Final = 2


class Disk:
    """With no folder, it is never full."""

    def __init__(self, folder: str) -> None:
        self.is_full = False
        self._folder = folder

    async def watch(self) -> None:
        with health.needing("disk space", lambda: not self.is_full):
            while self._folder:
                try:
                    free = (await asyncio.to_thread(shutil.disk_usage, self._folder)).free
                except OSError as error:
                    raise SetupError(f"Cannot see {self._folder}: {error.strerror}. Check ROLLKEEPER_DISK.") from None
                was_full, self.is_full = self.is_full, free < RESERVE_BYTES
                if self.is_full and not was_full:
                    log.error("disk full", folder=self._folder, free_mb=free // 10**6)
                elif was_full and not self.is_full:
                    log.info("the disk has room again")
                await asyncio.sleep(_EVERY_SECONDS)
        await asyncio.Future()
