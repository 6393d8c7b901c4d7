"""`docker compose up` without Docker, by the file's own commands, environment, mounts, order and health checks.

The two servers are the embedded ones, given the generated passwords.
"""

import asyncio
import json
import os
import re
import sys
from abc import ABC, abstractmethod
from contextlib import asynccontextmanager
from pathlib import Path

from yarl import URL

from rollkeeper_local.home import Home
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.program import Program
from rollkeeper_local.rabbitmq import start_rabbitmq
from rollkeeper_local.running import supervised
from tests.packaging.infra.tools import ROOT, outcome, output, tool

_FINAL_STAGE = (ROOT / "infra/Dockerfile").read_text().replace("\\\n", "").rpartition("\nFROM ")[2]
IMAGE = dict(line.split(" ", 1) for line in _FINAL_STAGE.splitlines()[1:] if not line.startswith("#"))
_PATH = f"{Path(sys.executable).parent}:{os.defpath}"


async def services(folder, **dotenv):
    """As Compose reads them, in a folder whose .env is the one given."""
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in dotenv.items()))
    options = ("--file", ROOT / "docker-compose.yml", "--project-directory", folder, "--profile", "*")
    printed = await output(await tool("docker-compose"), *options, "config", "--format=json", env={"HOME": str(folder)})
    return json.loads(printed.replace("$$", "$"))["services"]


class Project(ABC):
    """Starts things in the file's order. `volume` is the folder of the volume `home`."""

    def __init__(self, services, home, supervisor, volume):
        self.services, self.home, self.supervisor, self.volume = services, home, supervisor, volume
        self._started = {}

    async def up(self, *profiles, only=None):
        """As in Compose, what has ended runs again, and what is running is left alone."""
        self._started = {name: task for name, task in self._started.items() if "restart" in self.services[name]}
        wanted = [name for name, each in self.services.items() if {*each.get("profiles", ())} <= {*profiles}]
        await asyncio.gather(*map(self._start, only or wanted))

    def secret(self, name):
        return (self.volume / "secrets" / name).read_text().strip()

    @abstractmethod
    async def run(self, name, *command, entrypoint=None, stdin=""):
        """As `docker compose run`. Gives the exit status, and all that was printed."""

    @abstractmethod
    def published(self, name):
        """The address at which the test reaches a service's published port."""

    @abstractmethod
    async def _start_service(self, name):
        """Returns when it is healthy."""

    @abstractmethod
    async def _route(self, name, port, actual_port):
        """Leads those who look for the server at `name:port` to a loopback port."""

    def _start(self, name):
        if name not in self._started:
            self._started[name] = asyncio.create_task(self._start_in_turn(name))
        return self._started[name]

    async def _start_in_turn(self, name):
        service = self.services[name]
        await asyncio.gather(*map(self._start, service.get("depends_on", ())))
        if service["image"] != "rollkeeper":
            await self._start_server(name)
        elif "restart" in service:
            await self._start_service(name)
        else:
            status, printed = await self.run(name)
            assert status == 0, printed

    async def _start_server(self, name):
        service = self.services[name]
        (mount,) = (each for each in service["volumes"] if each["source"] == "home")
        text = self._source(mount).read_text()
        if name == "postgres":
            assert mount["target"] == service["environment"]["POSTGRES_PASSWORD_FILE"]
            start, password, port = start_postgres, text, 5432
        else:
            assert Path(mount["target"]).match("/etc/rabbitmq/conf.d/*.conf")
            (password,) = re.findall(r"^default_pass = (.+)", text, re.MULTILINE)
            start, port = start_rabbitmq, 5672
        self.home.write_private(f"secrets/{name}", password)
        await self._route(name, port, URL(await start(self.home, self.supervisor)).port)

    def _source(self, mount):
        return (self.volume / mount["volume"].get("subpath", "")).resolve(strict=True)


class Processes(Project):
    """Rollkeeper's containers become processes. Only host names, ports and paths are mapped."""

    def __init__(self, services, home, supervisor):
        super().__init__(services, home, supervisor, home.path / "volumes/home")
        self.volume.mkdir(parents=True)
        self._ports = {}

    async def run(self, name, *command, entrypoint=None, stdin=""):
        argv, env, folder = self._container(name, command, entrypoint)
        return await outcome(*argv, env=env, folder=folder, stdin=stdin)

    def published(self, name):
        (port,) = self.services[name]["ports"]
        return self._address(name, port["target"])

    async def _start_service(self, name):
        argv, env, folder = self._container(name)
        own = self._address(name, 9464).replace(":", "/")
        check = [word.replace("127.0.0.1/9464", own) for word in self.services[name]["healthcheck"]["test"][1:]]

        async def is_healthy():
            await asyncio.sleep(0.3)
            return (await outcome(*check, env=env))[0] == 0

        await self.supervisor.start(Program(name, argv, env, is_healthy, cwd=folder, start_timeout=180))

    async def _route(self, name, port, actual_port):
        file = self.volume / "secrets" / {"postgres": "database-url", "rabbitmq": "broker-url"}[name]
        file.write_text(file.read_text().replace(f"@{name}:{port}/", f"@127.0.0.1:{actual_port}/"))

    def _container(self, name, command=(), entrypoint=None):
        service, root = self.services[name], self._mounted(name)

        def mapped(text):
            host, _, port = text.partition(":")
            if host == "0.0.0.0" or host in self.services:
                return self._address(name if host == "0.0.0.0" else host, int(port)) if port else text
            return f"{root}{text}" if text.startswith("/") else text

        env = dict(each.split("=") for each in IMAGE["ENV"].split()) | service.get("environment", {})
        env = {key: mapped(value) for key, value in env.items() if value is not None} | {"PATH": _PATH}
        argv = [*(entrypoint or service["entrypoint"] or json.loads(IMAGE["ENTRYPOINT"]))]
        folder = Path(mapped(IMAGE["WORKDIR"]))
        folder.mkdir(parents=True, exist_ok=True)
        return argv + [mapped(word) for word in command or service["command"]], env, folder

    def _mounted(self, name):
        """A folder to stand for the container's root, which holds its mounts and nothing else."""
        root = self.home.path / "containers" / name
        for mount in self.services[name]["volumes"]:
            target = Path(f"{root}{mount['target']}")
            if mount["source"] == "home" and not target.is_symlink():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.symlink_to(self._source(mount))
        return root

    def _address(self, host, port):
        if (host, port) not in self._ports:
            self._ports[host, port] = self.home.port(f"{host}-{port}")
        return f"127.0.0.1:{self._ports[host, port]}"


@asynccontextmanager
async def project_in(folder, **dotenv):
    home = Home(folder)
    async with supervised(home, print) as supervisor:
        yield Processes(await services(folder, **dotenv), home, supervisor)
