"""A supervisor for tests to kill: stack.py HOME PART... Prints one line of URLs once it is up."""

import asyncio
import signal
import sys
from contextlib import suppress
from pathlib import Path

from rollkeeper_local.home import Home
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.program import Program
from rollkeeper_local.rabbitmq import start_rabbitmq
from rollkeeper_local.supervisor import Supervisor


async def start_stubborn(home, supervisor):
    """A child and a grandchild that outlive their supervisor."""
    script = "trap '' TERM; sleep 600 & echo is up; wait"
    await supervisor.start(
        Program("stubborn", ["/bin/sh", "-c", script], ready_line="is up", orphan_signal=signal.SIGTERM)
    )
    return "-"


PARTS = {"postgres": start_postgres, "rabbitmq": start_rabbitmq, "stubborn": start_stubborn}


async def main(home, parts):
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, asyncio.current_task().cancel)
    with home.claim(), suppress(asyncio.CancelledError):
        async with Supervisor(home) as supervisor:
            print(*await asyncio.gather(*(PARTS[part](home, supervisor) for part in parts)), flush=True)
            await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(main(Home(Path(sys.argv[1])), sys.argv[2:]))
