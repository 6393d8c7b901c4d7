"""docker-compose.yml's services, as containers of the image. No path, port or variable is mapped."""

import asyncio
import json
import secrets
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from rollkeeper_local.home import Home
from rollkeeper_local.running import supervised
from tests.packaging.image.network import Network
from tests.packaging.infra import composing
from tests.support.harness import until

_APPLIED = {
    *("cap_drop", "command", "depends_on", "entrypoint", "environment", "healthcheck", "image", "init"),
    *("network_mode", "networks", "ports", "profiles", "read_only", "security_opt", "stop_grace_period", "tmpfs"),
    *("user", "volumes"),
}
# With no `restart`, a crash fails the tests.
_LEFT_OUT = {"build", "logging", "pull_policy", "restart"}
# What Docker does unasked. And no container outlives killed tests by more than an hour.
_ALWAYS = ("--read-only-tmpfs=false", "--http-proxy=false", "--dns=none", "--pull=never", "--timeout=3600")


class Containers(composing.Project):
    def __init__(self, services, home, supervisor, volume, *, engine, network, name):
        super().__init__(services, home, supervisor, volume)
        self.engine, self.network, self._name = engine, network, name
        self.running, self._published = {}, {}

    async def run(self, name, *command, entrypoint=None, stdin=""):
        arguments = self._arguments(name, command, entrypoint)
        return await self.engine.attempt("run", "--rm", "--interactive", *arguments, stdin=stdin)

    def published(self, name):
        return self._published[name]

    async def inspect(self, name):
        return json.loads(await self.engine.podman("inspect", self.running[name]))[0]

    async def logs(self, name):
        return await self.engine.podman("logs", self.running[name])

    async def stop(self):
        """As `docker compose stop`: each is stopped after those that depend on it."""

        async def stop(name):
            after = [other for other in self.running if name in self.services[other]["depends_on"]]
            await asyncio.gather(*(stopping[other] for other in after))
            await self.engine.podman("stop", self.running[name])

        stopping = {name: asyncio.create_task(stop(name)) for name in self.running}
        await asyncio.gather(*stopping.values())

    async def _start_service(self, name):
        service = self.services[name]
        grace = f"--stop-timeout={service['stop_grace_period'].removesuffix('s')}"
        printed = await self.engine.podman("run", "--detach", grace, *self._arguments(name))
        container = self.running[name] = printed.split()[-1]
        for port in service.get("ports", ()):
            self._published[name] = await self.network.publish(name, port["target"])

        async def is_healthy():
            await asyncio.sleep(int(service["healthcheck"]["start_interval"].removesuffix("s")))
            status, printed = await self.engine.attempt("exec", container, *service["healthcheck"]["test"][1:])
            # Any other status means that the check could not be run.
            assert status in (0, 1), f"{printed}{await self.logs(name)}"
            return status == 0

        try:
            await until(is_healthy, timeout=300)
        except TimeoutError:
            raise AssertionError(f"{name} never became healthy:\n{await self.logs(name)}") from None

    async def _route(self, name, port, actual_port):
        await self.network.lend(name, port, actual_port)

    def _arguments(self, name, command=(), entrypoint=None):
        service = self.services[name]
        assert not (unknown := service.keys() - _APPLIED - _LEFT_OUT), f"Teach this file to apply {unknown}."
        entrypoint = entrypoint or service["entrypoint"]
        return [
            *_ALWAYS,
            f"--network=ns:{self.network.host(name).path}",
            *(f"--add-host={host}:{address}" for host, address in self.network.neighbours(name).items()),
            *(f"--{flag.replace('_', '-')}" for flag in ("init", "read_only") if service.get(flag)),
            *(
                f"--{option.replace('_', '-')}={value}"
                for option in ("cap_drop", "security_opt", "tmpfs")
                for value in service.get(option, ())
            ),
            *(f"--env={key}={value}" for key, value in service.get("environment", {}).items() if value is not None),
            *map(self._volume_option, service["volumes"]),
            *([f"--user={service['user']}"] if "user" in service else []),
            *([f"--entrypoint={json.dumps(entrypoint)}"] if entrypoint else []),
            service["image"],
            *(command or service["command"] or ()),
        ]

    def _volume_option(self, mount):
        assert mount["source"] == "home"
        # Docker binds a subpath in this way. Older Podmans lack the option.
        source = self._source(mount) if "subpath" in mount["volume"] else self._name
        return f"--volume={source}:{mount['target']}:{'ro' if mount.get('read_only') else 'rw'}"


@asynccontextmanager
async def containers_in(folder, engine, **dotenv):
    home, name = Home(folder), f"home-{secrets.token_hex(4)}"
    await engine.podman("volume", "create", name)
    volume = Path(await engine.podman("volume", "inspect", "--format={{.Mountpoint}}", name))
    async with supervised(home, print) as supervisor:
        services = await composing.services(folder, **dotenv)
        with ExitStack() as exits:
            network = Network(services, exits)
            project = Containers(services, home, supervisor, volume, engine=engine, network=network, name=name)
            try:
                yield project
            finally:
                await project.stop()
