"""The description of a program to supervise, and the list of services."""

import signal
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Final

SERVER_TIER = 0
SERVICE_TIER = 1
# Whoever waits for answers stops before whoever gives them.
SENDER_TIER = 2
ADAPTER_TIER = 3
# Each module has `serve(settings)`.
SERVICES: Final = {
    "gateway": "rollkeeper_gateway.main",
    "lobby": "rollkeeper_lobby.main",
    "resolver": "rollkeeper_resolver.main",
    "timer": "rollkeeper_timer.main",
    "projector": "rollkeeper_projector.main",
    "console": "rollkeeper_console.main",
    "bots": "rollkeeper_adapters.bots",
}


@dataclass(frozen=True)
class Program:
    name: str
    argv: Sequence[str | Path]
    env: Mapping[str, str] | None = field(default=None, repr=False)
    """The whole environment, as for `subprocess`. None inherits ours."""
    ready: Callable[[], Awaitable[object]] | None = None
    """Called again and again while it raises or returns False."""
    _: KW_ONLY
    ready_line: str | None = None
    """Ready once a line of its output contains this."""
    start_timeout: float = 60.0
    tier: int = SERVICE_TIER
    """Higher tiers stop first."""
    stop_signal: signal.Signals = signal.SIGTERM
    stop_grace: float = 10.0
    """Seconds between `stop_signal` and SIGKILL."""
    orphan_signal: signal.Signals = signal.SIGKILL
    """What Linux sends it if the supervisor dies."""
    prepare: Callable[[], Awaitable[None]] | None = None
    """Runs before every start and restart."""
    port: int | None = None
    """Where it will listen, so that a taken port can be named as the cause of a failure."""
    cwd: Path | None = None
    user: tuple[int, int] | None = None
    """The uid and gid to run as. Needs root."""
    shared_folder: Path | None = None
    """Opened for the child, which reaches it by `{shared_folder}` in argv even below a private folder."""
