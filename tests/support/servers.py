"""Real PostgreSQL and RabbitMQ: in containers where a Docker engine answers, and embedded otherwise."""

import asyncio
import secrets
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import dataclass

import asyncpg
import docker
from testcontainers.community.postgres import PostgresContainer
from testcontainers.community.rabbitmq import RabbitMqContainer
from yarl import URL

from rollkeeper_local.home import Home
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.rabbitmq import start_rabbitmq
from rollkeeper_local.running import supervised


@dataclass
class Servers:
    admin_url: str
    broker_url: str

    async def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        connection = await asyncpg.connect(self.admin_url)
        await connection.execute(f"CREATE DATABASE {name}")
        await connection.close()
        return str(URL(self.admin_url).with_path(name, keep_query=True))


def docker_answers():
    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.ping()
    except (docker.errors.DockerException, OSError):
        return False


@asynccontextmanager
async def in_containers():
    password = secrets.token_hex(16)
    with ExitStack() as running:
        postgres = running.enter_context(PostgresContainer("postgres:18", password=password, driver=None))
        rabbit = running.enter_context(RabbitMqContainer("rabbitmq:4.2", username="test", password=password))
        address = rabbit.get_connection_params()
        yield Servers(postgres.get_connection_url(), f"amqp://test:{password}@{address.host}:{address.port}/")


@asynccontextmanager
async def embedded(folder):
    home = Home(folder)
    async with supervised(home, print) as supervisor:
        yield Servers(*await asyncio.gather(start_postgres(home, supervisor), start_rabbitmq(home, supervisor)))
