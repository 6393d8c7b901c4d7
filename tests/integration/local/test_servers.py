"""Two homes, each with both servers, running side by side."""

import asyncio
import ipaddress
import os
import signal
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import aio_pika
import asyncpg
import psutil
import pytest

from rollkeeper_local.home import Home
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.rabbitmq import start_rabbitmq
from rollkeeper_local.supervisor import Supervisor
from tests.integration.local.support import family, query, recorded_pids, survivors, until


@dataclass
class Site:
    home: Home
    reports: list[str] = field(default_factory=list)
    postgres: str = ""
    rabbitmq: str = ""

    async def start(self, stack):
        stack.enter_context(self.home.claim())
        supervisor = await stack.enter_async_context(Supervisor(self.home, self.reports.append))
        self.postgres, self.rabbitmq = await asyncio.gather(
            start_postgres(self.home, supervisor), start_rabbitmq(self.home, supervisor)
        )

    def processes(self):
        return family(*recorded_pids(self.home).values())


@pytest.fixture(scope="module")
async def sites(tmp_path_factory):
    sites = [Site(Home(tmp_path_factory.mktemp("sites") / name)) for name in ("plain", "Zoë's home")]
    async with AsyncExitStack() as stack:
        await asyncio.gather(*(site.start(stack) for site in sites))
        yield sites


def with_login(url, login):
    parts = urlsplit(url)
    return parts._replace(netloc=f"{login}@{parts.hostname}:{parts.port}").geturl()


async def declare_queue(url, name):
    async with await aio_pika.connect(url) as connection:
        channel = await connection.channel()
        await channel.declare_queue(name, durable=True, arguments={"x-queue-type": "quorum"})


async def has_queue(url, name):
    async with await aio_pika.connect(url) as connection:
        try:
            await (await connection.channel()).get_queue(name)
        except aio_pika.exceptions.ChannelNotFoundEntity:
            return False
    return True


async def test_two_homes_keep_their_data_apart(sites):
    await query(sites[0].postgres, "CREATE TABLE mine ()")
    await declare_queue(sites[0].rabbitmq, "mine")
    assert [await query(site.postgres, "SELECT to_regclass('mine')::text") for site in sites] == [
        "mine",
        None,
    ]
    assert [await has_queue(site.rabbitmq, "mine") for site in sites] == [True, False]


async def test_postgres_is_durable_speaks_utf8_and_lets_us_create_databases(sites):
    url = sites[1].postgres
    await query(url, "CREATE DATABASE another")
    assert await query(url, "SELECT current_database()") == "rollkeeper"
    expected = {"fsync": "on", "server_encoding": "UTF8", "unix_socket_directories": ""}
    assert {name: await query(url, f"SHOW {name}") for name in expected} == expected
    methods = await query(url, "SELECT array_agg(DISTINCT auth_method) FROM pg_hba_file_rules")
    assert methods == ["scram-sha-256"]


def test_the_servers_listen_only_on_loopback_and_on_the_homes_ports(sites):
    listeners = []
    for process in sites[0].processes():
        try:
            listeners += [each.laddr for each in process.net_connections() if not each.raddr]
        except psutil.NoSuchProcess:
            continue
    assert {address.port for address in listeners} == set(sites[0].home.read_json("ports.json").values())
    assert all(ipaddress.ip_address(address.ip).is_loopback for address in listeners)


async def test_postgres_refuses_another_homes_password(sites):
    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(with_login(sites[0].postgres, f"rollkeeper:{urlsplit(sites[1].postgres).password}"))


async def test_rabbitmq_refuses_a_wrong_password_and_has_no_guest(sites):
    logins = ("rollkeeper:wrong", "guest:guest")
    attempts = (aio_pika.connect(with_login(sites[0].rabbitmq, login)) for login in logins)
    for outcome in await asyncio.gather(*attempts, return_exceptions=True):
        assert "ACCESS_REFUSED" in str(outcome)


def test_no_secret_is_on_a_command_line_or_in_a_log(sites):
    home = sites[0].home
    exposed = [" ".join(psutil.Process(pid).cmdline()) for pid in recorded_pids(home).values()]
    exposed += [log.read_text() for log in home.logs.iterdir()]
    for name in ("postgres", "rabbitmq", "erlang-cookie"):
        assert home.secret(name) not in "".join(exposed)


async def test_killed_servers_return_at_the_same_urls_with_the_rows_and_without_the_queues(sites):
    site = sites[1]
    await query(site.postgres, "CREATE TABLE kept AS SELECT 42 AS answer")
    await declare_queue(site.rabbitmq, "lost")
    old = site.processes()
    for pid in recorded_pids(site.home).values():
        os.kill(pid, signal.SIGKILL)
    await until(lambda: sum("running again" in report for report in site.reports) == 3)
    assert survivors(old) == []
    assert await query(site.postgres, "SELECT answer FROM kept") == 42
    assert not await has_queue(site.rabbitmq, "lost")
