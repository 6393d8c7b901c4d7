"""Debian 12's own PostgreSQL 15 and RabbitMQ 3.10, which are the oldest that Rollkeeper supports.

They are unpacked into the cache, not installed, and run on loopback ports with data of their own.
"""

import asyncio
import os
import signal
from contextlib import asynccontextmanager
from dataclasses import replace
from unittest import mock

from rollkeeper_local import rabbitmq
from rollkeeper_local.home import Home
from rollkeeper_local.postgres import SETTINGS
from rollkeeper_local.postgres_folder import PostgresFolder
from rollkeeper_local.program import SERVER_TIER, Program
from rollkeeper_local.running import supervised
from tests.platforms import programs
from tests.support.servers import Servers

_ERLANG = "base asn1 crypto eldap inets mnesia os-mon public-key runtime-tools ssl syntax-tools tools xmerl"
_PACKAGES = [
    *("postgresql-15", "libpq5", "libxslt1.1", "libfaketime", "rabbitmq-server"),
    *(f"erlang-{part}" for part in _ERLANG.split()),
]


async def _install(folder):
    async with programs.debian(folder, "They run on Debian 12.") as unpack:
        await unpack(*_PACKAGES)
    # Laid out as conda-forge's are, so that the same code starts them.
    (folder / "bin").mkdir()
    erl = (folder / "usr/lib/erlang/bin/erl").read_text()
    (folder / "bin/erl").write_text(erl.replace("/usr/lib/erlang", f"{folder}/usr/lib/erlang"))
    (folder / "bin/erl").chmod(0o755)
    (folder / "bin/epmd").symlink_to(next(folder.glob("usr/lib/erlang/erts-*/bin/epmd")))
    (folder / "lib").mkdir(exist_ok=True)
    (folder / "lib/rabbitmq").symlink_to(next(folder.glob("usr/lib/rabbitmq/lib/rabbitmq_server-*")))


@asynccontextmanager
async def debians_servers(folder, *, years_ahead=0):
    """Every service tells the time by the database's clock, so `years_ahead` moves them all."""
    root, home = await programs.installed("debian-servers", _install), Home(folder)
    async with supervised(home, print) as supervisor:
        with mock.patch.object(rabbitmq, "ensure_servers", mock.AsyncMock(return_value=root)):
            starting = (_start_postgres(root, home, supervisor, years_ahead), rabbitmq.start_rabbitmq(home, supervisor))
            urls = await asyncio.gather(*starting)
        yield Servers(*urls)


async def _start_postgres(root, home, supervisor, years_ahead):
    folder, port, password = PostgresFolder.of(home), home.port("postgres"), home.secret("postgres")
    binaries, (libraries,) = root / "usr/lib/postgresql/15/bin", root.glob("usr/lib/*-linux-gnu")
    folder.make_empty(folder.data, binaries / "postgres")
    (folder.path / "password").write_text(password)
    folder.hand_over(folder.path / "password")
    data, password_file = (folder.as_seen_by_server(folder.path / name) for name in ("data", "password"))

    env = {"PATH": os.defpath, "LC_ALL": "C.UTF-8", "LD_LIBRARY_PATH": str(libraries)}
    initdb = [binaries / "initdb", "-D", data, "-U", "postgres", "--auth=scram-sha-256", f"--pwfile={password_file}"]
    as_its_user = {"user": folder.user, "shared_folder": folder.path if folder.user else None, "cwd": root}
    await supervisor.run(Program("initdb", list(map(str, initdb)), env, **as_its_user))

    argv = [str(binaries / "postgres"), "-D", data, "-p", str(port), *(f"--{k}={v}" for k, v in SETTINGS.items())]
    if years_ahead:
        # Not in `env`: the launcher would load it too, as root, and make a semaphore that the server cannot open.
        preload = f"LD_PRELOAD={libraries}/faketime/libfaketime.so.1"
        argv = ["/usr/bin/env", preload, f"FAKETIME=+{years_ahead}y", "FAKETIME_DONT_FAKE_MONOTONIC=1", *argv]
    server = Program("postgres", argv, env, **as_its_user)
    ready = "ready to accept connections"
    await supervisor.start(replace(server, ready_line=ready, tier=SERVER_TIER, stop_signal=signal.SIGINT))
    return f"postgresql://postgres:{password}@127.0.0.1:{port}/postgres"
