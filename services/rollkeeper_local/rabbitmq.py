"""The embedded RabbitMQ broker."""

import asyncio
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from rollkeeper_local.home import Home
from rollkeeper_local.install import ensure_servers
from rollkeeper_local.ports import LOOPBACK
from rollkeeper_local.program import SERVER_TIER, Program
from rollkeeper_local.supervisor import Supervisor

USER = "rollkeeper"
NODE = "rollkeeper@localhost"
FOLDER = "rabbitmq-scratch"

# The Erlang VM is started directly: RabbitMQ's shell scripts break on a path with a space, and would
# stand between the supervisor and the real process.
ERLANG_ARGUMENTS = [
    *("-noinput", "-boot", "start_sasl", "-s", "rabbit", "boot", "-sname", NODE),
    *("+W", "w", "+pc", "unicode", "+fnu", "+B", "i"),
    *("+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none"),  # No busy waiting.
    *("-syslog", "logger", "[]", "-syslog", "syslog_error_logger", "false"),
    *("-kernel", "prevent_overlapping_partitions", "false"),
]


async def start_rabbitmq(home: Home, supervisor: Supervisor) -> str:
    """Start an empty broker and return its URL."""
    prefix = await ensure_servers()
    password = home.secret("rabbitmq")
    amqp_port, epmd_port, node_port = (home.port(name) for name in ("rabbitmq", "epmd", "rabbitmq-node"))
    folder = home.path / FOLDER

    async def epmd_is_listening() -> bool:
        _, writer = await asyncio.open_connection(LOOPBACK, epmd_port)
        writer.close()
        return True

    async def start_afresh() -> None:
        # A quorum queue can come back unusable after a crash, and nothing here is the only copy.
        with home.explaining_failures(), suppress(FileNotFoundError):
            shutil.rmtree(folder)
        home.write_private(f"{FOLDER}/rabbitmq.conf", _configuration(amqp_port, password))
        home.write_private(f"{FOLDER}/enabled_plugins", "[].\n")
        home.write_private(f"{FOLDER}/.erlang.cookie", home.secret("erlang-cookie"))

    await supervisor.start(
        Program(
            "epmd",
            [prefix / "bin" / "epmd", "-address", LOOPBACK, "-port", str(epmd_port)],
            {},
            epmd_is_listening,
            port=epmd_port,
            tier=SERVER_TIER - 1,
        )
    )
    await supervisor.start(
        Program(
            "rabbitmq",
            [prefix / "bin" / "erl", *ERLANG_ARGUMENTS],
            _environment(prefix, folder, epmd_port, node_port),
            ready_line="Server startup complete",
            start_timeout=120,
            prepare=start_afresh,
            port=amqp_port,
            cwd=folder,
            tier=SERVER_TIER,
            stop_grace=3,  # Its data is thrown away, so there is nothing to wait for.
        )
    )
    return f"amqp://{USER}:{quote(password, safe='')}@{LOOPBACK}:{amqp_port}/"


def _configuration(port: int, password: str) -> str:
    settings = {
        "listeners.tcp.1": f"{LOOPBACK}:{port}",
        "distribution.listener.interface": LOOPBACK,
        "default_user": USER,  # In place of guest.
        "default_pass": password,
        "cluster_name": "rollkeeper",
        "log.console": "true",
        "log.console.use_colors": "off",
        "log.file": "false",
    }
    return "".join(f"{name} = {value}\n" for name, value in settings.items())


def _environment(prefix: Path, folder: Path, epmd_port: int, node_port: int) -> dict[str, str]:
    rabbitmq = prefix / "lib" / "rabbitmq"
    # The disk monitor pastes this path into a shell command, and hangs on an apostrophe.
    data = (Path("/proc/self/cwd") if sys.platform == "linux" else folder) / "data"
    return {
        "PATH": f"{prefix / 'bin'}:/usr/bin:/bin",
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "ERL_LIBS": str(rabbitmq / "plugins"),
        "ERL_MAX_PORTS": "65536",  # Otherwise sized by `ulimit -n`, which can cost gigabytes.
        "ERL_CRASH_DUMP_SECONDS": "0",
        "ERL_EPMD_ADDRESS": LOOPBACK,
        "ERL_EPMD_PORT": str(epmd_port),
        # In the environment so that it also binds any VM that the broker starts. None may daemonise an epmd.
        "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} "
        f"-kernel inet_dist_listen_min {node_port} -kernel inet_dist_listen_max {node_port}",
        "RABBITMQ_HOME": str(rabbitmq),
        "RABBITMQ_NODENAME": NODE,
        "RABBITMQ_DIST_PORT": str(node_port),
        # Every path is set, so that a RabbitMQ installed on the machine has no say.
        "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
        "RABBITMQ_CONFIG_FILES": str(folder / "conf.d"),
        "RABBITMQ_ADVANCED_CONFIG_FILE": str(folder / "advanced.config"),
        "RABBITMQ_CONF_ENV_FILE": str(folder / "rabbitmq-env.conf"),
        "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "enabled_plugins"),
        "RABBITMQ_PLUGINS_DIR": str(rabbitmq / "plugins"),
        "RABBITMQ_MNESIA_BASE": str(data),
        "RABBITMQ_LOG_BASE": str(folder / "log"),
        "RABBITMQ_PID_FILE": str(folder / "pid"),
    }
