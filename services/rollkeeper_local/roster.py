"""pids.json: which processes a supervisor has, so that the next one can end what it left."""

import asyncio
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from rollkeeper_local import processes
from rollkeeper_local.child import Child
from rollkeeper_local.home import Home
from rollkeeper_local.processes import Identity

FILE_NAME = "pids.json"
LEFTOVER_GRACE = 2.0


class Roster:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._written: str | None = None

    def write(self, children: Iterable[Child]) -> None:
        supervisor = processes.identify(os.getpid())
        entries = {
            child.program.name: {
                **asdict(child.identity),
                "orphan_signal": child.program.orphan_signal,
                "supervisor": supervisor and asdict(supervisor),
                "descendants": [asdict(each) for each in sorted(child.descendants, key=lambda p: p.pid)],
            }
            for child in children
        }
        text = json.dumps(entries, indent=2)
        if text != self._written:
            self._home.write_private(FILE_NAME, text)
            self._written = text

    async def end_leftovers(self) -> None:
        signals: dict[Identity, int] = {}
        others: set[Identity] = set()
        for entry in self._home.read_json(FILE_NAME).values():
            with suppress(KeyError, TypeError, ValueError):
                # With its supervisor alive, this home is a copy of a running one, whose children these are.
                if not _identity(entry["supervisor"]).is_running():
                    signals[_identity(entry)] = int(entry["orphan_signal"])
                    others.update(map(_identity, entry["descendants"]))
        others.update(*processes.descendants(signals).values())

        for process, number in signals.items():
            process.send(number)
        deadline = time.monotonic() + LEFTOVER_GRACE
        while time.monotonic() < deadline:
            if not any(process.is_running() for process in signals):
                break
            await asyncio.sleep(0.02)
        processes.kill([*signals, *others])


def _identity(entry: Any) -> Identity:
    return Identity(int(entry["pid"]), str(entry["started"]))
