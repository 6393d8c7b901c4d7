"""A PostgreSQL primary with a real streaming standby."""

import asyncio
import signal
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from yarl import URL

from rollkeeper_local import postgres
from rollkeeper_local.home import Home
from rollkeeper_local.install import ensure_servers
from rollkeeper_local.postgres_folder import PostgresFolder
from rollkeeper_local.running import supervised


def sql(database, query, *arguments):
    return database.run_with_retry(lambda connection: connection.fetch(query, *arguments))


@dataclass
class Standby:
    home: Home

    async def copy(self, primary_url):
        self._primary_url, self._folder = primary_url, PostgresFolder.of(self.home)
        program = await ensure_servers() / "bin" / "pg_basebackup"
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        copying = await asyncio.create_subprocess_exec(program, "-d", primary_url, "-D", self._folder.data, *options)
        assert await copying.wait() == 0
        self._folder.hand_over(self._folder.data)

    @asynccontextmanager
    async def running(self):
        """Gives its URL."""
        async with supervised(self.home, print) as supervisor:
            port, folder = self.home.port("postgres"), self._folder
            argv = [str(await ensure_servers() / "bin" / "postgres"), "-D", folder.as_seen_by_server(folder.data)]
            argv += [f"--{name}={value}" for name, value in (postgres.SETTINGS | {"port": port}).items()]
            program = postgres._program("standby", argv, folder)
            await supervisor.start(replace(program, ready_line="ready to accept read-only", stop_signal=signal.SIGINT))
            yield str(URL(self._primary_url).with_port(port))


@asynccontextmanager
async def primary(folder):
    """Gives its URL."""
    home = Home(folder)
    async with supervised(home, print) as supervisor:
        yield await postgres.start_postgres(home, supervisor)
