"""The replies that the gateway gives by itself."""

from typing import Final

import asyncpg

from rollkeeper.bus.sender import DISK_FULL, retry_later
from rollkeeper.engine.refusal import Refusal
from rollkeeper.runtime.logs import log
from rollkeeper.store.database import OUTAGES
from rollkeeper.v1 import gateway_pb2 as pb

TOO_FAST: Final = retry_later("too_fast", "You are sending too fast. Wait a moment.")
NO_DATABASE: Final = retry_later("unavailable", "The referee's database is not answering just now.")
IGNORED: Final = pb.Reply(status=pb.STATUS_IGNORED)
_BROKEN: Final = Refusal("failed", "Something broke on my side. The operator's log has it.")


def reply_to(error: Exception) -> pb.Reply:
    """Whatever goes wrong, it is one request's failure, and not its frame's."""
    if isinstance(error, Refusal):
        return error.reply()
    if isinstance(error, OUTAGES):
        return DISK_FULL if isinstance(error, asyncpg.DiskFullError) else NO_DATABASE
    log.error("a request failed", exc_info=error)
    return _BROKEN.reply()
